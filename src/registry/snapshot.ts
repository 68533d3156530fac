import { dirname, parse, resolve } from 'node:path';
import { hashText } from '../cache/memo.js';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { didYouMean, nearNames } from '../errors/near-names.js';
import { fileError, SkillfoldError } from '../errors/skillfold-error.js';
import type { Guard } from '../fs/guard.js';
import { isWithin, pathWithin, statOrUndefined } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import { applyOptOuts, findOptOuts } from '../host-settings/opt-outs.js';
import type { OptOuts } from '../host-settings/rule.js';
import { guardOf } from '../items/access.js';
import { ownsFolder } from '../items/files.js';
import { type Entry, type ItemPlace, idOf } from '../items/item.js';
import { KINDS, type Kind } from '../items/kinds.js';
import type { Root } from '../items/root.js';
import { isStepSkill } from '../items/step-files.js';
import { concatenate, groupBy } from '../util/collections.js';
import { debug } from '../util/debug.js';
import { listSome } from '../util/wording.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';
import { disablerOf, WithheldError } from './disabled.js';
import { NameIndex } from './names.js';
import { findRoots, namedRoots, type RootOptions } from './roots.js';
import { type CachedScan, cachedScan } from './scan-cache.js';
import { withSourceNamesKept } from './source-names.js';
import { installedIdentity } from './source-roots.js';

const MAX_SCAN_ATTEMPTS = 5;

export async function openSnapshot(
  workspace: Workspace,
  options: RootOptions,
  narrowing?: (roots: readonly Root[]) => readonly Root[],
): Promise<Snapshot> {
  for (let attempt = 1; ; attempt++) {
    const installed = installedIdentity(workspace);
    const { roots: all, diagnostics, withdrawn = [] } = await findRoots(workspace, options);
    const roots = narrowing?.(all) ?? all;
    const scans: CachedScan[] = [];
    for (const root of roots) {
      scans.push(await cachedScan(root, workspace));
      debug('%s tier: %d items in %s', root.tier, scans.at(-1)?.entries.length, root.path);
    }
    // A sync that swapped a source meanwhile may have left the scan with part of it.
    if (installed === installedIdentity(workspace) || attempt === MAX_SCAN_ATTEMPTS) {
      const optOuts = await findOptOuts(workspace);
      const others = optOuts.diagnostics.filter(({ path }) => !diagnostics.some((known) => known.path === path));
      const setup = [...workspace.diagnostics, ...diagnostics, ...others];
      return new Snapshot(
        workspace,
        roots,
        scans.map((scan) =>
          withholding(withOptOuts(withSourceNamesKept(scan, workspace), optOuts), withdrawn, workspace),
        ),
        setup,
        { options, installed },
      );
    }
  }
}

function withOptOuts(scan: CachedScan, optOuts: OptOuts): CachedScan {
  if (optOuts.hosts.length === 0) return scan;
  const entries = scan.entries.map((entry) => applyOptOuts(entry, optOuts));
  return { ...scan, entries, revision: `${scan.revision} ${hashText(JSON.stringify(optOuts.hosts))}` };
}

/** Sets aside the items that are disabled, or that the lock no longer holds. */
function withholding(scan: CachedScan, withdrawn: readonly string[], workspace: Workspace): CachedScan {
  if (withdrawn.length === 0 && scopesOf(workspace).every(({ settings }) => !settings.disabled?.length)) return scan;
  const gone = new Set(withdrawn);
  const withheld = new Set(scan.entries.filter((entry) => gone.has(entry.path) || disablerOf(entry, workspace)));
  if (withheld.size === 0) return scan;
  const revision = `${scan.revision} ${hashText([...withheld].map(({ path }) => path).join())}`;
  return { ...scan, entries: scan.entries.filter((entry) => !withheld.has(entry)), withheld: [...withheld], revision };
}

