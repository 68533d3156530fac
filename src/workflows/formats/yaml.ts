import { basename, dirname, join, resolve } from 'node:path';
import { isMap, isNode, isSeq, LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { readBody } from '../../disclosure/file-text.js';
import { fileError } from '../../errors/skillfold-error.js';
import { isFile, isReallyWithin } from '../../fs/paths.js';
import { readText } from '../../fs/read-file.js';
import { readDeclaredNames } from '../../items/declared-names.js';
import { validate } from '../../text/data-file.js';
import type { Field } from '../../text/frontmatter/fields.js';
import { parseLeniently } from '../../text/frontmatter/read.js';
import { trimBlankLines } from '../../text/markdown.js';
import { text } from '../../text/schemas.js';
import { parseYaml } from '../../text/yaml.js';
import { isRecord } from '../../util/collections.js';
import { paragraphs } from '../../util/wording.js';
import { type Definition, inlineStep, straightSequence, type Values, type WorkflowReader } from '../definition.js';
import { Variables } from '../variables.js';
import { readStepFiles } from './markdown.js';
import { CONTROL_KEYS, readControls, unknownKeys, variablesIn } from './step-controls.js';
import { splitAtStepTags, withDistinctIds } from './step-tags.js';

const FORMAT_VERSION = 1;

const TOP_KEYS = ['formatVersion', 'name', 'description', 'instructions', 'variables', 'steps', 'config_source'];
/** These only describe the workflow, so nobody expects them to have an effect. */
const DESCRIBING_KEYS = ['title', 'author', 'version', 'license', 'tags', 'metadata'];
const STEP_KEYS = ['n', 'id', 'name', 'title', 'goal', 'instructions', 'file', 'skills', ...CONTROL_KEYS];

const optionalText = text.nullish();
const stepSchema = z.preprocess(
  (step) => (isRecord(step) ? step : { instructions: step }),
  z
    .object({
      n: optionalText,
      id: optionalText.catch(undefined),
      title: optionalText,
      goal: optionalText,
      name: optionalText,
      instructions: optionalText,
      file: optionalText,
      skills: z.unknown().optional(),
    })
    .refine((step) => step.instructions || step.file, 'expected "instructions:" with text, or "file:" with a path'),
);
const listedSchema = z.object({
  formatVersion: z.coerce
    .number()
    .max(FORMAT_VERSION, 'this file was written for a newer Skillfold; upgrade to read it')
    .optional(),
  instructions: optionalText,
  steps: z.array(stepSchema, { error: 'expected a list of steps' }).min(1, 'expected at least one step'),
});

/** Reads a YAML workflow. Skillfold's format lists its steps, and BMAD's points to a file of `<step>` tags. */
export function readYamlWorkflow(path: string, reader: WorkflowReader): Definition {
  const { guard } = reader;
  const file = { path, limits: guard.limits };
  const { text: source } = readText(path, guard);
  const { data, fields, diagnostics } = parseLeniently(source.split('\n'), 1, file);
  const values = { ...data, ...(isRecord(data.variables) && data.variables) };
  if (!('steps' in data)) {
    const instructionsFile = locate(String(data.instructions ?? 'instructions.md'), path, values, reader);
    const { steps, ...tagged } = splitAtStepTags(readText(instructionsFile, guard).text, instructionsFile);
    if (steps.length === 0) throw fileError('INVALID_FILE', 'is empty', { path: instructionsFile, hint: 'Add steps.' });
    const [only] = steps.length === 1 ? steps : [];
    const filed = only && readStepFiles(path, { instructions: only.body, values, diagnostics }, guard);
    if (filed) return filed;
    const sequences = [straightSequence(steps)];
    return { ...tagged, values, sequences, diagnostics: [...diagnostics, ...tagged.diagnostics] };
  }

  // A repair could drop a step, so a list that is not valid YAML is refused with its line.
  const stepsLine = fields.find(({ key }) => key === 'steps')?.line;
  if (diagnostics.some(({ code, line }) => code !== 'frontmatter-value' || line === stepsLine)) parseYaml(source, file);
  const listed = validate(listedSchema, data, { path, text: source });
  const places = placesOfSteps(source, data.steps);
  const problems = [...diagnostics];
  const written = listed.steps.map((step, index) => {
    const { line = 1, fields: own = [] } = places[index] ?? {};
    const skills = readDeclaredNames(path, [{ key: 'skills', value: step.skills ?? null, line }]);
    const { controls, diagnostics: malformed } = readControls(path, own);
    problems.push(...skills.diagnostics, ...malformed, ...unknownKeys(path, own, STEP_KEYS, new Set()));
    const title = step.title ?? step.goal ?? step.name ?? '';
    const slug = (step.id ?? step.name ?? title).toLowerCase();
    const filed = step.file ? readBody(locate(step.file, path, values, reader), guard) : '';
    const body = paragraphs([title && `# ${title}`, trimBlankLines(step.instructions ?? ''), filed]);
    return inlineStep({ id: step.n ?? String(index + 1), title, slug, path, line, body, skills, controls });
  });
  const { steps, diagnostics: repeats } = withDistinctIds(written);
  const instructions = trimBlankLines(listed.instructions ?? '');
  const used = new Set([...DESCRIBING_KEYS, ...variablesIn([source, ...steps.map(({ body }) => body)])]);
  problems.push(...unknownKeys(path, fields, TOP_KEYS, used));
  return { instructions, values, sequences: [straightSequence(steps)], diagnostics: [...problems, ...repeats] };
}

/** A workflow is untrusted, so it may name only Markdown and XML files, in its own folder or the project. */
function locate(written: string, path: string, values: Values, reader: WorkflowReader): string {
  const folder = dirname(path);
  const filled = new Variables(path, values, reader).fill(written).replaceAll('\\', '/');
  const found = [resolve(folder, filled), join(folder, basename(filled))].find(isFile);
  if (found === undefined) {
    const hint = 'Add that file, or list the steps under "steps:".';
    throw fileError('INVALID_FILE', `its steps should be in ${written}, which does not exist`, { path, hint });
  }
  if (
    /\.(?:md|xml)$/i.test(found) &&
    reader.guard.mayRead(found) &&
    [folder, reader.root].some((place) => isReallyWithin(place, found))
  )
    return found;
  const hint = 'Name a Markdown or XML file in the folder of the workflow, or in the project.';
  throw fileError('FORBIDDEN_PATH', `${written} cannot hold its steps`, { path, hint });
}

/** Each step's line, and its keys with theirs. */
function placesOfSteps(source: string, steps: unknown): { line: number; fields: Field[] }[] {
  const lineCounter = new LineCounter();
  const nodes = parseDocument(source, { lineCounter }).get('steps');
  const lineOf = (node: unknown): number => lineCounter.linePos((isNode(node) && node.range?.[0]) || 0).line;
  return [steps].flat().map((step, index) => {
    const node = isSeq(nodes) ? nodes.items[index] : undefined;
    const keyLines = new Map(isMap(node) ? node.items.map(({ key }) => [String(key), lineOf(key)]) : []);
    const line = lineOf(node);
    const entries = Object.entries(isRecord(step) ? step : {});
    return { line, fields: entries.map(([key, value]) => ({ key, value, line: keyLines.get(key) ?? line })) };
  });
}
