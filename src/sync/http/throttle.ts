import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';

const GAP_MS = 110;

/** What one origin has shown that it can take. */
export class Throttle {
  /** How many requests it has answered well. */
  successes = 0;
  /** It has said to come back much later, so it is not asked again. */
  refusal: unknown;
  private readonly inTurn = pLimit(1);
  private nextAt: number | undefined;

  /** From now on, requests keep a gap. */
  slowDown(): void {
    this.nextAt ??= Date.now();
  }

  /** For a server that wants one request at a time. Resolves to the function that ends the turn. */
  takeTurn(): Promise<() => void> {
    return new Promise((begin) => void this.inTurn(() => new Promise<void>(begin)));
  }

  async wait(): Promise<void> {
    if (this.nextAt === undefined) return;
    const startAt = Math.max(this.nextAt, Date.now());
    this.nextAt = startAt + GAP_MS;
    await sleep(startAt - Date.now());
  }
}