/** For what writes the library into files. With sources missing, that would remove their skills from those files. */
export function requireInstalled(snapshot: Snapshot): Snapshot {
  const drift = snapshot.setupDiagnostics.find(({ code }) => code === 'install-outdated' || code === 'invalid-lock');
  if (!drift) return snapshot;
  throw fileError('LOCK_MISMATCH', drift.message, { path: drift.path ?? '', hint: drift.hint ?? '' });
}

/** These folders alone, with no tier around them. */
export async function openFolders(workspace: Workspace, folders: readonly string[]): Promise<Snapshot> {
  const roots = folders.flatMap((folder) => namedRoots(resolve(workspace.cwd, folder)));
  return new Snapshot(workspace, roots, await Promise.all(roots.map((root) => cachedScan(root, workspace))), []);
}

/** The items as they were when it was opened. */
export class Snapshot {
  private readonly indexes = new Map<Kind, NameIndex>();
  private readonly copies = new Map<Entry, boolean>();
  private successor: Snapshot | undefined;
  private workflowView: Snapshot | undefined;
  private allDiagnostics: readonly Diagnostic[] | undefined;

  constructor(
    readonly workspace: Workspace,
    readonly roots: readonly Root[],
    private readonly scans: readonly CachedScan[],
    /** Problems with the set-up rather than with one item. They are few, and every command shows them. */
    readonly setupDiagnostics: readonly Diagnostic[],
    /** How it was opened, and which copies of the sources were installed then. */
    private readonly origin?: { readonly options: RootOptions; readonly installed: string },
  ) {}

  /** False once a sync has replaced one of its sources. */
  get isCurrent(): boolean {
    return !this.origin || this.origin.installed === installedIdentity(this.workspace);
  }

  requireCurrent(): void {
    if (this.isCurrent) return;
    throw new SkillfoldError('BUSY', 'the sources keep changing', { hint: 'Try again when the sync has finished.' });
  }

  /** The same roots as they are now. */
  async reopen(workspace = this.workspace): Promise<Snapshot> {
    return this.origin ? openSnapshot(workspace, this.origin.options) : this;
  }

  /** This one, or after a sync the one that has taken its place. */
  async current(): Promise<Snapshot> {
    if (!(this.successor ?? this).isCurrent) this.successor = await this.reopen();
    return this.successor ?? this;
  }

  /** Two snapshots of one revision have the same items, with the same main files. */
  get revision(): string {
    return this.scans.map(({ revision }) => revision).join();
  }

  guardOf(item: ItemPlace): Guard {
    return guardOf(item, this.workspace.guard);
  }

  names(kind: Kind): NameIndex {
    let index = this.indexes.get(kind);
    if (!index) {
      const entries = concatenate(this.scans.map((scan) => scan.entries.filter((entry) => entry.kind === kind)));
      index = new NameIndex(kind === 'skill' ? withCommandsLast(this.withCurrentIds(entries)) : entries);
      this.indexes.set(kind, index);
    }
    return index;
  }

  /** A view in which each skill with step files is a workflow too. With an address, only skills of that name count. */
  withStepSkills(address?: string): Snapshot {
    const wanted = address?.slice(address.lastIndexOf(':') + 1).normalize('NFC');
    const hasSteps = (entry: Entry): boolean =>
      entry.kind === 'skill' &&
      (wanted === undefined ||
        entry.name === wanted ||
        entry.aliases.some((alias) => alias === wanted || alias === address)) &&
      ownsFolder(entry) &&
      isStepSkill(entry.path);
    const scans = this.scans.map((scan) => {
      const workflows = scan.entries.filter(hasSteps).map((entry): Entry => ({ ...entry, kind: 'workflow' }));
      return workflows.length > 0 ? { ...scan, entries: [...scan.entries, ...workflows] } : scan;
    });
    return new Snapshot(this.workspace, this.roots, scans, this.setupDiagnostics, this.origin);
  }

