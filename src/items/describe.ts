import { basename, extname } from 'node:path';
import * as z from 'zod';
import type { DiagnosticCode } from '../errors/diagnostic-codes.js';
import { type Diagnostic, type Problem, warningAt } from '../errors/diagnostics.js';
import { fileError } from '../errors/skillfold-error.js';
import { textOf } from '../fs/read-file.js';
import { locateFrontmatter } from '../text/frontmatter/locate.js';
import { type Document, documentOf, metadataOf, parseDocument, parseLeniently } from '../text/frontmatter/read.js';
import { firstParagraph } from '../text/markdown.js';
import { flag, line } from '../text/schemas.js';
import type { ParsedFile } from '../text/yaml.js';
import { unique } from '../util/collections.js';
import { STUB_MARK } from '../workspace/well-known-names.js';
import { readAiosBlock } from './aios-block.js';
import { isLfsPointer } from './git-files.js';
import { describesTemplate, type Entry, isSpecName, usableName } from './item.js';
import { isSkillFile, type Kind, SKILL_FILE } from './kinds.js';

/** What an item's own file says about it. */
export type Description = Pick<Entry, 'name' | 'aliases' | 'description' | 'hidden'>;

/** An item's main file, and what its position says about it. */
export interface MainFile extends ParsedFile {
  readonly bytes: Buffer;
  readonly folderName: string;
  /** For a plugin's command: its path below the commands folder. */
  readonly command?: string;
  /** It lies where most files are not items, so it counts only if it has both a name and a description. */
  readonly isDoubtful?: boolean;
  /** A plugin offers it as an agent, so it is one even without frontmatter. */
  readonly isCertain?: boolean;
}

export interface Described {
  /** Undefined for a file that turns out not to be an item, such as a README among agents. */
  readonly item?: Description;
  readonly diagnostics: readonly Diagnostic[];
}

const isSet = flag.catch(false).default(false);
// With a default, an absent key costs no caught error, which is most of the time that a parse takes.
const optionalLine = line.default('');
const metadataSchema = z.object({
  name: optionalLine,
  description: optionalLine,
  when_to_use: optionalLine,
  'disable-model-invocation': isSet,
  // `internal` is Vercel's way to withhold a skill. `publish` keeps a name that a site cannot have in `original-name`.
  metadata: z.object({ internal: isSet, 'original-name': optionalLine }).optional().catch(undefined),
});
const aiosSchema = z.object({ agent: z.object({ id: line, title: line, whenToUse: line }) });

const STUB_START = `---\n${STUB_MARK}`;

const DESCRIBERS: Readonly<Record<Kind, (file: MainFile) => Described>> = {
  skill: (file) => (file.command === undefined ? describeSkill(file) : describeCommand(file, file.command)),
  agent: describeAgent,
  template: describeTemplate,
  workflow: describeWorkflow,
};

export function describeItem(kind: Kind, file: MainFile): Described {
  if (!isLfsPointer(file.bytes)) return DESCRIBERS[kind](file);
  throw fileError('INVALID_FILE', 'is a Git LFS pointer, not the file itself', {
    path: file.path,
    hint: 'Run `git lfs pull` in a clone, or ask its owner to keep it out of Git LFS.',
  });
}

function describeSkill(file: MainFile): Described {
  const { path, bytes } = file;
  const document = metadataOf(bytes, file);
  const fields = metadataSchema.parse(document.data);
  const { name: written, description } = fields;
  const body = description === '' ? documentOf(bytes, file).body : '';
  if (description === '' && body.trim() === '') {
    throw fileError('INVALID_FILE', 'is empty', {
      path,
      hint: 'Give it a description and instructions, or remove it.',
    });
  }

  const folderName = usableName(file.folderName);
  const declared = written.normalize('NFKC');
  const name = isSpecName(declared) ? declared : folderName;
  const repairs: Problem[] = [];
  const repair = (key: string, code: DiagnosticCode, message: string, hint: string): void => {
    repairs.push({ code, message, hint, line: document.fields.findLast((field) => field.key === key)?.line ?? 1 });
  };
  if (written === '') {
    repair('name', 'name-missing', "has no name, so its folder's is used", `Add "name: ${name}" to the frontmatter.`);
  } else if (!isSpecName(declared)) {
    const hint = 'Use up to 64 lower-case letters, digits and single hyphens.';
    repair(
      'name',
      'name-invalid',
      `"${written}" is not a valid name${name === declared ? '' : ", so its folder's is used"}`,
      hint,
    );
  }
  if (description === '') {
    const hint = 'Add a description that says what the skill does and when to use it.';
    repair('description', 'description-missing', 'has no description, so its first paragraph is used', hint);
  }
  if (basename(path) !== SKILL_FILE && isSkillFile(basename(path))) {
    repair(
      '',
      'skill-file-case',
      `is named ${basename(path)}`,
      'Rename it to SKILL.md, which is all that most hosts find.',
    );
  }
  return {
    item: {
      name,
      aliases: aliasesOf(name, [folderName, written, fields.metadata?.['original-name']]),
      description: withTriggers(description || firstParagraph(body), fields.when_to_use),
      hidden: fields['disable-model-invocation'] || fields.metadata?.internal === true,
    },
    diagnostics: [...document.diagnostics, ...repairs.map((found) => warningAt(path, found))],
  };
}

