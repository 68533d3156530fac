import { join } from 'node:path';
import type { Host, McpFile, SkillFolders } from './host.js';

/** The folder that several hosts share. It is searched before any host's own. */
export const SHARED_FOLDER = '.agents';

const STDIO = { type: 'stdio' };
const COPILOT_SERVER = { type: 'local', tools: ['*'] };
const WORKSPACE_FOLDER = '${workspaceFolder}';
const OPENCODE: McpFile = {
  paths: ['opencode.json', 'opencode.jsonc'],
  key: 'mcp',
  fields: { type: 'local' },
  joinsWords: true,
};

const SHARED = [SHARED_FOLDER];
const SHARED_AND_CLAUDE = [SHARED_FOLDER, '.claude'];
const OPENCODE_EVENTS = {
  config: { name: 'Config' },
  start: { name: 'SessionStart' },
  prompt: { name: 'UserPromptSubmit' },
  agent: { name: 'SubagentStart' },
  tool: { name: 'PostToolUse' },
};

const inHome =
  (folder: string): SkillFolders['userFolder'] =>
  ({ home }) =>
    join(home, folder);
const inConfig =
  (folder: string): SkillFolders['userFolder'] =>
  ({ home, variables }) =>
    join(variables.XDG_CONFIG_HOME || join(home, '.config'), folder);

