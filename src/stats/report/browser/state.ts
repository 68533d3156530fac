// All that the reader has chosen is in the address, after the "#", so that Reload, Back and links keep it.

export type Changes = Readonly<Record<string, string | null>>;

const listeners: (() => void)[] = [];

export function stateOf(key: string): string | null {
  return new URLSearchParams(location.hash.slice(1)).get(key);
}

/** Null removes a key. `replaces` is for small steps, such as a typed letter, that Back should not stop at. */
export function setState(changes: Changes, replaces = false): void {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) state.delete(key);
    else state.set(key, value);
  }
  history[replaces ? 'replaceState' : 'pushState'](null, '', `#${state}`);
  notify();
}

/** Draws now, and again whenever one of these keys changes. */
export function watch(keys: readonly string[], draw: () => void): void {
  let drawn: string | undefined;
  const listener = (): void => {
    const current = JSON.stringify(keys.map(stateOf));
    if (current === drawn) return;
    drawn = current;
    draw();
  };
  listeners.push(listener);
  listener();
}

function notify(): void {
  for (const listener of listeners) listener();
}

addEventListener('hashchange', notify);
