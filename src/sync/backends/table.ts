import type { SourceSpec } from '../../sources/spec.js';
import type { Backend, BackendOptions } from './backend.js';
import { fileBackend } from './file.js';
import { gitBackend } from './git.js';
import { githubBackend } from './github.js';
import { siteBackend } from './site.js';

export type RemoteSpec = Exclude<SourceSpec, { type: 'folder' }>;

interface BackendRow<Spec> {
  open(spec: Spec, options: BackendOptions): Backend;
  /** Words from the address that could name the source, best first. */
  nameWords(spec: Spec): string[];
  /** A repository is fetched whole, and the wanted files are picked from it. Elsewhere each download is one item. */
  readonly isRepository: boolean;
}

const segments = (path: string): string[] => path.split(/[/:]/).reverse();

const BACKENDS: { readonly [Type in RemoteSpec['type']]: BackendRow<RemoteSpec & { type: Type }> } = {
  file: { open: fileBackend, nameWords: ({ url }) => segments(new URL(url).pathname), isRepository: false },
  site: { open: siteBackend, nameWords: siteWords, isRepository: false },
  github: { open: githubBackend, nameWords: ({ repository }) => segments(repository), isRepository: true },
  git: { open: gitBackend, nameWords: ({ url }) => segments(url).slice(0, 3), isRepository: true },
};

export function backendFor({ type }: RemoteSpec): BackendRow<RemoteSpec> {
  return BACKENDS[type];
}

function siteWords({ url }: { url: string }): string[] {
  const { hostname, pathname } = new URL(url);
  const labels = /^[\d.]+$|^\[/.test(hostname) ? ['site'] : hostname.split('.');
  return [...segments(pathname.replace(/\/\.well-known\/.*|\/index\.json$/, '')), ...labels];
}