  /** A view that lacks some items. A sync does not replace it. */
  without(isLeftOut: (entry: Entry) => boolean): Snapshot {
    const scans = this.scans.map((scan) => ({ ...scan, entries: scan.entries.filter((entry) => !isLeftOut(entry)) }));
    return new Snapshot(this.workspace, this.roots, scans, this.setupDiagnostics);
  }

  /** The items that are disabled, or that the lock no longer holds. */
  withheld(kind: Kind): Entry[] {
    return this.scans.flatMap(({ withheld = [] }) => withheld.filter((entry) => entry.kind === kind));
  }

  /** A view that has those too. */
  withWithheld(): Snapshot {
    const scans = this.scans.map((scan) => ({
      ...scan,
      entries: [...scan.entries, ...(scan.withheld ?? [])],
      withheld: [],
    }));
    return new Snapshot(this.workspace, this.roots, scans, this.setupDiagnostics);
  }

  /** The view in which to list or look up items of this kind. */
  viewFor(kind: Kind): Snapshot {
    if (kind === 'workflow') this.workflowView ??= this.withStepSkills();
    return (kind === 'workflow' && this.workflowView) || this;
  }

  /** The items that hold their ids, in order of precedence. */
  winners(kind: Kind): Entry[] {
    const names = this.names(kind);
    const losers = new Set(names.contested.filter((entry) => names.winnerOver(entry) !== entry));
    // A skill wins over a command under its other names too, and an id that is listed must load that item.
    for (const entry of names.entries) {
      const lookup = entry.isCommand ? names.lookUp(entry.id) : undefined;
      if (lookup && (lookup.outcome !== 'found' || !lookup.entry.isCommand)) losers.add(entry);
    }
    return losers.size === 0 ? [...names.entries] : names.entries.filter((entry) => !losers.has(entry));
  }

  /** The items of the same id below this one, less mere copies of the winner. */
  shadowedBy(entry: Entry): Entry[] {
    const rivals = this.names(entry.kind).rivalsOf(entry);
    return rivals.slice(rivals.indexOf(entry) + 1).filter((other) => !this.isCopyOfWinner(other));
  }

  /** The source's item that an ejected copy stands in for. What lies around that one still serves the copy. */
  originOf(entry: Entry): Entry | undefined {
    if (entry.plugin === null || !this.isOwnCopy(entry)) return undefined;
    return this.names(entry.kind)
      .rivalsOf(entry)
      .find(({ source }) => source !== null);
  }

  resolve(kind: Kind, address: string, ownPlugin: string | null = null, suggest?: (typed: string) => string[]): Entry {
    const names = this.names(kind);
    const lookup = names.lookUp(address, ownPlugin);
    // A plugin that asks for its own skill must not be given a stranger's of that name.
    const isFinal = lookup.outcome === 'found' && (ownPlugin === null || lookup.entry.plugin === ownPlugin);
    const withheld = isFinal ? undefined : new NameIndex(this.withheld(kind)).lookUp(address, ownPlugin);
    const [meant] =
      withheld?.outcome === 'found' ? [withheld.entry] : withheld?.outcome === 'ambiguous' ? withheld.candidates : [];
    if (meant && (lookup.outcome === 'missing' || (ownPlugin !== null && meant.plugin === ownPlugin)))
      throw new WithheldError(meant, this.workspace);
    if (lookup.outcome === 'found') return lookup.entry;

    // Manifests often name a skill by its path.
    const typed = address.slice(address.lastIndexOf('/') + 1) || address;
    if (lookup.outcome === 'missing')
      throw this.notFound(kind, address, suggest?.(typed) ?? nearNames(typed, names.knownNames()));
    const candidates = lookup.candidates.map((entry) => names.addressOf(entry)).sort();
    throw new SkillfoldError('AMBIGUOUS', `"${address}" could mean ${candidates.length} ${kind}s`, {
      hint: `Name one in full: ${listSome(candidates, 12)}.`,
      candidates,
    });
  }

