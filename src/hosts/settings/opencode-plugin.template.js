// Written by `skillfold connect opencode`, which replaces any edit. Where Skillfold is not installed, it does nothing.
import { execFile } from 'node:child_process';

const [PROGRAM, ...ARGUMENTS] = ['WORDS'];
// On Windows a global install is a batch file.
const shell = process.platform === 'win32' && PROGRAM === 'skillfold';

export const Skillfold = async ({ directory }) => {
  const ask = (hook_event_name, event) =>
    new Promise((resolve) => {
      const options = { cwd: directory, timeout: 30_000, maxBuffer: 2 ** 26, windowsHide: true, shell };
      const child = execFile(PROGRAM, ARGUMENTS, options, (_, output) => {
        try {
          resolve(JSON.parse(output).hookSpecificOutput);
        } catch {
          resolve({});
        }
      });
      child.stdin?.on('error', () => {}).end(JSON.stringify({ hook_event_name, cwd: directory, ...event }));
    });
  const parents = new Map();
  const started = new Set();
  const reminders = new Map();
  let agentIds = {};

  /** A sub-agent's prompt is a model's words, not the user's, so it is never searched for a typed name. */
  const contextFor = async (session_id, agent, prompt) => {
    const isFirst = !started.has(session_id);
    started.add(session_id);
    if (parents.get(session_id))
      return isFirst && agentIds[agent]
        ? [await ask('SubagentStart', { session_id, agent_type: agentIds[agent] })]
        : [];
    const source = parents.has(session_id) ? 'startup' : 'resume';
    return [
      isFirst ? await ask('SessionStart', { session_id, source }) : {},
      await ask('UserPromptSubmit', { session_id, prompt }),
    ];
  };

  return {
    async config(config) {
      const { hidesListing, commands = {}, agents = {}, ids = {} } = await ask('Config');
      const { permission } = config;
      if (hidesListing)
        config.permission = { ...(typeof permission === 'string' ? { '*': permission } : permission), skill: 'deny' };
      agentIds = Object.fromEntries(Object.entries(ids).filter(([name]) => !config.agent?.[name]));
      config.command = { ...commands, ...config.command };
      config.agent = { ...agents, ...config.agent };
    },
    async event({ event }) {
      if (event.type === 'session.created') parents.set(event.properties.info.id, event.properties.info.parentID);
    },
    async 'chat.message'({ sessionID, agent }, { message, parts }) {
      const prompt = parts
        .flatMap(({ type, text, synthetic }) => (type === 'text' && !synthetic ? text : []))
        .join('\n');
      const text = (await contextFor(sessionID, agent, prompt))
        .flatMap(({ additionalContext }) => additionalContext ?? [])
        .join('\n\n');
      // Parts are ordered by their ids.
      const id = `${parts.at(-1)?.id}s`;
      if (text && parts.length > 0)
        parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true });
    },
    async 'tool.execute.after'({ tool, sessionID, args }) {
      if (tool === 'skillfold_load_skill' || tool === 'skill')
        await ask('PostToolUse', { session_id: sessionID, tool_name: tool, tool_input: args });
    },
    async 'experimental.session.compacting'({ sessionID }) {
      reminders.set(
        sessionID,
        (await ask('SessionStart', { session_id: sessionID, source: 'compact' })).additionalContext,
      );
    },
    async 'experimental.chat.system.transform'({ sessionID }, { system }) {
      if (reminders.get(sessionID)) system.push(reminders.get(sessionID));
    },
  };
};
