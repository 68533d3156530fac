import type { Output } from './terminal.js';

const BAR_WIDTH = 24;
const REDRAW_MS = 60;
const CLEAR_LINE = '\r\x1b[K';

export type ShowProgress = (done: number, total: number, label: string) => void;

/** Draws a bar while `work` runs, on a terminal only, and leaves no trace of it. */
export async function withProgress<Result>(
  output: Output,
  work: (show: ShowProgress) => Promise<Result>,
): Promise<Result> {
  let drawnAt = 0;
  const show: ShowProgress = (done, total, label) => {
    if (!output.isTerminal || process.env.TERM === 'dumb' || Date.now() - drawnAt < REDRAW_MS) return;
    drawnAt = Date.now();
    const bar = '#'.repeat(Math.round((BAR_WIDTH * done) / Math.max(total, 1))).padEnd(BAR_WIDTH, '-');
    output.write(CLEAR_LINE + `[${bar}] ${done}/${total} ${label}`.slice(0, output.width - 1));
  };
  try {
    return await work(show);
  } finally {
    if (drawnAt > 0) output.write(CLEAR_LINE);
  }
}