  get diagnostics(): readonly Diagnostic[] {
    this.allDiagnostics ??= [
      ...this.setupDiagnostics,
      ...this.scans.flatMap(({ diagnostics }) => diagnostics),
      ...KINDS.flatMap((kind) => this.duplicates(kind)),
    ];
    return this.allDiagnostics;
  }

  private duplicates(kind: Kind): Diagnostic[] {
    const names = this.names(kind);
    return names.contested.flatMap((entry) => {
      const first = names.rivalsOf(entry).find(({ tier }) => tier === entry.tier);
      if (!first || first === entry || first.isCommand !== entry.isCommand || this.haveSameContent(first, entry))
        return [];
      // BMAD gives one workflow both a Markdown and a YAML entry file.
      if (
        kind === 'workflow' &&
        parse(first.path).dir === parse(entry.path).dir &&
        parse(first.path).name === 'workflow'
      )
        return [];
      if (entry.source !== null && this.isOwnCopy(first)) return [];
      return warningAt(entry.path, {
        code: 'duplicate-id',
        message: `a different ${kind} is also called ${entry.id}, and wins: ${first.path}`,
        hint: 'Rename or remove one of them.',
      });
    });
  }

  /** A copy that was ejected under its original's former id goes on standing in for it. */
  private withCurrentIds(entries: Entry[]): Entry[] {
    const renamed = entries.filter(({ source, plugin, formerPlugin }) => source !== null && plugin !== formerPlugin);
    if (renamed.length === 0) return entries;
    const originals = groupBy(renamed, ({ formerPlugin, name }) => idOf(formerPlugin, name));
    return entries.map((entry) => {
      const original = originals.get(entry.id)?.[0];
      return original && this.isOwnCopy(entry) ? { ...entry, id: original.id, plugin: original.plugin } : entry;
    });
  }

  /** Such a copy is what `eject` makes: it is meant to differ from the source's. */
  private isOwnCopy({ path, source }: Entry): boolean {
    return source === null && scopesOf(this.workspace).some(({ itemsFolder }) => isWithin(itemsFolder, path));
  }

  private isCopyOfWinner(entry: Entry): boolean {
    const isCopy = this.copies.get(entry) ?? this.haveSameContent(this.names(entry.kind).winnerOver(entry), entry);
    this.copies.set(entry, isCopy);
    return isCopy;
  }

  private haveSameContent(one: Entry, other: Entry): boolean {
    if (statOrUndefined(one.path)?.size !== statOrUndefined(other.path)?.size) return false;
    try {
      return readBytes(one.path, this.guardOf(one)).equals(readBytes(other.path, this.guardOf(other)));
    } catch {
      return false;
    }
  }

  private notFound(kind: Kind, address: string, candidates: readonly string[]): SkillfoldError {
    const otherKind = KINDS.find((other) => this.names(other).lookUp(address).outcome !== 'missing');
    const name = address.slice(address.lastIndexOf(':') + 1);
    const skipped = this.scans
      .flatMap(({ diagnostics }) => diagnostics)
      .find(({ severity, path = '' }) => severity === 'error' && isFileOf(name, path));
    const listing = `\`skillfold list${kind === 'skill' ? '' : ` --kind ${kind}`}\` shows what there is.`;
    const hint = skipped
      ? `${skipped.path} was skipped: ${skipped.message}. ${skipped.hint}`
      : otherKind
        ? `There is one among the ${otherKind}s.`
        : didYouMean(candidates, listing);
    return new SkillfoldError('NOT_FOUND', `no ${kind} is named "${address}"`, { hint, candidates });
  }
}

/** A skill wins over a command of the same id, in any tier. */
function withCommandsLast(entries: Entry[]): Entry[] {
  const commands = entries.filter(({ isCommand }) => isCommand);
  return commands.length === 0 ? entries : entries.filter(({ isCommand }) => !isCommand).concat(commands);
}

function isFileOf(name: string, path: string): boolean {
  const way = pathWithin(dirname(dirname(path)), path) ?? '';
  return way.startsWith(`${name}/`) || way.endsWith(`/${name}.md`);
}
