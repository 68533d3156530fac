import { fstatSync, writeSync } from 'node:fs';
import { systemCode } from '../errors/skillfold-error.js';
import { pathWithin } from '../fs/paths.js';
import { escapeTerminal } from '../util/escape.js';

const STYLES = { bold: '1', dim: '2', red: '31', green: '32', yellow: '33', cyan: '36' } as const;
export type Style = keyof typeof STYLES;

const BATCH_CHARACTERS = 32_000;

// Styles travel as private marks until the text is written, so that escaping it cannot touch them,
// and no file can forge them.
const STYLE_MARK = `\ufdd0${Math.random().toString(36).slice(2)}`;
const STYLE_PATTERN = new RegExp(`${STYLE_MARK}\\[(\\d+)m`, 'g');

/** One of the process's two outputs. */
export class Output {
  readonly isTerminal: boolean;
  private readonly hasColour: boolean;

  constructor(private readonly descriptor: 1 | 2) {
    // Touching process.stdout loads Node's stream and socket code, which a pipe can do without.
    this.isTerminal = isDevice(descriptor) && this.stream.isTTY === true;
    this.hasColour = this.isTerminal && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  }

  /** The columns to fit. A pipe has no edge, unless COLUMNS gives it one. */
  get width(): number {
    return (this.isTerminal && this.stream.columns) || Number(process.env.COLUMNS) || Number.POSITIVE_INFINITY;
  }

  paint(style: Style, text: string): string {
    return this.hasColour && text !== '' ? `${STYLE_MARK}[${STYLES[style]}m${text}${STYLE_MARK}[0m` : text;
  }

  /** Writes lines of text, in which control characters are shown rather than obeyed. */
  print(text: string): void {
    if (text === '') return;
    const safe = escapeTerminal(text.endsWith('\n') ? text : `${text}\n`);
    this.write(this.hasColour ? safe.replace(STYLE_PATTERN, '\x1b[$1m') : safe);
  }

  /** In batches, so that a long listing is never held whole. */
  printLines(lines: Iterable<string>): void {
    let batch = '';
    for (const line of lines) {
      batch += `${line}\n`;
      if (batch.length < BATCH_CHARACTERS) continue;
      this.print(batch);
      batch = '';
    }
    this.print(batch);
  }

  write(text: string): void {
    if (this.isTerminal) {
      this.stream.write(text);
      return;
    }
    const bytes = Buffer.from(text);
    for (let written = 0; written < bytes.length; ) {
      try {
        written += writeSync(this.descriptor, bytes, written);
      } catch (error) {
        // The reader has what it wanted, as with `| head`.
        if (['EPIPE', 'EOF', 'ECONNRESET'].includes(systemCode(error) ?? '')) return;
        if (systemCode(error) !== 'EAGAIN') throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.2);
      }
    }
  }

  private get stream(): NodeJS.WriteStream {
    return this.descriptor === 1 ? process.stdout : process.stderr;
  }
}

export class Terminal {
  /** Results. */
  readonly out = new Output(1);
  /** Warnings and progress. */
  readonly err = new Output(2);

  constructor(
    readonly isJson: boolean,
    readonly isVerbose: boolean,
  ) {}

  warn(message: string): void {
    this.err.print(`${this.err.paint('yellow', 'warning:')} ${message}`);
  }
}

function isDevice(descriptor: number): boolean {
  try {
    return fstatSync(descriptor).isCharacterDevice();
  } catch {
    return false;
  }
}

/** Relative to the current folder where the path lies within it. */
export function displayPath(path: string): string {
  return pathWithin(process.cwd(), path) || path;
}
