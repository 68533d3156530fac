export type Keys = readonly (string | number)[];

/** Edits a file's text in place. Every byte outside the edit stays as it is. */
export interface ConfigFormat {
  /** Throws for text that is not valid. */
  parse(text: string, path: string): unknown;
  /** Makes the maps and lists above the key as needed. An index past a list's end appends. */
  set(text: string, keys: Keys, value: unknown): string;
  remove(text: string, keys: Keys): string;
}

export function valueAt(data: unknown, keys: Keys): unknown {
  return keys.reduce<unknown>(
    (value, key) => (typeof value === 'object' && value ? Reflect.get(value, key) : undefined),
    data,
  );
}

export function splice(text: string, start: number, end: number, inserted = ''): string {
  return text.slice(0, start) + inserted + text.slice(end);
}
