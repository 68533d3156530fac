import { join } from 'node:path';
import { limitExceeded } from '../../errors/limits.js';
import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { removeEntry } from '../../fs/entries.js';
import { Guard } from '../../fs/guard.js';
import { decodePath, namesIn, realPathOrUndefined, statOrUndefined } from '../../fs/paths.js';
import { signerOfGitObject } from '../../signatures/verify.js';
import type { Pin } from '../../sources/lock.js';
import type { SourceSpec } from '../../sources/spec.js';
import { sum } from '../../util/collections.js';
import { redactUrls } from '../../util/urls.js';
import { usersFolderTest } from '../../workspace/scopes.js';
import { slownessFailure } from '../http/failures.js';
import { checkTransport, transportRulesFor } from '../http/transport.js';
import { Quota } from '../store/quota.js';
import type { Tree } from '../store/store.js';
import { TreeBuilder } from '../store/tree.js';
import type { Release, Signature } from './backend.js';
import { type Backend, type BackendOptions, storedOrFetched } from './backend.js';
import { askGit, ShallowFetchRefused } from './remote-git.js';

const COMMIT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;
const SHORT_COMMIT_ID = /^[0-9a-f]{7,}$/;
/** Gives every file as committed, whatever the repository's attributes and the user's settings say. */
const EXACT_BYTES = '* -text -eol -filter -ident -working-tree-encoding -export-subst -export-ignore\n';

const PACKS = 'objects/pack';
const WATCH_MS = 50;
/** `unpackLimit` keeps all that arrives in one pack, whose size can be watched. */
const FETCH = '-c gc.auto=0 -c fetch.unpackLimit=1 fetch --progress --no-tags --no-recurse-submodules'.split(' ');
const ARCHIVE = '-c core.autocrlf=false -c tar.umask=022 archive --format=tar --prefix=tree/'.split(' ');

