import { posix } from 'node:path';
import type { DiagnosticCode } from '../../errors/diagnostic-codes.js';
import type { Diagnostic, Problem } from '../../errors/diagnostics.js';
import { didYouMean, nearNames } from '../../errors/near-names.js';
import { decodeText } from '../../fs/decode.js';
import { asPrefix, foldersAbove } from '../../fs/posix-paths.js';
import { matchesItem } from '../../items/filter.js';
import type { Entry } from '../../items/item.js';
import { isSkillFile, SKILL_FILE } from '../../items/kinds.js';
import type { SourceConfig } from '../../sources/config.js';
import type { SourceSpec } from '../../sources/spec.js';
import { unique } from '../../util/collections.js';
import { quoteShell } from '../../util/escape.js';
import { listSome, oneLine, plural, shorten } from '../../util/wording.js';
import type { BackendOptions } from '../backends/backend.js';
import { asGitSource } from '../backends/github.js';
import type { Tree } from '../store/store.js';
import type { Download } from './download.js';
import { REFUSALS } from './installable-files.js';
import { filesOfItem, ownedFolder } from './item-files.js';
import type { TreeItem } from './scan-tree.js';

const MAX_NAMED = 5;

/** All that a download has and the installed copy will not. Summaries come first, as the CLI prints only the first few. */
export function warningsOf(
  download: Download,
  wanted: readonly TreeItem[],
  leftOut: ReadonlyMap<string, string>,
  config: SourceConfig,
): Diagnostic[] {
  const { tree, scan } = download;
  const skipped = scan.diagnostics.filter(({ severity }) => severity === 'error');
  const missing = scan.diagnostics.filter(({ code }) => code === 'missing-path');
  const problems: (Omit<Diagnostic, 'severity'> | undefined)[] = [
    ...unmatchedPatterns(download, config),
    ...unmatchedPreferences(download, config),
    droppedCopies(tree, wanted),
    summary(
      'left-out',
      [...tree.files.keys()].filter((path) => wanted.length === 0 && /\/.*\.toml$/.test(path)),
      (files, names) => `${files} in TOML, which is not read, may be agents for Codex: ${names}`,
    ),
    unfetchedPlugins(download, config),
    summary(
      'unlisted-items',
      scan.unlisted,
      (files, names) => `${files} in agents or commands that the plugin's manifest does not list, not taken: ${names}`,
    ),
    summary(
      'missing-path',
      unique(missing.map(({ path = '' }) => path)),
      (files, names) => `manifests in ${files} list paths that are not there: ${names}`,
    ),
    ...skipped.map(({ code, path, message }) => ({ code, message: `${path} was skipped: ${message}` })),
    ...[...leftOut].map(
      ([path, reason]) => ({ code: 'left-out', message: `${path} was left out: it ${reason}` }) as const,
    ),
    ...possibleItems(download, leftOut),
  ];
  return problems.flatMap((problem) =>
    problem ? { ...problem, severity: 'warning', message: `${config.name}: ${problem.message}` } : [],
  );
}

/** GitHub's tarball obeys these attributes, and so is not the commit's tree. */
const ALTERS_ARCHIVE = /\s(?:export-ignore|export-subst|eol=crlf)\b/;

