const MS_IN: Readonly<Record<string, number>> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** A bare number is days. Undefined for a text that is no length of time. */
export function millisecondsIn(written: string): number | undefined {
  const [, amount, unit = 'd'] = /^(\d+(?:\.\d+)?) ?(m|minutes?|h|hours?|d|days?|w|weeks?)?$/.exec(written) ?? [];
  return amount === undefined ? undefined : Number(amount) * (MS_IN[unit.charAt(0)] ?? 0);
}
