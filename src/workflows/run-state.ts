import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { fileError } from '../errors/skillfold-error.js';
import { writeAtomically } from '../fs/atomic-write.js';
import { editedBytes } from '../fs/decode.js';
import type { Guard } from '../fs/guard.js';
import { readIfThere, textOf } from '../fs/read-file.js';
import { validate } from '../text/data-file.js';
import { appendToList, setKey } from '../text/edit/yaml.js';
import { editField } from '../text/frontmatter/edit.js';
import { parseDocument } from '../text/frontmatter/read.js';
import { splitList, text } from '../text/schemas.js';
import { TRACKS } from '../workspace/track.js';
import type { Values } from './definition.js';
import { type CompletedStep, numberOrText } from './step-names.js';

const STATE_VERSION = 1;
const FIRST_LINE_ONLY = { firstLineOnly: true };

const recordSchema = z.looseObject({
  version: z.number().max(STATE_VERSION, 'this run was saved by a newer Skillfold; upgrade to go on with it'),
  workflow: text,
  /** Relative to the project root. It is set for a workflow that cannot be found by name. */
  path: text.optional(),
  digest: text.optional(),
  sequence: text.optional(),
  track: z.enum(TRACKS).optional(),
  /** How often each step has sent work back. */
  rounds: z.record(z.string(), z.int().min(0)).optional(),
  variables: z.record(z.string(), text).optional(),
  /** The hand-off whose gates the steps need. */
  handoff: text.optional(),
});
const entrySchema = z.union([z.string(), z.number()]);
const stateSchema = z.object({
  stepsCompleted: z
    .union([z.array(entrySchema.nullable()), z.string().transform(splitList), z.number().transform((one) => [one])], {
      error: 'expected a list of step numbers or file names',
    })
    .nullish(),
  current_step: text.nullish().catch(undefined),
  skillfold: recordSchema.nullish(),
});

/** Which workflow a document is the output of. */
export type RunRecord = Omit<z.output<z.ZodObject<typeof recordSchema.shape>>, 'version'>;

/** A run's whole state, which is stored in the frontmatter of its output file. */
export interface RunState {
  readonly completed: readonly CompletedStep[];
  /** Null at the end and at an open choice; undefined in a document that we have not written to. */
  readonly currentStep: string | null | undefined;
  readonly record: z.output<typeof recordSchema> | undefined;
  readonly data: Values;
}

export interface StateChange {
  readonly completes?: CompletedStep;
  /** Replaces the list, when work is sent back. */
  readonly keeps?: readonly CompletedStep[];
  /** Written only if the document already has a `lastStep` key. */
  readonly lastStep?: CompletedStep;
  readonly currentStep: string | null;
  readonly record: RunRecord;
}

/** A run's output file. Only the state keys are edited; the rest belongs to the user and is kept byte for byte. */
export class OutputFile {
  readonly exists: boolean;
  private readonly bytes: Buffer;
  private readonly text: string;
  state: RunState;

  constructor(
    readonly path: string,
    private readonly guard: Guard,
  ) {
    const bytes = readIfThere(path, guard);
    this.exists = bytes !== undefined;
    this.bytes = bytes ?? Buffer.alloc(0);
    this.text = textOf(this.bytes, path).text;
    this.state = this.parse(this.text);
  }

  /** Lets another workflow adopt the document. The finished workflow's entries are kept. */
  release(): void {
    this.state = { ...this.state, record: undefined, currentStep: undefined };
  }

  /** Writes the change to the frontmatter, and returns the new state. */
  save({ completes, keeps, lastStep, currentStep, record }: StateChange): RunState {
    const before = this.state;
    const listKey = listKeyOf(before.data) ?? 'stepsCompleted';
    const completed = keeps ?? (completes === undefined ? before.completed : [...before.completed, completes]);
    const stored = Object.entries({ version: STATE_VERSION, ...before.record, ...record });
    const wanted: Values = {
      [listKey]: completed,
      ...('lastStep' in before.data && lastStep !== undefined && { lastStep }),
      current_step: currentStep === null ? null : numberOrText(currentStep),
      skillfold: Object.fromEntries(stored.filter(([, value]) => value !== undefined)),
    };
    const file = { path: this.path, limits: this.guard.limits };
    const edited = Object.entries(wanted).reduce((document, [key, value]) => {
      if (isDeepStrictEqual(before.data[key], value)) return document;
      const appends =
        key === listKey && completes !== undefined && isDeepStrictEqual(before.data[key], before.completed);
      return editField(document, file, key, (yaml) => {
        return (appends && appendToList(yaml, [key], printEntry(completes, yaml))) || setKey(yaml, [key], value);
      });
    }, this.text);

    const after = this.parse(edited);
    if (!isDeepStrictEqual(after.data, { ...before.data, ...wanted })) {
      const hint = 'Write its frontmatter as plain "key: value" lines. Nothing was changed.';
      throw fileError('INVALID_FILE', 'its frontmatter cannot be updated safely', { path: this.path, hint });
    }
    // The agent writes to this file too, and may have done so since it was read.
    const options = { replaces: this.exists ? this.bytes : null, keepsAppended: true };
    if (edited !== this.text) writeAtomically(this.path, editedBytes(this.bytes, edited), this.guard, options);
    return after;
  }

  private parse(document: string): RunState {
    const { path } = this;
    const { limits } = this.guard;
    const { data, fields, diagnostics } = parseDocument(document, { path, limits }, FIRST_LINE_ONLY);
    const conflict =
      diagnostics.find(({ code }) => code === 'frontmatter-conflict') ??
      fields.filter(({ key }) => key === listKeyOf(data))[1];
    if (conflict) {
      const hint = 'Resolve that, keeping one stepsCompleted list.';
      throw fileError('INVALID_FILE', 'its frontmatter has two versions of the run', {
        path,
        line: conflict.line,
        hint,
      });
    }
    const state = validate(
      stateSchema,
      { ...data, stepsCompleted: data[listKeyOf(data) ?? ''] },
      { path, text: document },
    );
    const completed = (state.stepsCompleted ?? []).filter((entry) => entry !== null);
    return { completed, currentStep: state.current_step, record: state.skillfold ?? undefined, data };
  }
}

/** BMAD's validation reports call their list `validationStepsCompleted`. */
export function listKeyOf(data: Values): string | undefined {
  return 'stepsCompleted' in data ? 'stepsCompleted' : Object.keys(data).find((key) => key.endsWith('StepsCompleted'));
}

/** Prints an entry in the quoting style that the list already uses. */
function printEntry(entry: CompletedStep, list: string): string {
  if (typeof entry === 'number') return String(entry);
  const quote = /[[,-]\s*(["'])/.exec(list)?.[1];
  if (quote === undefined && /^[\w][\w./-]*$/.test(entry) && numberOrText(entry) === entry) return entry;
  return quote === '"' ? JSON.stringify(entry) : `'${entry.replaceAll("'", "''")}'`;
}
