import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { githubApi } from '../../sources/config.js';
import type { Pin } from '../../sources/lock.js';
import type { SourceSpec } from '../../sources/spec.js';
import { unpack } from '../archives/unpack.js';
import type { Request } from '../http/client.js';
import { type Fetched, refuseWebPage } from '../http/downloader.js';
import { policyFor } from '../http/policy.js';
import { Quota } from '../store/quota.js';
import type { Tree } from '../store/store.js';
import { TreeBuilder } from '../store/tree.js';
import { type Backend, type BackendOptions, storedOrFetched } from './backend.js';

const COMMIT_ID = /^[0-9a-f]{40}$/;

/** One conditional request for the commit, then its tarball. Tarballs are not byte-stable, so the files are what is pinned. */
export function githubBackend(
  { repository, ref = 'HEAD' }: SourceSpec & { type: 'github' },
  options: BackendOptions,
): Backend {
  const { environment, config, downloader, store, signal } = options;
  const base = `${githubApi(environment)}/repos/${repository}`;
  const token = (environment.variables.GITHUB_TOKEN || environment.variables.GH_TOKEN)?.trim() || undefined;
  const request = (path: string, accept: string): Request => {
    // An invalid header would be quoted, token and all, in the error.
    if (token && /[^\x21-\x7e]/.test(token)) {
      throw new SkillfoldError('ACCESS_DENIED', 'the GitHub token has a space or other stray character in it', {
        hint: 'Set GITHUB_TOKEN again.',
      });
    }
    return { url: `${base}/${path}`, headers: { accept }, token, signal, policy: policyFor(base, config.allowHttp) };
  };

  async function latest(): Promise<Pin> {
    if (COMMIT_ID.test(ref)) return { commit: ref };
    try {
      const path = `commits/${ref.split('/').map(encodeURIComponent).join('/')}`;
      return { commit: await downloader.revalidate(request(path, 'application/vnd.github.sha'), readCommit) };
    } catch (error) {
      if (!hasCode(error, 'NOT_FOUND')) throw error;
      throw new SkillfoldError('NOT_FOUND', `GitHub has no ${repository}${ref === 'HEAD' ? '' : ` at ${ref}`} (404)`, {
        hint: `Check the name. A private repository needs ${token ? 'a token that may read it, and its current name' : 'GITHUB_TOKEN'}; a folder starts with ./`,
      });
    }
  }

  const download = (commit: string | undefined): Promise<Tree> =>
    downloader.withFile(request(`tarball/${commit}`, 'application/vnd.github+json'), async (file) => {
      const builder = new TreeBuilder(store, new Quota(config.name, options.limits));
      await unpack(file, `the tarball of ${repository}`, builder);
      return builder.build('always');
    });

  return {
    latest,
    fetch: ({ commit }) => storedOrFetched(options, `${base} ${commit}`, () => options.track(download(commit))),
  };
}

function readCommit(fetched: Fetched): string {
  refuseWebPage(fetched, 'a commit id');
  // A server that ignores the Accept header gives the whole commit, as JSON.
  const commit = /^(?:\s*\{\s*"sha"\s*:\s*")?([0-9a-f]{40})(?:"|\s*$)/.exec(fetched.bytes.toString())?.[1];
  if (commit) return commit;
  throw new SkillfoldError('INVALID_SOURCE', `${fetched.url} did not answer with a commit id`, {
    hint: 'Check GITHUB_API_URL.',
  });
}
