import * as z from 'zod';
import { textOf } from '../fs/read-file.js';
import { parseJson, validate } from '../text/data-file.js';
import { flag } from '../text/schemas.js';
import { isRecord } from '../util/collections.js';

/** A request that a skill's author wrote, to say when the skill is meant to be used. */
export interface ExampleRequest {
  readonly query: string;
  readonly shouldTrigger: boolean;
}

const optionalText = z.string().optional().catch(undefined);
const caseSchema = z
  .object({
    query: optionalText,
    prompt: optionalText,
    question: optionalText,
    should_trigger: flag.optional(),
    shouldTrigger: flag.optional(),
    expected_skill: z.string().nullish(),
  })
  .refine(
    ({ query, prompt, question }) => (query ?? prompt ?? question) !== undefined,
    'expected a query, a prompt or a question',
  );
const casesSchema = z.array(caseSchema, { error: 'expected a list of requests' });
const LIST_KEYS = ['evals', 'queries', 'cases', 'tests'];

/** Reads `[{query, should_trigger}]`, and the prompts of `evals.json`. `names` are those that the skill answers to. */
export function parseRequests(bytes: Buffer, path: string, names: readonly string[]): ExampleRequest[] {
  const { text } = textOf(bytes, path);
  const data = parseJson(text, path);
  const list = isRecord(data) ? LIST_KEYS.map((key) => data[key]).find(Array.isArray) : data;
  return validate(casesSchema, list, { path, text }).flatMap((written) => {
    const query = (written.query ?? written.prompt ?? written.question ?? '').trim();
    const { should_trigger: stated = written.shouldTrigger, expected_skill: expected } = written;
    const isExpected = expected === undefined || names.includes(expected?.slice(expected.lastIndexOf(':') + 1) ?? '');
    return query === '' ? [] : { query, shouldTrigger: stated ?? isExpected };
  });
}
