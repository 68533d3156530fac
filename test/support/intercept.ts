import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { onTestFinished, vi } from 'vitest';

/** Until the test ends, shows `listener` the path and the result of each call of a function of node:fs. */
export function afterEachCall(name, listener) {
  const original = fs[name];
  fs[name] = (path, ...rest) => {
    const result = original(path, ...rest);
    listener(String(path), result);
    return result;
  };
  syncBuiltinESMExports();
  onTestFinished(() => {
    fs[name] = original;
    syncBuiltinESMExports();
  });
}

/** Until the test ends, the date moves only by `vi.setSystemTime`. Timers still run. */
export function stopClock(now = Date.now()) {
  vi.useFakeTimers({ toFake: ['Date'], now });
  onTestFinished(() => vi.useRealTimers());
}