/** In the order in which their folders are searched. `npm run test:hosts` checks the rows against the hosts. */
export const HOSTS = {
  claude: {
    projectFolder: '.claude',
    userFolder: ({ home, variables }) => variables.CLAUDE_CONFIG_DIR || join(home, '.claude'),
    signs: ['.claude', 'CLAUDE.md'],
    projectMcp: { paths: ['.mcp.json'], key: 'mcpServers' },
    userMcp: ({ variables }) => ({
      paths: [variables.CLAUDE_CONFIG_DIR ? '.claude.json' : '../.claude.json'],
      key: 'mcpServers',
    }),
    projectVariable: 'CLAUDE_PROJECT_DIR',
    toolPrefix: 'mcp__skillfold__',
    toolTokens: 190,
    catalogBy: 'hook',
    allowList: ['permissions', 'allow'],
    listing: {
      alsoReads: { project: [], home: [] },
      isRecursive: false,
      hasPlugins: true,
      hidesHidden: true,
      givesDescriptions: true,
      tokensPerSkill: 1,
      maxTokens: 5100,
      tool: 'the Skill tool',
      typedWith: '/',
      switch: { by: 'budget', keys: ['skillListingBudgetFraction'], value: 0.00001 },
    },
    hooks: {
      file: 'settings.json',
      localFile: 'settings.local.json',
      form: 'grouped',
      events: {
        // A resumed session still has its catalog.
        start: { name: 'SessionStart', matcher: 'startup|clear|compact' },
        agent: { name: 'SubagentStart' },
        prompt: { name: 'UserPromptSubmit' },
        tool: { name: 'PostToolUse', matcher: 'mcp__skillfold__load_skill|Skill' },
      },
      fields: { timeout: 30 },
      maxCharacters: 9800,
    },
    hasCommandFiles: true,
    ownCommands:
      'agents clear compact config context cost doctor exit help hooks init login logout mcp memory model permissions plugin quit resume rewind status usage'.split(
        ' ',
      ),
    agentFormat: 'claude',
    trustStep: 'Trust the folder, and approve the skillfold server when asked.',
  },
  codex: {
    projectFolder: '.codex',
    userFolder: ({ home, variables }) => variables.CODEX_HOME || join(home, '.codex'),
    prefersShared: true,
    signs: ['.codex'],
    projectMcp: { paths: ['.codex/config.toml'], key: 'mcp_servers' },
    userMcp: () => ({ paths: ['config.toml'], key: 'mcp_servers' }),
    toolPrefix: 'mcp__skillfold__',
    toolTokens: 60,
    maxResultBytes: 38_000,
    catalogBy: 'hook',
    listing: {
      alsoReads: { project: SHARED, home: SHARED },
      isRecursive: true,
      hidesHidden: false,
      givesDescriptions: false,
      tokensPerSkill: 15,
      maxTokens: 7200,
      drops: true,
      typedWith: '$',
      switch: { by: 'setting', keys: ['skills', 'include_instructions'], value: false },
    },
    hooks: {
      file: 'hooks.json',
      form: 'grouped',
      events: {
        start: { name: 'SessionStart', matcher: 'startup|clear|compact' },
        agent: { name: 'SubagentStart' },
        prompt: { name: 'UserPromptSubmit' },
        tool: { name: 'PostToolUse', matcher: 'mcp__skillfold__load_skill' },
      },
      fields: { timeout: 30, additionalContextLimit: 10_000 },
      maxCharacters: 36_000,
    },
    agentFormat: 'codex',
    trustStep: 'Trust the project, and review the hooks with /hooks. Until then its model can only search.',
  },
  gemini: {
    projectFolder: '.gemini',
    userFolder: ({ home, variables }) => join(variables.GEMINI_CLI_HOME || home, '.gemini'),
    signs: ['.gemini', 'GEMINI.md'],
    projectMcp: { paths: ['.gemini/settings.json'], key: 'mcpServers', trustsWholeServers: true },
    userMcp: () => ({ paths: ['settings.json'], key: 'mcpServers', trustsWholeServers: true }),
    toolPrefix: 'mcp_skillfold_',
    toolTokens: 450,
    maxResultBytes: 38_000,
    catalogBy: 'server',
    listing: {
      alsoReads: { project: SHARED, home: SHARED },
      isRecursive: false,
      hidesHidden: false,
      givesDescriptions: true,
      tokensPerSkill: 55,
      unscanned: ['extensions/*/skills'],
      switch: { by: 'setting', keys: ['skills', 'enabled'], value: false },
    },
    hooks: {
      file: 'settings.json',
      form: 'grouped',
      events: {
        start: { name: 'SessionStart' },
        agent: { name: 'BeforeTool', matcher: 'invoke_agent' },
        prompt: { name: 'BeforeAgent' },
        tool: { name: 'AfterTool', matcher: '^mcp_skillfold(_load_|_read_|-work_)|^activate_skill$' },
      },
      fields: { timeout: 30_000 },
      maxCharacters: 36_000,
      escapesTags: true,
      distrustsResults: true,
      compactsSilently: true,
    },
    agentFormat: 'gemini',
    trustStep:
      "Trust the folder. Gemini reads a project's settings only when it starts in the root; --user covers any folder.",
  },
  cursor: {
    projectFolder: '.cursor',
    userFolder: inHome('.cursor'),
    signs: ['.cursor', '.cursorrules'],
    projectMcp: { paths: ['.cursor/mcp.json'], key: 'mcpServers', fields: STDIO },
    userMcp: () => ({ paths: ['mcp.json'], key: 'mcpServers', fields: STDIO }),
    projectPlaceholder: WORKSPACE_FOLDER,
    toolPrefix: '',
    toolTokens: 450,
    maxResultBytes: 19_500,
    catalogBy: 'server',
    cutsInstructions: true,
    listing: {
      alsoReads: { project: [...SHARED_AND_CLAUDE, '.codex'], home: [...SHARED_AND_CLAUDE, '.codex'] },
      isRecursive: true,
      hidesHidden: true,
      givesDescriptions: true,
      tokensPerSkill: 25,
    },
  },
  copilot: {
    projectFolder: '.github',
    userFolder: ({ home, variables }) => variables.COPILOT_HOME || join(home, '.copilot'),
    signs: ['.github/copilot-instructions.md', '.github/skills', '.vscode/mcp.json'],
    projectMcp: { paths: ['.github/mcp.json'], key: 'mcpServers', fields: COPILOT_SERVER },
    userMcp: () => ({ paths: ['mcp-config.json'], key: 'mcpServers', fields: COPILOT_SERVER }),
    editor: 'vscode',
    clientName: 'copilot-cli',
    toolPrefix: 'skillfold-',
    toolTokens: 400,
    maxResultBytes: 19_500,
    catalogBy: 'hook',
    listing: {
      alsoReads: { project: SHARED_AND_CLAUDE, home: SHARED },
      isRecursive: true,
      hidesHidden: true,
      givesDescriptions: true,
      tokensPerSkill: 24,
      maxTokens: 4200,
      drops: true,
      // Without a terminal it reads no settings of a project.
      switch: { by: 'folders', keys: ['ignoredSkillsLocations'], file: 'settings.json' },
    },
    hooks: {
      file: 'hooks/skillfold.json',
      form: 'flat',
      events: {
        start: { name: 'SessionStart' },
        agent: { name: 'SubagentStart' },
        prompt: { name: 'UserPromptSubmit' },
        tool: { name: 'PostToolUse', matcher: 'skillfold-load_skill|[Ss]kill' },
        compacting: { name: 'PreCompact' },
      },
      fields: { timeoutSec: 30 },
      startsWithPrompt: true,
      maxCharacters: 24_000,
    },
    agentFormat: 'copilot',
    trustStep: 'Trust the folder.',
  },
  opencode: {
    projectFolder: '.opencode',
    userFolder: inConfig('opencode'),
    signs: ['.opencode'],
    projectMcp: OPENCODE,
    userMcp: () => OPENCODE,
    toolPrefix: 'skillfold_',
    toolTokens: 420,
    maxResultBytes: 48_000,
    catalogBy: 'server',
    listing: {
      alsoReads: { project: SHARED_AND_CLAUDE, home: SHARED_AND_CLAUDE },
      isRecursive: true,
      hidesHidden: false,
      givesDescriptions: true,
      tokensPerSkill: 50,
      unscanned: ['skill'],
      pathsKey: ['skills', 'paths'],
      typedWith: '/',
      switch: { by: 'plugin' },
    },
    hooks: { file: 'plugins/skillfold.js', form: 'plugin', events: OPENCODE_EVENTS, maxCharacters: 200_000 },
    ownCommands: ['init', 'review'],
  },
} as const satisfies Record<string, Host>;

