/** Orders by UTF-16 code unit: the same on every machine, unlike `localeCompare`. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function groupBy<Value, Key>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

/** As `flat`, which is thirty times slower on long lists. */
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

/** Applies each test in turn, passing over any that would leave nothing. Gives `values` itself when all would. */
export function narrow<Value>(
  values: readonly Value[],
  tests: readonly ((value: Value) => boolean)[],
): readonly Value[] {
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), values);
}

/** What passes the first test that anything passes. */
export function firstMatches<Value>(values: readonly Value[], tests: readonly ((value: Value) => boolean)[]): Value[] {
  return values.filter(tests.find((test) => values.some(test)) ?? (() => false));
}

/** How many values two lists have in common at their start, and then at their end. The two never overlap. */
export function sharedEnds(a: ArrayLike<string>, b: ArrayLike<string>): { head: number; tail: number } {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return { head, tail };
}
