import { dirname, parse } from 'node:path';
import { hashText } from '../cache/memo.js';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { didYouMean, nearNames, unqualified } from '../errors/near-names.js';
import { fileError, SkillfoldError } from '../errors/skillfold-error.js';
import type { Guard } from '../fs/guard.js';
import { isWithin, pathWithin, statOrUndefined } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import { guardOf } from '../items/access.js';
import { ownsFolder } from '../items/files.js';
import { type Entry, type ItemPlace, idOf } from '../items/item.js';
import { KINDS, type Kind } from '../items/kinds.js';
import type { Root } from '../items/root.js';
import { isStepSkill } from '../items/step-files.js';
import { concatenate, groupBy } from '../util/collections.js';
import { listSome } from '../util/wording.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';
import { WithheldError } from './disabled.js';
import { NameIndex } from './names.js';
import type { CachedScan } from './scan-cache.js';
import { installedIdentity } from './source-roots.js';

/** For what writes the library into files. With sources missing, that would remove their skills from those files. */
export function requireInstalled(snapshot: Snapshot): Snapshot {
  const drift = snapshot.setupDiagnostics.find(({ code }) => code === 'install-outdated' || code === 'invalid-lock');
  if (!drift) return snapshot;
  throw fileError('LOCK_MISMATCH', drift.message, { path: drift.path ?? '', hint: drift.hint ?? '' });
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
    /** How to open it again, and which copies of the sources were installed then. */
    private readonly origin?: {
      readonly reopen: (workspace: Workspace) => Promise<Snapshot>;
      readonly installed: string;
    },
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
    return this.origin ? this.origin.reopen(workspace) : this;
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

  allEntries(): Entry[] {
    return KINDS.flatMap((kind) => this.names(kind).entries);
  }

  /** A view in which each skill with step files is a workflow too. With an address, only skills of that name count. */
  withStepSkills(address?: string): Snapshot {
    const wanted = address && unqualified(address).normalize('NFC');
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
    const scans = this.scans.map((scan) =>
      withEntries(
        scan,
        scan.entries.filter((entry) => !isLeftOut(entry)),
      ),
    );
    return new Snapshot(this.workspace, this.roots, scans, this.setupDiagnostics);
  }

  /** The items that are disabled, or that the lock no longer holds. */
  withheld(kind: Kind): Entry[] {
    return this.scans.flatMap(({ withheld = [] }) => withheld.filter((entry) => entry.kind === kind));
  }

  /** A view that has those too. */
  withWithheld(): Snapshot {
    const scans = this.scans.map((scan) => ({
      ...withEntries(scan, [...scan.entries, ...(scan.withheld ?? [])]),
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

  /** The source's item that an ejected copy stands in for. The copy still uses the files of that item's plugin. */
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
    const name = unqualified(address);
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

/** A scan with some entries added or removed. Its revision changes too, since catalogs are cached by that. */
export function withEntries(scan: CachedScan, entries: readonly Entry[]): CachedScan {
  if (entries.length === scan.entries.length) return scan;
  return { ...scan, entries, revision: `${scan.revision} ${hashText(entries.map(({ path }) => path).join())}` };
}