export type HostName = keyof typeof HOSTS;
export const HOST_NAMES = Object.keys(HOSTS) as HostName[];

/** Copilot in VS Code. It runs none of our hooks. */
const VSCODE: Host = {
  ...HOSTS.cursor,
  projectFolder: HOSTS.copilot.projectFolder,
  userFolder: HOSTS.copilot.userFolder,
  projectMcp: { paths: ['.vscode/mcp.json'], key: 'servers', fields: STDIO },
  listing: { ...HOSTS.copilot.listing, switch: undefined },
};

/** What the server can be started for. */
export type ClientName = HostName | 'vscode';
export const CLIENTS: Readonly<Record<ClientName, Host>> = { ...HOSTS, vscode: VSCODE };

export const HOOKED_HOSTS = HOST_NAMES.filter((name) => CLIENTS[name].hooks);

/** Agents that take only an export. Their folders are not searched. */
const EXPORT_ONLY = {
  amp: { projectFolder: SHARED_FOLDER, userFolder: inConfig('agents') },
  antigravity: { projectFolder: SHARED_FOLDER, userFolder: inHome('.gemini/antigravity') },
  augment: { projectFolder: '.augment', userFolder: inHome('.augment') },
  cline: { projectFolder: SHARED_FOLDER, userFolder: inHome(SHARED_FOLDER) },
  continue: { projectFolder: '.continue', userFolder: inHome('.continue') },
  droid: { projectFolder: SHARED_FOLDER, userFolder: inHome('.factory') },
  goose: { projectFolder: '.goose', userFolder: inConfig('goose') },
  junie: { projectFolder: '.junie', userFolder: inHome('.junie') },
  kilo: { projectFolder: SHARED_FOLDER, userFolder: inHome('.kilo') },
  kiro: { projectFolder: '.kiro', userFolder: inHome('.kiro') },
  pi: { projectFolder: '.pi', userFolder: inHome('.pi/agent') },
  qwen: { projectFolder: '.qwen', userFolder: inHome('.qwen') },
  roo: { projectFolder: '.roo', userFolder: inHome('.roo') },
  trae: { projectFolder: '.trae', userFolder: inHome('.trae') },
  windsurf: { projectFolder: '.windsurf', userFolder: inHome('.codeium/windsurf') },
  zed: { projectFolder: SHARED_FOLDER, userFolder: inHome(SHARED_FOLDER) },
} as const satisfies Record<string, SkillFolders>;

/** What can take an export. */
export type ExportName = ClientName | keyof typeof EXPORT_ONLY;
export const EXPORTS: Readonly<Record<ExportName, SkillFolders>> = { ...CLIENTS, ...EXPORT_ONLY };
export const EXPORT_NAMES = [...HOST_NAMES, ...Object.keys(EXPORT_ONLY)] as ExportName[];

export const AGENTS_MD = 'agents-md';
/** What `connect` takes. */
export const TARGETS: readonly string[] = [...HOST_NAMES, AGENTS_MD, ...Object.keys(EXPORT_ONLY)];

export function isHostName(name: string): name is HostName {
  return Object.hasOwn(HOSTS, name);
}

/** The tools that only read skills. They are the ones that `connect` grants. */
export const READING_TOOLS = ['list_skills', 'search_skills', 'load_skill', 'read_skill_file'] as const;
