import { SkillfoldError } from '../errors/skillfold-error.js';
import { decodePath } from '../fs/paths.js';
import { pathProblem } from '../fs/portable-path.js';
import { redactUrls } from '../util/urls.js';

/** `path` is a folder within the repository, or empty. `ref` may be a range. With no `host`, the environment says which. */
export type SourceSpec =
  | { readonly type: 'folder'; readonly path: string }
  | { readonly type: 'file'; readonly url: string }
  | { readonly type: 'site'; readonly url: string; readonly ref?: string }
  | {
      readonly type: 'github';
      readonly host?: string;
      readonly repository: string;
      readonly path: string;
      readonly ref?: string;
    }
  | { readonly type: 'git'; readonly url: string; readonly path: string; readonly ref?: string };

export interface ParseOptions {
  /** Decides whether `a/b` is a folder or a GitHub repository. */
  readonly isFolder: (path: string) => boolean;
  /** A GitHub Enterprise host, whose browser URLs are read like github.com's. */
  readonly githubHost?: string;
}

const REPOSITORY = /^([A-Za-z0-9][\w-]*)\/(?!\.\.?(?:\/|$))([\w.-]+?)(?:\.git)?(?:\/(.*))?$/s;
const SSH_REMOTE = /^(?:\w[\w.-]*@\w[\w.-]*|\w[\w-]*\.[\w.-]+):(?!\/\/|-|:|\d+(?:\/|$))[^\s#]+$/;
/** A name from ~/.ssh/config has no dot, so its path must show that it is a repository. */
const SSH_ALIAS = /^\w[\w-]+:(?!\/\/|-|:)[^\s#:]+\.git$/;
/** An owner's name has neither a dot nor a colon. */
const GITHUB_HOST = /^((?:[\w-]+\.)+[\w-]+(?::\d+)?|[\w-]+:\d+)\/(.*)$/s;
const URL_SCHEME = /^(git\+)?([a-z][a-z0-9+.-]*):\/\//i;
const GIT_SCHEMES: ReadonlySet<string> = new Set(['https', 'http', 'ssh', 'git', 'file']);
const GIT_HOSTS: ReadonlySet<string> = new Set(['gitlab.com', 'bitbucket.org', 'codeberg.org']);
const GITLAB_PAGE = /^(.+?)\/-\/(?:tree|blob)\/([^/]+)(?:\/(.*))?$/s;
const GITEA_PAGE = /^([^/]+\/[^/]+)\/src\/(?:branch|tag|commit)\/([^/]+)(?:\/(.*))?$/s;
const BITBUCKET_PAGE = /^([^/]+\/[^/]+)\/src\/([^/]+)(?:\/(.*))?$/s;
/** What git refuses in the name of a ref, and what could pass for an option or a refspec. */
const BAD_REF = /^[-+./]|[\s~^:?*[\\]|\.\.|@\{/;
export const PUBLIC_GITHUB = 'github.com';
const FORMS =
  'A source is an https URL, github:owner/repo[/path][#ref], a git URL[#ref[:path]], or a folder such as ./skills.';

/** Reads a source as people write or paste it. Nothing that it accepts can pass for an option to git. */
export function parseSource(written: string, options: ParseOptions): SourceSpec {
  const text = written.trim();
  if (text === '' || text.startsWith('-') || /[\x00-\x1f\x7f]/.test(text)) throw invalid(text, 'is not a source');
  if (/^(?:[.~]{1,2}(?:[/\\]|$)|[/\\]|[a-z]:[/\\])/i.test(text)) return { type: 'folder', path: text };

  const hash = text.indexOf('#');
  const [place, fragment] = hash < 0 ? [text, ''] : [text.slice(0, hash), text.slice(hash + 1)];
  if (place.startsWith('github:')) {
    const [, host, rest = place.slice('github:'.length)] = GITHUB_HOST.exec(place.slice('github:'.length)) ?? [];
    return github(text, rest, fragment, host?.toLowerCase());
  }
  if (SSH_REMOTE.test(place) || SSH_ALIAS.test(place)) return git(text, place, fragment);
  if (URL_SCHEME.test(place)) return fromUrl(text, place, fragment, options);
  if (options.isFolder(text)) return { type: 'folder', path: text };
  if (/^[\w-]+(?:\.[\w-]+)+\//.test(place)) return fromUrl(text, `https://${place}`, fragment, options);
  if (REPOSITORY.test(place)) return github(text, place, fragment);
  if (text.includes(':')) throw invalid(text, 'is not a source');
  return { type: 'folder', path: text };
}

/** Whether a ref can only be a range of versions. One such as `1.x` may also be a branch. */
export function isRange(ref = ''): boolean {
  return /^(?:[\w./@-]+@)?(?:[~^<>=*][\w .*^~<>=|+-]*|v?\d[\w.+-]*[ *|][\w .*^~<>=|+-]*)$/.test(ref);
}

/** The shortest address of a remote source. */
export function spellSource(spec: Exclude<SourceSpec, { type: 'folder' }>): string {
  if (spec.type === 'file') return spec.url;
  const ref = spec.ref === undefined ? '' : `#${spec.ref}`;
  if (spec.type === 'site') return spec.url + ref;
  if (spec.type === 'github')
    return `github:${[spec.host, spec.repository, spec.path].filter(Boolean).join('/')}${ref}`;
  const prefix = /^(?:https?|file):/i.test(spec.url) && !spec.url.endsWith('.git') ? 'git+' : '';
  return prefix + spec.url + (spec.path === '' ? ref : `#${spec.ref ?? ''}:${spec.path}`);
}

/** Whether an address has a range, a site's release or a GitHub host, none of which the first release knew. */
export function isNewSpelling(from: string): boolean {
  const [place = '', fragment = ''] = from.split('#');
  const isRelease = /^https?:/.test(place) && !/\.git$|github\.com/.test(place) && /^v?\d/.test(fragment);
  return (
    isRelease ||
    isRange(fragment.split(':')[0]) ||
    (place.startsWith('github:') && GITHUB_HOST.test(place.slice('github:'.length)))
  );
}

function fromUrl(text: string, place: string, fragment: string, options: ParseOptions): SourceSpec {
  const [, gitPrefix = '', scheme = ''] = URL_SCHEME.exec(place) ?? [];
  const address = place.slice(gitPrefix.length);
  if (!GIT_SCHEMES.has(scheme.toLowerCase()) || !URL.canParse(address))
    throw invalid(text, 'is not a URL that can be used');
  const url = new URL(address);
  const isWeb = url.protocol.startsWith('http');
  const hasSecretQuery = [...url.searchParams.keys()].some((key) =>
    /token|secret|passw|sig|auth|key|credential/i.test(key),
  );
  if (
    hasSecretQuery ||
    url.password !== '' ||
    (isWeb && url.username !== '' && !/(?:^|\.)(?:azure\.com|bitbucket\.org)$/.test(url.hostname))
  ) {
    throw invalid(
      text,
      'has credentials in it, which would be committed',
      "Remove them. Use ~/.netrc, GITHUB_TOKEN, or git's own credential helper.",
    );
  }
  if (/^(?:-|%2d)/i.test(url.hostname) || /^(?:-|%2d)/i.test(url.username))
    throw invalid(text, 'is not a URL that can be used');
  const path = decodePath(url.pathname).replace(/^\/|\/$/g, '');
  if (gitPrefix === '' && url.protocol === 'file:' && !path.endsWith('.git')) {
    return { type: 'folder', path: /^[a-z]:/i.test(path) ? path : `/${path}` };
  }
  if (gitPrefix !== '' || !isWeb) return git(text, address, fragment);

  const host = url.host.replace(/^www\.(?=github\.com$)/, '');
  // After a query, as in `?tab=readme-ov-file#install`, the fragment is a heading.
  if (host === PUBLIC_GITHUB || host === options.githubHost || host.endsWith('.ghe.com'))
    return fromGithubPage(text, host, path, url.search ? '' : fragment);
  const pages = [GITLAB_PAGE, GITEA_PAGE, ...(host === 'bitbucket.org' ? [BITBUCKET_PAGE] : [])];
  const [, project, ref, folder = ''] = pages.map((page) => page.exec(path)).find(Boolean) ?? [];
  if (project) return git(text, `${url.origin}/${project}.git`, `${ref}:${folderOfPage(folder)}`);
  if (/(?:^|\/)_git\//.test(path)) return fromAzurePage(text, url, fragment);
  if (/\.md$/i.test(path)) return { type: 'file', url: url.href };
  if (path.endsWith('.git') || GIT_HOSTS.has(url.host)) return git(text, address, fragment);
  return {
    type: 'site',
    url: url.href,
    ...((isRange(fragment) || /^v?\d[\w.+-]*$/.test(fragment)) && { ref: fragment }),
  };
}

function fromGithubPage(text: string, host: string, path: string, fragment: string): SourceSpec {
  const [owner, repository, view, ref = '', ...rest] = path.split('/');
  const isPage = view === 'tree' || view === 'blob' || view === 'raw';
  if (view !== undefined && !isPage) throw invalid(text, 'is not the page of a repository, or of a folder in one');
  const place = `${owner}/${repository ?? ''}/${view === 'tree' ? rest.join('/') : folderOfPage(rest.join('/'))}`;
  return github(text, place, isPage ? ref : fragment.replace(/^readme$/, ''), host);
}

/** Azure Repos puts the folder in `?path=`, and a branch, tag or commit in `?version=GB…`, `GT…` or `GC…`. */
function fromAzurePage(text: string, url: URL, fragment: string): SourceSpec {
  const repository = url.href.replace(/(\/_git\/[^/?#]+).*/s, '$1');
  const ref = url.searchParams.get('version')?.replace(/^G[BTC]/, '') ?? '';
  const folder = folderOfPage(url.searchParams.get('path') ?? '');
  return git(text, repository, ref || folder ? `${ref}:${folder}` : fragment);
}

/** The page of a file stands for its folder. */
function folderOfPage(path: string): string {
  return path.replace(/(?:^|\/)[^/]{1,255}\.md$/i, '');
}

function github(text: string, place: string, ref: string, host?: string): SourceSpec {
  const [, owner, name, path = ''] = REPOSITORY.exec(place) ?? [];
  if (!owner) throw invalid(text, 'does not name a repository as owner/repo');
  return { type: 'github', ...(host && { host }), repository: `${owner}/${name}`, ...pointer(text, ref, path) };
}

function git(text: string, url: string, fragment: string): SourceSpec {
  const [ref = '', ...path] = fragment.split(':');
  return { type: 'git', url, ...pointer(text, ref, path.join(':')) };
}

function pointer(text: string, ref: string, folder: string): { path: string; ref?: string } {
  const path = folder.replace(/^\.?\/|\/$/g, '');
  const problem = path === '' ? undefined : pathProblem(path);
  if (problem) throw invalid(text, `has a path that ${problem}`);
  if (ref === '') return { path };
  if (BAD_REF.test(ref) && !isRange(ref)) throw invalid(text, 'has a branch, tag or commit that git would not accept');
  return { path, ref };
}

function invalid(text: string, problem: string, hint = FORMS): SkillfoldError {
  return new SkillfoldError('INVALID_SOURCE', `"${redactUrls(text)}" ${problem}`, { hint });
}