/** Any git remote. Nothing is checked out, so no hook or filter runs. */
export function gitBackend(
  { url, ref: ownRef = 'HEAD' }: SourceSpec & { type: 'git' },
  options: BackendOptions,
): Backend {
  const { config, store, traffic, locked } = options;
  if (/^(?:http|git):\/\//i.test(url)) checkTransport(new URL(url), transportRulesFor(url, config.allowHttp));
  const local = url.startsWith('file:')
    ? realPathOrUndefined(decodePath(new URL(url).pathname).replace(/^\/(?=[a-z]:)/i, ''))
    : undefined;
  if (local !== undefined && options.scope.tier === 'project' && usersFolderTest(options.workspace)(local)) {
    throw new SkillfoldError('FORBIDDEN_PATH', `${url} holds your own skills, which a project may not copy`, {
      hint: 'They are in the user tier already. To share them, name their remote repository.',
    });
  }
  const git = (...args: string[]): Promise<string> => askGit(args, url, options);

  /** git has no limits of its own on what it receives, so the folder that it fills is watched. */
  async function receive(args: readonly string[], folder?: string): Promise<string> {
    const { limits } = options;
    const [stop, startedAt] = [new AbortController(), Date.now()];
    const watch = setInterval(() => {
      const packs = folder === undefined ? [] : namesIn(join(folder, PACKS)).map((name) => join(folder, PACKS, name));
      const bytes = sum(packs.map((pack) => statOrUndefined(pack)?.size ?? 0));
      const failure =
        bytes > limits.sourceBytes
          ? limitExceeded(redactUrls(url), 'the download', 'sourceBytes', limits)
          : slownessFailure(url, startedAt, bytes, limits);
      if (failure) stop.abort(failure);
    }, WATCH_MS);
    try {
      traffic.requests++;
      return await askGit(args, url, { ...options, signal: AbortSignal.any([options.signal, stop.signal]) });
    } finally {
      clearInterval(watch);
    }
  }

  async function releases(): Promise<Release[]> {
    const listing = await receive(['ls-remote', '--tags', '--', url]);
    // An annotated tag's commit follows the tag itself, and so replaces it.
    const tags = new Map(
      [...listing.matchAll(/^([0-9a-f]+)\trefs\/tags\/(.+?)(?:\^\{\})?$/gm)].map(([, commit, name = '']) => [
        name,
        commit,
      ]),
    );
    return [...tags].map(([name, commit]) => ({ name, commit }));
  }

  async function latest(ref = ownRef): Promise<Pin> {
    if (COMMIT_ID.test(ref)) return { commit: ref };
    const lines = (await receive(['ls-remote', '--', url, ref, `${ref}^{}`])).split('\n');
    const commits = new Map(lines.map((line) => line.split('\t').reverse() as [string, string]));
    const names = [`${ref}^{}`, ref, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, `refs/heads/${ref}`];
    const commit = names.map((name) => commits.get(name)).find((id) => id !== undefined && COMMIT_ID.test(id));
    if (commit) return { commit };
    if (!SHORT_COMMIT_ID.test(ref)) {
      throw new SkillfoldError(
        'NOT_FOUND',
        `${url} has no ${ref === 'HEAD' ? 'default branch' : `branch or tag ${ref}`}`,
        {
          hint: 'Name one that exists after the #.',
        },
      );
    }
    return {
      commit: locked?.commit?.startsWith(ref) ? locked.commit : await withRepository(ref, async (_, found) => found),
    };
  }

  /** Fetches the one commit where the server allows that, and else all branches and tags. */
  async function withRepository<Result>(
    wanted: string,
    use: (folder: string, commit: string) => Promise<Result>,
  ): Promise<Result> {
    await store.hold();
    const folder = store.scratchPath();
    const fetch = (...args: string[]): Promise<string> => receive(['--git-dir', folder, ...FETCH, ...args], folder);
    try {
      await git(
        'init',
        '--quiet',
        '--bare',
        '--template=',
        `--object-format=${wanted.length === 64 ? 'sha256' : 'sha1'}`,
        folder,
      );
      await fetch('--depth=1', '--', url, wanted).catch((error) => {
        if (!(error instanceof ShallowFetchRefused || hasCode(error, 'NOT_FOUND'))) throw error;
        return fetch('--', url, '+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*');
      });
      return await use(folder, (await git('--git-dir', folder, 'rev-parse', '--verify', `${wanted}^{commit}`)).trim());
    } finally {
      removeEntry(folder, Guard.trusting());
    }
  }

  async function readCommit(folder: string, commit: string): Promise<Tree> {
    writeAtomically(join(folder, 'info', 'attributes'), EXACT_BYTES, Guard.trusting(), { durable: false });
    const builder = new TreeBuilder(store, new Quota(config.name, options.limits));
    const reader = new (await import('../archives/tar.js')).TarReader(builder);
    await askGit(['--git-dir', folder, ...ARCHIVE, commit], url, options, (chunk) => {
      // git does not say how much it transferred, so this is the size of the files.
      traffic.bytes += chunk.length;
      reader.write(chunk);
    });
    await reader.end();
    return builder.build('always');
  }

  /** A tag's signature counts only for that very tag and commit. */
  function signatures({ commit = '', version }: Pin, ref: string | undefined): Promise<Signature[]> {
    return withRepository(commit, async (folder) => {
      const read = async (type: string, name: string): Promise<Buffer> => {
        const chunks: Buffer[] = [];
        await askGit(['--git-dir', folder, 'cat-file', type, name], url, options, (chunk) => chunks.push(chunk));
        return Buffer.concat(chunks);
      };
      const name = (version ?? ref)?.replace(/^refs\/tags\//, '');
      const readTag = (): Promise<Buffer> =>
        receive(['--git-dir', folder, ...FETCH, '--', url, `+refs/tags/${name}:refs/tags/${name}`], folder).then(() =>
          read('tag', `refs/tags/${name}`),
        );
      const tag = name === undefined || COMMIT_ID.test(name) ? undefined : await readTag().catch(() => undefined);
      const isOfCommit = tag?.toString().startsWith(`object ${commit}\ntype commit\ntag ${name}\n`);
      const objects = [...(tag && isOfCommit ? [tag] : []), await read('commit', commit)];
      return objects.flatMap((object) => signerOfGitObject(object) ?? []).map((signer) => ({ signer }));
    });
  }

  const fetch = ({ commit = '' }: Pin): Promise<Tree> =>
    storedOrFetched(options, `git ${commit}`, () => options.track(withRepository(commit, readCommit)));
  return { latest, releases, fetch, signatures, dateOf: async (pin) => (await fetch(pin)).date };
}
