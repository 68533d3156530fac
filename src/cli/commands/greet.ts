import { resolve } from 'node:path';
import { findAgent } from '../../activation/agent.js';
import { readText } from '../../fs/read-file.js';
import { asProvided, greet } from '../../providers/aios-greeting/greet.js';
import { PREFERENCES, SESSION_TYPES } from '../../providers/aios-greeting/options.js';
import { renderProvided } from '../../providers/provider.js';
import { defineCommand } from '../command.js';
import { open } from '../open.js';
import { readStdin } from '../stdin.js';
import { summariseWarnings } from '../warnings.js';

export default defineCommand({
  args: ['AGENT'],
  flags: {
    'session-type': { value: 'TYPE', choices: SESSION_TYPES, help: 'Instead of the one that is detected' },
    conversation: { value: 'FILE', help: 'Detect it from these messages: a JSON list, or one to a line; - is stdin' },
    record: { value: 'COMMAND', help: "First enter this command in the session's state" },
    preference: { value: 'LEVEL', choices: PREFERENCES, help: "Instead of the project's" },
    files: { help: "Also print the agent's config sections and files" },
  },
  examples: ['greet reviewer', 'greet dev --record develop', 'greet dev --session-type workflow --files'],
  async run({ args: [agent], flags, options, terminal }) {
    const { snapshot } = await open({ options, terminal });
    const { workspace } = snapshot;
    const from = flags.conversation;
    const transcript =
      from === '-'
        ? await readStdin()
        : from &&
          readText(resolve(workspace.cwd, from), workspace.guard.named(resolve(workspace.cwd, from)), 'fileBytes').text;
    const conversation = messagesIn(transcript ?? '');
    const greeting = await greet(workspace, findAgent(snapshot, agent), {
      ...flags,
      sessionType: flags['session-type'],
      conversation,
    });
    summariseWarnings(terminal, greeting.diagnostics);
    return { json: () => greeting, text: () => (flags.files ? renderProvided(asProvided(greeting)) : greeting.text) };
  },
});

function messagesIn(transcript: string): unknown[] {
  const parse = (text: string): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  };
  const whole = parse(transcript);
  return Array.isArray(whole)
    ? whole
    : transcript.split('\n').flatMap((line) => (line.trim() === '' ? [] : [parse(line)]));
}