export function archiveWarnings(
  tree: Tree,
  spec: SourceSpec & { type: 'github' },
  { config, store, workspace }: BackendOptions,
): Diagnostic[] {
  const rules = [...tree.files]
    .filter(([path]) => posix.basename(path) === '.gitattributes')
    .flatMap(([, { sha256 }]) => decodeText(store.require(sha256))?.text.split('\n') ?? [])
    .map(oneLine)
    .filter((line) => ALTERS_ARCHIVE.test(line) && !/^(?:#|\/?\.git)/.test(line));
  if (rules.length === 0) return [];
  return [
    {
      severity: 'warning',
      code: 'archive-differs',
      message: `${config.name}: GitHub leaves out or alters files by its .gitattributes: ${listSome(
        rules.map((rule) => shorten(rule, 80)),
        MAX_NAMED,
      )}`,
      hint: `For every file as it was committed, use the source ${asGitSource(spec, workspace)}.`,
    },
  ];
}

function summary(
  code: DiagnosticCode,
  paths: readonly string[],
  word: (count: string, names: string) => string,
): Omit<Diagnostic, 'severity'> | undefined {
  return paths.length > 0
    ? { code, message: word(plural(paths.length, 'file'), listSome(paths, MAX_NAMED)) }
    : undefined;
}

function unmatchedPatterns({ scan, plugins }: Download, { only = [] }: SourceConfig): Problem[] {
  const entries = scan.items.map(({ entry }) => entry);
  const isMatched = (pattern: string): boolean =>
    plugins.some(({ name }) => name === pattern) || entries.some((entry) => matchesItem(pattern, entry));
  return only
    .filter((pattern) => !isMatched(pattern))
    .map((pattern) => {
      if (scan.elsewhere.some(({ name, from }) => name === pattern && from === undefined))
        return {
          code: 'unmatched-filter',
          message: `${pattern} is not in a git repository, so it cannot be fetched`,
          hint: 'Install it with its own tool, and add its folder as a source.',
        };
      const names = [...entries, ...scan.elsewhere].map(({ name }) => name);
      const near = entries.some(({ plugin }) => plugin === pattern)
        ? [`"${pattern}:*"`]
        : nearNames(
            pattern,
            names.filter((name) => name !== pattern),
          );
      return {
        code: 'unmatched-filter',
        message: `nothing matches "${pattern}"`,
        hint: didYouMean(near, 'Correct the "only" list in registry.yaml.'),
      };
    });
}

function unmatchedPreferences({ tree, scan }: Download, { prefer = [] }: SourceConfig): Problem[] {
  const exists = (path: string): boolean =>
    [path, `${path}/${SKILL_FILE}`].some((file) => tree.files.has(posix.join(scan.top, file)));
  return prefer
    .filter((path) => !exists(path.replaceAll('\\', '/')))
    .map((path) => ({
      code: 'unmatched-filter',
      message: `it has no item at "${path}"`,
      hint: 'Correct the "prefer" list in registry.yaml.',
    }));
}

function droppedCopies(tree: Tree, wanted: readonly TreeItem[]): Problem | undefined {
  const paths = [...tree.files.keys()].sort();
  const contentOf = ({ kind, isRoot }: Entry, path: string): string =>
    (isRoot ? [path] : filesOfItem({ kind, path }, paths)).map((file) => tree.files.get(file)?.sha256).join();
  const differing = wanted.flatMap(({ entry, copies }) => {
    const content = copies.length > 0 ? contentOf(entry, entry.path) : '';
    return copies.filter((copy) => contentOf(entry, copy) !== content).map((copy) => ({ entry, copy }));
  });
  const [first] = differing;
  if (!first) return undefined;
  const items = plural(unique(differing.map(({ entry }) => entry)).length, 'item');
  return {
    code: 'dropped-copies',
    message: `dropped ${plural(differing.length, 'differing copy', 'differing copies')} of ${items}, such as ${first.copy} for ${first.entry.path}`,
    hint: 'To take another copy, list its path under "prefer" for this source in registry.yaml.',
  };
}

function unfetchedPlugins({ scan, plugins }: Download, { from }: SourceConfig): Problem | undefined {
  const others = scan.elsewhere.filter(({ name }) => !plugins.some((plugin) => plugin.name === name));
  const example = others.find((plugin) => plugin.from !== undefined)?.name;
  if (others.length === 0) return undefined;
  return {
    code: 'external-plugins',
    message: `its marketplace lists ${plural(others.length, 'plugin')} in other repositories, not fetched: ${listSome(
      others.map(({ name }) => name),
      8,
    )}`,
    hint:
      example === undefined
        ? 'Only those in git repositories can be fetched.'
        : `Ask for one by name, as in \`skillfold add ${quoteShell(from)} --only ${quoteShell(example)}\`.`,
  };
}

/** Submodules, and links that could have led to an item. Nobody can tell whether they were wanted. */
function possibleItems(
  { tree, scan }: Download,
  named: ReadonlyMap<string, string>,
): (Omit<Diagnostic, 'severity'> | undefined)[] {
  const owners = new Set(
    scan.items.flatMap(({ entry, links, copies }) =>
      entry.isRoot ? [] : [entry.path, ...links, ...copies].map((path) => ownedFolder({ ...entry, path })),
    ),
  );
  const refused = [...tree.refused].filter(([path, refusal]) => {
    const mayBeItem = refusal === 'too-large' ? isSkillFile(posix.basename(path)) : true;
    return (
      mayBeItem &&
      path.startsWith(asPrefix(scan.top)) &&
      !named.has(path) &&
      !foldersAbove(path).some((folder) => owners.has(folder))
    );
  });
  const isLink = ([, refusal]: (typeof refused)[number]): boolean => refusal.endsWith('-link');
  const isCrowd = refused.filter(isLink).length > MAX_NAMED;
  return [
    ...refused
      .filter((entry) => !isCrowd || !isLink(entry))
      .map(
        ([path, refusal]) => ({ code: 'left-out', message: `${path} was left out: it ${REFUSALS[refusal]}` }) as const,
      ),
    summary(
      'left-out',
      isCrowd ? refused.filter(isLink).map(([path]) => path) : [],
      (files, names) => `${files} left out as links that lead outside or nowhere: ${names}`,
    ),
  ];
}
