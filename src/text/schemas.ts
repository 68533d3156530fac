import * as z from 'zod';
import { oneLine } from '../util/wording.js';

/** Text, even where YAML took it for a number or a boolean. */
export const text = z.union([z.string(), z.number(), z.boolean()], { error: 'expected text' }).transform(String);

/** Text on one line. Anything else reads as empty. */
export const line = text.transform(oneLine).catch('');

/** A boolean in any spelling that hosts accept: true, yes, on, 1 and their opposites. */
export const flag = text.pipe(z.stringbool({ error: 'expected true or false' }));

/** A list, or one string with commas between its entries. */
export const textList = z
  .union([z.array(text.nullable()), text.transform(splitList), z.null().transform(() => [])], {
    error: 'expected a list, or names with commas between',
  })
  .transform((entries) => entries.map((entry) => entry?.trim() ?? '').filter(Boolean))
  .pipe(z.array(z.string()));

/** Splits a comma-separated list, and strips any brackets, quotes or bullets that YAML parsed as plain text. */
export function splitList(list: string): string[] {
  return list
    .split(/[,，\n•]|(?:^| )[-*](?: |(?=\p{L}))/u)
    .map((entry) => entry.trim().replace(/^[["'“‘]{1,2}|[\]"'”’]{1,2}$/g, ''))
    .filter(Boolean);
}