/** Claude Code names `db/migrate.md` as `db:migrate`, whatever its frontmatter says. */
function describeCommand(file: MainFile, command: string): Described {
  const { data, body, diagnostics } = documentOf(file.bytes, file, { firstLineOnly: true });
  const fields = metadataSchema.parse(data);
  const typed = command.replace(/\.md$/i, '').replaceAll('/', ':');
  const name = usableName(typed);
  const description = withTriggers(fields.description || firstParagraph(body), fields.when_to_use);
  return { item: { name, aliases: aliasesOf(name, [typed]), description, hidden: true }, diagnostics };
}

function describeAgent(file: MainFile): Described {
  // A stub stands for an agent that is found elsewhere.
  if (file.bytes.subarray(0, STUB_START.length).toString() === STUB_START) return { diagnostics: [] };
  const document = documentOf(file.bytes, file);
  const block = readAiosBlock(document, file);
  if (
    !document.hasFrontmatter &&
    !block &&
    !(file.isCertain && /[a-z]/.test(stemOf(file.path)) && document.body.trim())
  )
    return { diagnostics: [] };
  const metadata = metadataSchema.parse(document.data);
  const aios = aiosSchema.safeParse(block?.data).data?.agent;
  if (file.isDoubtful && !(metadata.name && metadata.description)) return { diagnostics: [] };
  const declared = metadata.name || aios?.id || '';
  const description = metadata.description || aios?.whenToUse || aios?.title || firstParagraph(document.body);
  const stem = stemOf(file.path);
  // Copilot's agents are called NAME.agent.md.
  const name = stem.replace(/(?<=.)\.agent$/i, '');
  return {
    item: { name, aliases: aliasesOf(name, [declared, stem]), description, hidden: false },
    diagnostics: [...document.diagnostics, ...(block?.diagnostics ?? [])],
  };
}

function describeTemplate({ path, bytes, limits }: MainFile): Described {
  const { text } = textOf(bytes, path);
  const { block, body } = locateFrontmatter(text, { firstLineOnly: true });
  const own = describesTemplate(block) ? parseDocument(text, { path, limits }, { firstLineOnly: true }) : undefined;
  const description = metadataSchema.parse(own?.data ?? {}).description || firstParagraph(body);
  return { item: { name: stemOf(path), aliases: [], description, hidden: false }, diagnostics: own?.diagnostics ?? [] };
}

function describeWorkflow({ path, bytes, folderName, limits }: MainFile): Described {
  const document: Pick<Document, 'data' | 'diagnostics'> & { body?: string } =
    extname(path).toLowerCase() === '.md'
      ? documentOf(bytes, { path, limits }, { firstLineOnly: true })
      : parseLeniently(textOf(bytes, path).text.split('\n'), 1, { path, limits });
  const metadata = metadataSchema.parse(document.data);
  const stem = stemOf(path);
  const pathName = stem.toLowerCase() === 'workflow' ? usableName(folderName) : stem.replace(/^workflow-/, '');
  const name = isSpecName(metadata.name) ? metadata.name : pathName;
  const description = metadata.description || firstParagraph(document.body ?? '');
  return {
    item: { name, aliases: aliasesOf(name, [pathName]), description, hidden: false },
    diagnostics: document.diagnostics,
  };
}

function stemOf(path: string): string {
  return usableName(basename(path, extname(path)));
}

function aliasesOf(name: string, others: readonly (string | undefined)[]): string[] {
  return unique(others.flatMap((other) => (other && other !== name ? other.normalize('NFC') : [])));
}

/** Joined as Claude Code joins them. */
function withTriggers(description: string, whenToUse: string): string {
  return [description, whenToUse].filter(Boolean).join(' - ');
}

const policySchema = z.object({ policy: z.object({ allow_implicit_invocation: flag }) });

/** Whether Codex's `agents/openai.yaml` says that a skill is to be used only when the user names it. */
export function isExplicitOnly(bytes: Buffer, file: ParsedFile): boolean {
  const { data } = parseLeniently(textOf(bytes, file.path).text.split('\n'), 1, file);
  return policySchema.safeParse(data).data?.policy.allow_implicit_invocation === false;
}
