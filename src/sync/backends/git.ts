import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { statOrUndefined } from '../../fs/paths.js';
import type { Pin } from '../../sources/lock.js';
import type { SourceSpec } from '../../sources/spec.js';
import { unpack } from '../archives/unpack.js';
import { checkTransport, policyFor } from '../http/policy.js';
import type { Tree } from '../store/store.js';
import { Quota, TreeBuilder } from '../store/tree.js';
import { type Backend, type BackendOptions, storedOrFetched } from './backend.js';
import { askGit, ShallowFetchRefused } from './remote-git.js';

const COMMIT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;
const SHORT_COMMIT_ID = /^[0-9a-f]{7,}$/;
/** Gives every file as committed, whatever the repository's attributes and the user's settings say. */
const EXACT_BYTES = '* -text -eol -filter -ident -working-tree-encoding -export-subst -export-ignore\n';

/** Any git remote. Nothing is checked out, so no hook or filter runs. */
export function gitBackend({ url, ref = 'HEAD' }: SourceSpec & { type: 'git' }, options: BackendOptions): Backend {
  const { config, store, traffic, locked } = options;
  if (/^(?:http|git):\/\//i.test(url)) checkTransport(new URL(url), policyFor(url, config.allowHttp));
  const git = (...args: string[]): Promise<string> => askGit(args, url, options);

  async function latest(): Promise<Pin> {
    if (COMMIT_ID.test(ref)) return { commit: ref };
    traffic.requests++;
    const lines = (await git('ls-remote', '--', url, ref, `${ref}^{}`)).split('\n');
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
    const folder = store.scratchPath();
    const fetch = (...args: string[]): Promise<string> => {
      traffic.requests++;
      return git(
        '--git-dir',
        folder,
        '-c',
        'gc.auto=0',
        'fetch',
        '--progress',
        '--no-tags',
        '--no-recurse-submodules',
        ...args,
      );
    };
    try {
      await git(
        'init',
        '--quiet',
        '--bare',
        '--template=',
        ...(wanted.length === 64 ? ['--object-format=sha256'] : []),
        folder,
      );
      await fetch('--depth=1', '--', url, wanted).catch((error) => {
        if (!(error instanceof ShallowFetchRefused || hasCode(error, 'NOT_FOUND'))) throw error;
        return fetch('--', url, '+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*');
      });
      return await use(folder, (await git('--git-dir', folder, 'rev-parse', '--verify', `${wanted}^{commit}`)).trim());
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  async function readCommit(folder: string, commit: string): Promise<Tree> {
    const archive = join(folder, 'commit.tar');
    writeAtomically(join(folder, 'info', 'attributes'), EXACT_BYTES, { durable: false });
    await git(
      '--git-dir',
      folder,
      '-c',
      'core.autocrlf=false',
      '-c',
      'tar.umask=022',
      'archive',
      '--prefix=tree/',
      '--output',
      archive,
      commit,
    );
    // git does not say how much it transferred, so this is the size of the files.
    traffic.bytes += statOrUndefined(archive)?.size ?? 0;
    const builder = new TreeBuilder(store, new Quota(config.name, options.limits));
    await unpack(archive, url, builder);
    return builder.build('always');
  }

  return {
    latest,
    fetch: ({ commit = '' }) =>
      storedOrFetched(options, `git ${commit}`, () => options.track(withRepository(commit, readCommit))),
  };
}
