export const TIMED_OUT = Symbol('timed out');

/** Stops waiting after a time, and tells `work` so. The work itself stops only where it looks at the signal. */
export async function withDeadline<Result>(
  ms: number,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result | typeof TIMED_OUT> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<typeof TIMED_OUT>((resolve) => {
    timer = startTimer(ms, () => resolve(TIMED_OUT));
  });
  try {
    return await Promise.race([work(controller.signal), expiry]);
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}

/** Lets timers and other work have a turn, which reading files never does. Call it once for each file. */
export function pacer(): () => Promise<void> | undefined {
  const SLICE_MS = 10;
  let sliceEnd = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < sliceEnd) return undefined;
    return new Promise((resolve) =>
      setImmediate(() => {
        sliceEnd = performance.now() + SLICE_MS;
        resolve();
      }),
    );
  };
}

/** As `setTimeout`, which would fire at once for a delay past 32 bits. */
export function startTimer(ms: number, fire: () => void): NodeJS.Timeout {
  return setTimeout(fire, Math.min(ms, 2 ** 31 - 1));
}
