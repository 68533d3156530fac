import { SkillfoldError } from '../../errors/skillfold-error.js';
import { pathsUnder } from '../../fs/posix-paths.js';
import { isMarkdown, isSkillFile } from '../../items/kinds.js';
import type { Artifact, Pin } from '../../sources/lock.js';
import { once } from '../../util/collections.js';
import { sha256 } from '../../util/sha256.js';
import { redactUrls } from '../../util/urls.js';
import { unpack } from '../archives/unpack.js';
import type { Request } from '../http/client.js';
import { credentialFor, loginHint } from '../http/credentials.js';
import { refuseWebPage } from '../http/downloader.js';
import { transportRulesFor } from '../http/transport.js';
import { Quota } from '../store/quota.js';
import type { Refusal, Tree, TreeFile } from '../store/store.js';
import { TreeBuilder } from '../store/tree.js';
import { type BackendOptions, storedOrFetched } from './backend.js';

/** The downloads of a source that is pinned by URLs and digests. */
export class ArtifactDownloads {
  private readonly lockedPaths: readonly string[];
  private readonly lockedDigests: ReadonlyMap<string, string>;
  private readonly inFlight = new Map<string, Promise<Tree>>();
  private readonly quota: Quota;
  private readonly credential = once(() => credentialFor(this.origin, this.options.workspace));

  constructor(
    private readonly origin: string,
    private readonly options: BackendOptions,
  ) {
    this.lockedPaths = [...(options.locked?.files.keys() ?? [])].sort();
    this.lockedDigests = new Map(options.locked?.artifacts?.map(({ path, sha256 }) => [path, sha256]));
    this.quota = new Quota(options.config.name, options.limits);
  }

  request(url: string): Request {
    const { config, signal, workspace } = this.options;
    const credential = this.credential();
    return {
      url,
      policy: transportRulesFor(this.origin, config.allowHttp),
      signal,
      credential,
      loginHint: (refused) =>
        refused.origin === new URL(this.origin).origin ? loginHint(refused, credential, workspace) : undefined,
    };
  }

  /** Pins a file that no index gives a digest for, by asking for it. */
  pinFile(url: string, path: string): Promise<Artifact> {
    const pinned = this.options.downloader.revalidate(this.request(url), (fetched): Artifact => {
      if (isMarkdown(path)) refuseWebPage(fetched, 'Markdown');
      this.quota.spend(path, fetched.bytes.length);
      return { path, type: 'file', url, sha256: sha256(fetched.bytes) };
    });
    return this.options.track(pinned);
  }

  async fetch({ artifacts = [] }: Pin): Promise<Tree> {
    await this.options.store.hold();
    const files = new Map<string, TreeFile>();
    const refused = new Map<string, Refusal>();
    // One download may be listed under many names, and then counts for each.
    const placement = new Quota(this.options.config.name, this.options.limits);
    await Promise.all(
      artifacts.map(async (artifact) => {
        const key = artifact.type + artifact.sha256;
        const pending =
          this.inFlight.get(key) ?? (artifact.type === 'file' ? this.fetchFile(artifact) : this.fetchArchive(artifact));
        this.inFlight.set(key, pending);
        const tree = await pending;
        const isSkill = artifact.type === 'archive' && artifact.path.startsWith('skills/');
        if (isSkill && ![...tree.files.keys(), ...tree.refused.keys()].some(isSkillFile)) {
          throw new SkillfoldError('INVALID_SOURCE', `the archive of ${artifact.path} has no SKILL.md at its root`, {
            hint: 'Tell the owner of the site.',
          });
        }
        const placed = (path: string): string => (path === '' ? artifact.path : `${artifact.path}/${path}`);
        for (const path of [...tree.files.keys(), ...tree.refused.keys()])
          placement.spend(placed(path), tree.files.get(path)?.size ?? 0);
        for (const [path, file] of tree.files) files.set(placed(path), { ...file, realPath: undefined });
        for (const [path, refusal] of tree.refused) refused.set(placed(path), refusal);
      }),
    );
    return { files, refused };
  }

  private async fetchFile(artifact: Artifact): Promise<Tree> {
    const { store, downloader, track } = this.options;
    let bytes = store.get(artifact.sha256);
    if (!bytes) {
      bytes = await track(downloader.bytes(this.request(artifact.url)));
      if (sha256(bytes) !== artifact.sha256) refuseWebPage({ bytes, url: artifact.url }, 'the file');
      checkDigest(artifact, sha256(bytes));
      this.quota.spend(artifact.path, bytes.length);
      store.put(bytes);
    }
    return {
      files: new Map([['', { sha256: artifact.sha256, executable: false, size: bytes.length }]]),
      refused: new Map(),
    };
  }

  private async fetchArchive(artifact: Artifact): Promise<Tree> {
    const { store, downloader, track } = this.options;
    const download = (): Promise<Tree> =>
      downloader.withFile(
        this.request(artifact.url),
        async (file, digest) => {
          checkDigest(artifact, digest);
          const builder = new TreeBuilder(store, this.quota);
          await unpack(file, redactUrls(artifact.url), builder);
          return builder.build('if-skill');
        },
        artifact.sha256,
      );
    return (
      this.asLocked(artifact) ?? storedOrFetched(this.options, `archive ${artifact.sha256}`, () => track(download()))
    );
  }

  /** The lock says what an unchanged archive holds, even where the cache was emptied. */
  private asLocked({ path: folder, sha256: digest }: Artifact): Tree | undefined {
    const { locked, store, refresh } = this.options;
    if (refresh || this.lockedDigests.get(folder) !== digest) return undefined;
    const files = new Map<string, TreeFile>();
    for (const path of pathsUnder(this.lockedPaths, `${folder}/`)) {
      const record = locked?.files.get(path);
      const size = record && store.get(record.sha256)?.length;
      if (!record || size === undefined) return undefined;
      files.set(path.slice(folder.length + 1), { ...record, size });
    }
    return files.size > 0 ? { files, refused: new Map() } : undefined;
  }
}

function checkDigest({ url, sha256: expected }: Artifact, actual: string): void {
  if (actual === expected) return;
  throw new SkillfoldError(
    'INTEGRITY',
    `${redactUrls(url)} has the SHA-256 digest ${actual}, not the expected ${expected}`,
    {
      hint: 'It was not used. If the site is being updated, try again; otherwise tell its owner.',
    },
  );
}
