/** Orders by UTF-16 code unit: the same on every machine, unlike `localeCompare`. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function groupBy<Value, Key>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) append(groups, keyOf(value), value);
  return groups;
}

export function append<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** Replaces `Array.flat`, which is thirty times slower on long lists. */
export function concatenate<Value>(lists: readonly (readonly Value[])[]): Value[] {
  return ([] as Value[]).concat(...lists);
}

export function unique<Value>(values: Iterable<Value>): Value[] {
  return [...new Set(values)];
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Filters by each test in turn, skipping any test that would leave nothing. Returns `values` itself if all would. */
export function narrow<Value>(
  values: readonly Value[],
  tests: readonly ((value: Value) => boolean)[],
): readonly Value[] {
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), values);
}

/** Tries the tests in order, and returns the matches of the first test that has any. */
export function firstMatches<Value>(values: readonly Value[], tests: readonly ((value: Value) => boolean)[]): Value[] {
  return values.filter(tests.find((test) => values.some(test)) ?? (() => false));
}

/** The lengths of two lists' common prefix and common suffix. The two never overlap. */
export function sharedEnds(a: ArrayLike<string>, b: ArrayLike<string>): { head: number; tail: number } {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return { head, tail };
}

/** Runs `make` on the first call only. */
export function once<Value>(make: () => Value): () => Value {
  let made: { readonly value: Value } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}
