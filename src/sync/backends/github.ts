import * as z from 'zod';
import type { ErrorCode } from '../../errors/skillfold-error.js';
import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { githubOf } from '../../sources/github-hosts.js';
import type { Pin } from '../../sources/lock.js';
import type { SourceSpec } from '../../sources/spec.js';
import { PUBLIC_GITHUB, spellSource } from '../../sources/spec.js';
import { parseJson, validate } from '../../text/data-file.js';
import { once } from '../../util/collections.js';
import type { Environment } from '../../workspace/environment.js';
import { unpack } from '../archives/unpack.js';
import type { Request } from '../http/client.js';
import type { Credential } from '../http/credentials.js';
import { credentialFor, credentialOf } from '../http/credentials.js';
import type { Fetched } from '../http/downloader.js';
import { refuseWebPage } from '../http/downloader.js';
import { HttpFailure } from '../http/failures.js';
import { transportRulesFor } from '../http/transport.js';
import { Quota } from '../store/quota.js';
import type { Tree } from '../store/store.js';
import { TreeBuilder } from '../store/tree.js';
import type { Backend, BackendOptions, Release } from './backend.js';
import { storedOrFetched } from './backend.js';
import { gitBackend } from './git.js';

const COMMIT_ID = /^[0-9a-f]{40}$/;
const TAGS_PER_PAGE = 100;
const MAX_TAG_PAGES = 50;
const JSON_TYPE = 'application/vnd.github+json';
const tagsSchema = z.array(z.object({ name: z.string(), commit: z.object({ sha: z.string().regex(COMMIT_ID) }) }));

type GithubSpec = SourceSpec & { type: 'github' };

/** One conditional request for the commit, then its tarball. Tarballs are not byte-stable, so the files are what is pinned. */
export function githubBackend(spec: GithubSpec, options: BackendOptions): Backend {
  // A tarball cannot be checked against a signed commit.
  if (options.keyLists.length > 0) return gitBackend(asGit(spec, options.workspace), options);
  const { repository } = spec;
  const { config, downloader, store } = options;
  const api = new RepositoryApi(spec, options);
  const commitOf = (ref: string): Promise<string> =>
    api.ask(`commits/${ref.split('/').map(encodeURIComponent).join('/')}`, 'application/vnd.github.sha', (request) =>
      downloader.revalidate(request, readCommit),
    );
  const notFound = (code: ErrorCode, what: string): SkillfoldError =>
    new SkillfoldError(code, `GitHub has no ${what} (404)`, {
      hint: `Check the name. A private repository needs ${api.neededToken}; a folder starts with ./`,
    });

  async function latest(ref = spec.ref ?? 'HEAD'): Promise<Pin> {
    if (COMMIT_ID.test(ref)) return { commit: ref };
    try {
      return { commit: await commitOf(ref) };
    } catch (error) {
      throw hasCode(error, 'NOT_FOUND')
        ? notFound('NOT_FOUND', ref === 'HEAD' ? repository : `${repository} at ${ref}`)
        : error;
    }
  }

  async function releases(): Promise<Release[]> {
    const found: Release[] = [];
    for (let page = 1; page <= MAX_TAG_PAGES && found.length === (page - 1) * TAGS_PER_PAGE; page++) {
      const tags = await api
        .ask(`tags?per_page=${TAGS_PER_PAGE}&page=${page}`, JSON_TYPE, (request) =>
          downloader.revalidate(request, readTags),
        )
        .catch((error) => {
          throw hasCode(error, 'NOT_FOUND') ? notFound('NOT_FOUND', repository) : error;
        });
      found.push(...tags.map(({ name, commit }) => ({ name, commit: commit.sha })));
    }
    return found;
  }

  async function download(commit: string | undefined): Promise<Tree> {
    try {
      return await api.ask(`tarball/${commit}`, JSON_TYPE, (request) =>
        downloader.withFile(request, async (file) => {
          const builder = new TreeBuilder(store, new Quota(config.name, options.limits));
          await unpack(file, `the tarball of ${repository}`, builder);
          return builder.build('always');
        }),
      );
    } catch (error) {
      // A repository that one may not see answers as one whose commit is gone.
      const isUnseen =
        hasCode(error, 'NOT_FOUND') &&
        (await commitOf('HEAD').then(
          () => false,
          (other) => hasCode(other, 'NOT_FOUND'),
        ));
      throw isUnseen ? notFound('ACCESS_DENIED', `${repository} that you may read`) : error;
    }
  }

  const fetch = ({ commit }: Pin): Promise<Tree> =>
    storedOrFetched(options, `${api.base} ${commit}`, () => options.track(download(commit)));
  return { latest, releases, fetch, signatures: async () => [], dateOf: async (pin) => (await fetch(pin)).date };
}

