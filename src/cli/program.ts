import { messageOf, SkillfoldError, systemCode, toSkillfoldError } from '../errors/skillfold-error.js';
import { version } from '../util/build-info.js';
import { debug } from '../util/debug.js';
import { oneLine } from '../util/wording.js';
import { bindArguments, findCommand, parseLoosely, parseWords, usageError } from './arguments.js';
import { GLOBAL_FLAGS, type Invocation, type Outcome, registryOptionsOf } from './command.js';
import { COMMANDS } from './command-table.js';
import { Terminal } from './terminal.js';

const EXIT = { done: 0, failed: 1, usage: 2 } as const;

/** Resolves to the exit code. */
export async function run(argv: readonly string[]): Promise<number> {
  const glance = parseLoosely(argv, GLOBAL_FLAGS);
  const { flags, positionals } = glance;
  const terminal = new Terminal(flags.json === true, flags.verbose === true);
  try {
    const outcome = await dispatch(argv, glance, terminal);
    if (outcome && terminal.isJson) printJson(terminal, outcome.json());
    else if (outcome) printText(terminal, outcome.text());
    return outcome?.failed ? EXIT.failed : EXIT.done;
  } catch (error) {
    return positionals[0] === 'hook' ? reportHookFailure(error, terminal) : report(error, terminal);
  }
}

async function dispatch(
  argv: readonly string[],
  { positionals, flags: early }: ReturnType<typeof parseLoosely>,
  terminal: Terminal,
): Promise<Outcome | undefined> {
  if (early.version && positionals[0] === 'publish')
    throw usageError(
      "--version shows Skillfold's own version",
      'publish',
      'To give what you publish a version, use --release VERSION.',
    );
  if (early.version && positionals.length > 1)
    throw usageError(`--version takes no value, and ${positionals[0]} has no such option`, '');
  if (early.version) return { json: () => ({ version }), text: () => version };
  const wantsHelp = early.help === true || positionals[0] === 'help';
  const words = positionals[0] === 'help' ? positionals.slice(1) : positionals;
  // The value of a command's own flag looks like a command when it comes first, as in `--kind agent list`.
  const name = argv[0]?.startsWith('--') ? (words.find((word) => COMMANDS.has(word)) ?? words[0]) : words[0];
  if (name === undefined) {
    const { all } = parseWords(argv, { ...GLOBAL_FLAGS, all: { help: 'Describe every command' } }, '').flags;
    return helpOutcome((await import('./help.js')).programHelp(terminal.out, all === true));
  }

  const found = await findCommand(COMMANDS, name, argv);
  if (!found) throw (await import('./unknown-command.js')).unknownCommand(name, COMMANDS);
  if (wantsHelp) return helpOutcome((await import('./help.js')).commandHelp(found, terminal.out));
  const { command, subcommands } = found;
  if (!command) throw usageError(`${name} needs one of ${[...subcommands.keys()].join(', ')}`, name);

  debug('%s %s, on Node %s for %s', version, found.name, process.version, process.platform);
  const { positionals: operands, flags } = parseWords(argv, { ...command.flags, ...GLOBAL_FLAGS }, found.name);
  return command.run({
    args: bindArguments(command, operands.slice(found.name.split(' ').length), found.name),
    flags,
    options: registryOptionsOf(flags),
    terminal,
    commands: COMMANDS,
  } as Invocation);
}

function helpOutcome(text: string): Outcome {
  return { json: () => ({ text }), text: () => text };
}

function printText({ out }: Terminal, text: string | Generator<string>): void {
  if (typeof text === 'string') out.print(text);
  else out.printLines(text);
}

function printJson({ out }: Terminal, value: unknown): void {
  // JSON leaves these control characters raw, and some terminals obey them.
  const json = JSON.stringify(value, null, out.isTerminal ? 2 : undefined);
  out.write(
    `${out.isTerminal ? json.replace(/[\x7f-\x9f]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`) : json}\n`,
  );
}

function report(failure: unknown, terminal: Terminal): number {
  const isExpected = failure instanceof SkillfoldError || (failure instanceof Error && 'syscall' in failure);
  const { code, message, hint, candidates, path, line } = isExpected ? toSkillfoldError(failure) : describeBug(failure);
  if (terminal.isJson) printJson(terminal, { error: { code, message, hint, candidates, path, line } });
  else terminal.err.print(`${terminal.err.paint('red', `error ${code}:`)} ${message}\n${hint}`);
  if (!isExpected && failure instanceof Error) terminal.err.print(failure.stack ?? '');
  else debug('%s', traceOf(failure));
  return code === 'USAGE' ? EXIT.usage : EXIT.failed;
}

/** To a host, any other exit code or output of a hook means that something must stop. */
function reportHookFailure(failure: unknown, terminal: Terminal): number {
  debug('%s', traceOf(failure));
  terminal.err.print(oneLine(`skillfold hook: ${messageOf(failure)}`));
  return EXIT.done;
}

function describeBug(failure: unknown): SkillfoldError {
  return new SkillfoldError('INTERNAL', messageOf(failure), {
    hint: 'This is a bug in Skillfold. Please report it, with the trace.',
  });
}

/** Only the frames: a cause's own message may quote a file or a response. */
function traceOf(failure: unknown): string {
  if (!(failure instanceof Error)) return '';
  const frames = failure.stack?.match(/^ +at .*/gm) ?? [];
  const cause = failure.cause instanceof Error ? `\ncaused by ${traceOf(failure.cause)}` : '';
  return [systemCode(failure) ?? failure.name, ...frames].join('\n') + cause;
}
