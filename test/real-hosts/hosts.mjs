// How to start each host against the mock, in a folder that its user has trusted.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const installed = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
const CPU = process.arch;
const CODEX = installed(`@openai/codex-linux-${CPU}/vendor/${CPU === 'x64' ? 'x86_64' : 'aarch64'}-unknown-linux-musl`);

/** OpenCode's skill tool needs ripgrep, which Codex brings. */
export const HELPER_FOLDER = join(CODEX, 'codex-path');

export const HOSTS = {
  claude: {
    skills: '.claude/skills',
    files: (folders) => ({
      '.claude.json': {
        projects: Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
      },
    }),
    start: ({ url, prompt, resumes }) => ({
      words: [
        installed(`@anthropic-ai/claude-code-linux-${CPU}/claude`),
        '-p',
        prompt,
        ...(resumes ? ['--continue'] : []),
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: 'dummy',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        DISABLE_AUTOUPDATER: '1',
        DISABLE_TELEMETRY: '1',
      },
    }),
    call: (tool, input) => ({ tool: `mcp__skillfold__${tool}`, input }),
    delegate: (agent) => [
      { tool: 'Agent', input: { description: 'Work', prompt: 'Go.', subagent_type: agent, run_in_background: false } },
    ],
  },
  codex: {
    skills: '.agents/skills',
    files: (folders) => ({
      '.codex/config.toml': [
        'check_for_update_on_startup = false\n[analytics]\nenabled = false\n[feedback]\nenabled = false\n',
        ...folders.map((folder) => `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`),
      ].join(''),
    }),
    start: ({ url, prompt, resumes, trustsHooks = true }) => ({
      words: [
        join(CODEX, 'bin/codex'),
        'exec',
        '--disable',
        'plugins',
        '-c',
        'model_provider="mock"',
        '-c',
        `model_providers.mock={name="mock",base_url="${url}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
        // This stands in for the user's review of the hooks, which are this test's own.
        ...(trustsHooks ? ['--dangerously-bypass-hook-trust'] : []),
        ...(resumes ? ['resume', '--last'] : []),
        prompt,
      ],
      env: { MOCK_KEY: 'dummy' },
    }),
    call: (tool, input) => ({
      tool: 'exec',
      input: `text(await tools.mcp__skillfold__${tool}(${JSON.stringify(input)}))`,
    }),
    // The parent and the child ask at once, so both are told to wait.
    delegate: (agent) => [
      {
        tool: 'spawn_agent',
        namespace: 'collaboration',
        input: { task_name: 'work', message: 'Go.', agent_type: agent, fork_turns: 'none' },
      },
      ...Array(2).fill({ tool: 'wait_agent', namespace: 'collaboration', input: { timeout_ms: 10_000 } }),
    ],
  },
  gemini: {
    skills: '.gemini/skills',
    files: (folders) => ({
      '.gemini/trustedFolders.json': Object.fromEntries(folders.map((folder) => [folder, 'TRUST_FOLDER'])),
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false },
      },
    }),
    start: ({ url, prompt, resumes, approves }) => ({
      words: [
        process.execPath,
        installed('@google/gemini-cli/bundle/gemini.js'),
        '-m',
        'gemini-3.1-pro-preview',
        '-p',
        prompt,
        ...(resumes ? ['--resume', 'latest'] : []),
        ...(approves ? ['--approval-mode', 'yolo'] : []),
      ],
      env: { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_NO_RELAUNCH: 'true' },
    }),
    call: (tool, input) => ({ tool: `mcp_skillfold_${tool}`, input }),
    delegate: (agent) => [
      { tool: 'invoke_agent', input: { agent_name: agent, prompt: 'Go.' } },
      { tool: 'complete_task', input: { result: 'Done.' } },
    ],
  },
  opencode: {
    skills: '.opencode/skills',
    files: () => ({}),
    start({ url, prompt, resumes }) {
      const [, command, rest] = /^\/(\S+) (.*)/.exec(prompt) ?? [];
      const provider = { anthropic: { options: { baseURL: `${url}/v1`, apiKey: 'dummy' } } };
      const switches = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'];
      return {
        words: [
          installed(`opencode-linux-${CPU}/bin/opencode`),
          'run',
          ...(resumes ? ['--continue'] : []),
          ...(command ? ['--command', command, ...rest.split(' ')] : prompt.split(' ')),
        ],
        env: {
          ...Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
          OPENCODE_CONFIG_CONTENT: JSON.stringify({
            provider,
            model: 'anthropic/claude-sonnet-4-5',
            share: 'disabled',
          }),
          npm_config_offline: 'true',
        },
      };
    },
    call: (tool, input) => ({ tool: `skillfold_${tool}`, input }),
    delegate: (agent) => [{ tool: 'task', input: { description: 'Work', prompt: 'Go.', subagent_type: agent } }],
  },
  copilot: {
    skills: '.github/skills',
    files: (folders) => ({ '.copilot/config.json': { trustedFolders: folders } }),
    start: ({ url, prompt, resumes }) => ({
      words: [installed(`@github/copilot-linux-${CPU}/copilot`), '-p', prompt, ...(resumes ? ['--continue'] : [])],
      env: {
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: 'dummy',
        COPILOT_MODEL: 'claude-sonnet-4.5',
      },
    }),
    call: (tool, input) => ({ tool: `skillfold-${tool}`, input }),
    delegate: (agent) => [
      { tool: 'task', input: { description: 'Work', name: 'work', prompt: 'Go.', agent_type: agent } },
    ],
  },
};
