import { frame } from '../disclosure/frame.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import { formatCount, oneLine, paragraphs } from '../util/wording.js';
import type { Workspace } from '../workspace/workspace.js';

/** A file that a provider offers. */
export interface ProvidedFile {
  /** From the project root, with `/`. */
  readonly path: string;
  readonly tokens: number;
  /** Null for a file that is only listed. */
  readonly text: string | null;
}

/** A provider's result. The overview and the file list are shown first, and file contents if the budget allows. */
export interface Provided {
  readonly overview: string;
  readonly files: readonly ProvidedFile[];
  readonly diagnostics: readonly Diagnostic[];
}

/** A provider checks `signal` between files, since nothing else can stop it. */
export type Provider<Request> = (workspace: Workspace, request: Request, signal?: AbortSignal) => Promise<Provided>;

const MAX_LISTED_FILES = 40;

/** Gives the content of the `loaded` files, and the names and sizes of the others. */
export function renderProvided({ overview, files }: Omit<Provided, 'diagnostics'>, loaded = files): string {
  const given = loaded.filter(({ text }) => text !== null);
  const others = files.filter((file) => !given.includes(file));
  return paragraphs([
    overview,
    ...given.map(({ path, text }) => frame('project_file', path, text?.trim() ?? '')),
    others.length > 0 && listFiles(others),
  ]);
}

function listFiles(files: readonly ProvidedFile[]): string {
  const lines = files
    .slice(0, MAX_LISTED_FILES)
    .map(({ path, tokens }) => `- ${oneLine(path)} (${formatCount(tokens)})`);
  const rest = files.length - lines.length;
  return [
    'Files to read when needed, with their tokens:',
    ...lines,
    ...(rest > 0 ? [`- and ${formatCount(rest)} more`] : []),
  ].join('\n');
}