/** The same repository through git, which gives every file as it was committed. */
export function asGitSource(spec: GithubSpec, environment: Environment): string {
  return `git+${spellSource(asGit(spec, environment))}`;
}

function asGit({ host, repository, path, ref }: GithubSpec, environment: Environment): SourceSpec & { type: 'git' } {
  return { type: 'git', url: `https://${githubOf(host, environment).host}/${repository}.git`, path, ref };
}

/** One repository's part of the API, and the tokens that may be sent to it. */
class RepositoryApi {
  readonly base: string;
  private readonly server: ReturnType<typeof githubOf>;
  private readonly credentials = once(() => this.findCredentials());

  constructor(
    { host, repository }: GithubSpec,
    private readonly options: BackendOptions,
  ) {
    this.server = githubOf(host, options.workspace);
    this.base = `${this.server.api}/repos/${repository}`;
  }

  get neededToken(): string {
    const { isOwn, api } = this.server;
    if (this.credentials().length > 0) return 'a token that may read it';
    return isOwn
      ? 'GITHUB_TOKEN'
      : `a token under credentials: {"${new URL(api).origin}": {tokenEnv: NAME}} in ~/.skills/registry.yaml, or GITHUB_TOKEN with GITHUB_API_URL=${api}`;
  }

  /** A token that has expired must not cost a public repository, so the next is tried, and then none. */
  async ask<Result>(path: string, accept: string, send: (request: Request) => Promise<Result>): Promise<Result> {
    const { config, signal, warn } = this.options;
    const [credential] = this.credentials();
    try {
      return await send({
        url: `${this.base}/${path}`,
        headers: { accept },
        credential,
        signal,
        isGithub: true,
        policy: transportRulesFor(this.base, config.allowHttp),
        loginHint: () =>
          credential
            ? `Check the token in ${credential.place}, and that it may read this repository.`
            : `It needs ${this.neededToken}.`,
      });
    } catch (error) {
      if (!credential || !(error instanceof HttpFailure) || error.status !== 401) throw error;
      this.credentials().shift();
      const result = await this.ask(path, accept, send).catch(() => Promise.reject(error));
      warn({
        severity: 'warning',
        code: 'token-refused',
        message: `${config.name}: GitHub refused the token in ${credential.place}, so it was not used`,
        hint: 'Renew or unset it.',
      });
      return result;
    }
  }

  private findCredentials(): Credential[] {
    const { workspace } = this.options;
    const { variables } = workspace;
    const { api, host, isOwn } = this.server;
    const { origin } = new URL(api);
    // In the order in which `gh` takes them.
    const names = [
      ...(host !== PUBLIC_GITHUB && (isOwn || variables.GH_HOST === host) ? ['GH_ENTERPRISE_TOKEN'] : []),
      ...(isOwn ? ['GH_TOKEN', 'GITHUB_TOKEN'] : []),
    ];
    const tokens = names
      .filter((name) => variables[name]?.trim())
      .map((name) => credentialOf(origin, name, variables[name] ?? ''));
    return [...tokens, credentialFor(api, workspace) ?? []].flat();
  }
}

function readTags(fetched: Fetched): z.output<typeof tagsSchema> {
  refuseWebPage(fetched, 'a list of tags');
  return validate(tagsSchema, parseJson(fetched.bytes.toString(), fetched.url), {
    path: fetched.url,
    code: 'INVALID_SOURCE',
  });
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
