export const TIMED_OUT = Symbol('timed out');

/** Resolves to `TIMED_OUT` after `ms`, and aborts the signal. `work` keeps running unless it checks the signal. */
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

/** Returns a function to await between synchronous file reads. It yields every 10 ms, so that timeouts can fire. */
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

/** Like `setTimeout`, but caps the delay, since one that overflows 32 bits would fire at once. */
export function startTimer(ms: number, fire: () => void): NodeJS.Timeout {
  return setTimeout(fire, Math.min(ms, 2 ** 31 - 1));
}
