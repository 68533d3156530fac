import * as z from 'zod';
import { line, textList } from '../../text/schemas.js';
import { firstMatches } from '../../util/collections.js';
import { oneLine } from '../../util/wording.js';
import type { AiosFiles } from './aios-files.js';

const nextStepSchema = z.object({
  command: line,
  args_template: line,
  description: line,
  priority: z.number().catch(99),
});
const transitionSchema = z.object({
  trigger: line,
  greeting_message: line,
  next_steps: z.array(nextStepSchema).catch([]),
});
const patternSchema = z.object({
  key_commands: textList.catch([]),
  trigger_threshold: z.number().min(1).catch(2),
  transitions: z.record(z.string(), transitionSchema.nullable().catch(null)).catch({}),
});
const fileSchema = z.object({ workflows: z.record(z.string(), patternSchema.nullable().catch(null)).nullish() });

/** An AIOS workflow pattern: a set of related commands, and the commands to suggest after each. */
export type Pattern = z.output<typeof patternSchema> & { readonly name: string };

type Transition = z.output<typeof transitionSchema>;

const STANDARD_PATTERNS = {
  story_development: ['validate-story-draft', 'develop', 'review-qa'],
  epic_creation: ['create-epic', 'create-story', 'validate-story-draft'],
  backlog_management: ['backlog-review', 'backlog-prioritize', 'backlog-schedule'],
};
const MAX_SUGGESTIONS = 3;

/** Returns the project's own patterns, then the three built-in ones. */
export async function readPatterns(files: AiosFiles): Promise<Pattern[]> {
  const own = (await files.read(files.core('data/workflow-patterns.yaml'), fileSchema))?.workflows ?? {};
  const standard = Object.entries(STANDARD_PATTERNS).map(([name, commands]): Pattern => {
    const transitions = commands
      .slice(1)
      .map((command, index) => [command, { trigger: commands[index], next_steps: [{ command }] }]);
    return { name, ...patternSchema.parse({ key_commands: commands, transitions: Object.fromEntries(transitions) }) };
  });
  return [...Object.entries(own).flatMap(([name, pattern]) => (pattern ? { name, ...pattern } : [])), ...standard];
}

/** Finds a pattern with enough distinct commands in the history. The one with the latest command wins a tie. */
export function detectWorkflow(commands: readonly string[], patterns: readonly Pattern[]): string | null {
  const matching = patterns.filter(
    ({ key_commands: keys, trigger_threshold: threshold }) =>
      new Set(keys.filter((key) => commands.includes(key))).size >= threshold,
  );
  const latest = commands.findLast((command) => matching.some(({ key_commands: keys }) => keys.includes(command)));
  return matching.find(({ key_commands: keys }) => keys.includes(latest ?? ''))?.name ?? null;
}

/** Suggests what to run after the latest command that has a transition. Empty when the workflow has ended. */
export function suggestNext(
  commands: readonly string[],
  workflow: string | null,
  patterns: readonly Pattern[],
  storyPath = '',
): string {
  const ranked = patterns.toSorted((a, b) => Number(b.name === workflow) - Number(a.name === workflow));
  const after = (command: string): Transition | undefined => transitionAfter(command, ranked);
  const own = patterns.filter(({ name }) => name === workflow).flatMap(({ key_commands: keys }) => keys);
  const latest = commands.findLast((command) => after(command) || own.includes(command));
  const transition = latest === undefined ? undefined : after(latest);
  if (!transition?.next_steps.length) return '';
  const steps = transition.next_steps
    .toSorted((a, b) => a.priority - b.priority)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ command, args_template: args, description }, index) => {
      const filled = args.replace(
        /\$\{(\w+)\}/g,
        (_, name: string) => (name === 'story_path' && storyPath) || `{${name}}`,
      );
      return `${index + 1}. \`*${oneLine(`${command} ${filled}`)}\`${description && ` - ${description}`}`;
    });
  return [`**Next steps:** ${transition.greeting_message}`.trim(), ...steps].join('\n');
}

/** Whether a command is outside this workflow and has a transition in another one. */
export function leavesWorkflow(command: string, workflow: string, patterns: readonly Pattern[]): boolean {
  const having = patterns.filter(({ key_commands: keys }) => keys.includes(command));
  return having.every(({ name }) => name !== workflow) && transitionAfter(command, having) !== undefined;
}

function transitionAfter(command: string, patterns: readonly Pattern[]): Transition | undefined {
  const transitions = patterns.flatMap((pattern) => Object.values(pattern.transitions).flatMap((one) => one ?? []));
  const triggerOf = ({ trigger }: Transition): string => trigger.replace(/ (?:completed|started)\b.*/, '');
  // A variant such as `develop-yolo` counts as `develop`.
  return firstMatches(transitions, [
    (one) => triggerOf(one) === command,
    (one) => command.startsWith(`${triggerOf(one)}-`),
  ])[0];
}
