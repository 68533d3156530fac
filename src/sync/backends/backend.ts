import type { Diagnostic } from '../../errors/diagnostics.js';
import type { Limits } from '../../errors/limits.js';
import type { SourceConfig } from '../../sources/config.js';
import type { LockedSource, Pin } from '../../sources/lock.js';
import type { Scope } from '../../workspace/scopes.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Traffic } from '../http/client.js';
import type { Downloader } from '../http/downloader.js';
import type { Store, Tree } from '../store/store.js';

/** All that sync knows of a kind of source. */
export interface Backend {
  /** What upstream has now, at the least cost. `ref` stands in for the source's own, and is never a range. */
  latest(ref?: string): Promise<Pin>;
  /** Its tags, or a site's releases. */
  releases(): Promise<Release[]>;
  /** Who has signed that version, with good signatures. `ref` is what it was asked for by. */
  signatures(pin: Pin, ref: string | undefined): Promise<Signature[]>;
  /** When that version was made, by its source's own word. */
  dateOf(pin: Pin): Promise<number | undefined>;
  /** After `latest`: the skills that a site has, and that were not chosen. */
  readonly unchosen?: readonly string[];
  /** The files of exactly that version, with their content in the store. Fetches only what the store lacks. */
  fetch(pin: Pin): Promise<Tree>;
}

export type Signature = Required<Pick<Pin, 'signer'>> & Pick<Pin, 'signedAt'>;

export interface Release {
  readonly name: string;
  readonly commit?: string;
}

export interface KeyList {
  readonly keys: readonly string[];
  /** The rule that asks for them, and where it is written. */
  readonly rule: string;
}

export interface BackendOptions {
  readonly config: SourceConfig;
  /** The lock's entry, where it was made from the same address. */
  readonly locked: LockedSource | undefined;
  /** A signature must be by a key that is in each of these. */
  readonly keyLists: readonly KeyList[];
  readonly scope: Scope;
  readonly workspace: Workspace;
  readonly limits: Limits;
  readonly store: Store;
  readonly downloader: Downloader;
  readonly traffic: Traffic;
  /** Aborted when the source has failed, to stop its other downloads. */
  readonly signal: AbortSignal;
  /** Ignore ETags, and where the index was last found. */
  readonly refresh: boolean;
  readonly warn: (diagnostic: Diagnostic) => void;
  /** Counts a download in the progress. */
  readonly track: <Result>(download: Promise<Result>) => Promise<Result>;
}

/** Raised when a tree gains information, so that older ones are made again. */
const TREE_VERSION = 3;

/** A stored tree is good only while all its content verifies, and the limits are those it was read under. */
export async function storedOrFetched(
  { store, limits }: BackendOptions,
  identity: string,
  fetch: () => Promise<Tree>,
): Promise<Tree> {
  await store.hold();
  const key = `${TREE_VERSION} ${identity} ${limits.fileBytes}`;
  const stored = store.getTree(key);
  if (stored && [...stored.files.values()].every(({ sha256 }) => store.has(sha256))) return stored;
  const tree = await fetch();
  store.putTree(key, tree);
  return tree;
}
