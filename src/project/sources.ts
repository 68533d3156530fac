import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isFolder } from '../core/paths.js';
import { type Environment, resolveSetting } from './environment.js';
import type { Scope } from './scopes.js';
import type { SettingsFile } from './settings-file.js';
import { parseSource, type SourceSpec } from './source-spec.js';

const PUBLIC_GITHUB_API = 'https://api.github.com';

/** One entry under `sources:` in registry.yaml. */
export interface SourceConfig {
  readonly name: string;
  readonly from: string;
  readonly only?: readonly string[];
  readonly exclude?: readonly string[];
  readonly allowHttp?: boolean;
}

export function sourcesIn({ sources = {} }: SettingsFile): SourceConfig[] {
  return Object.entries(sources).map(([name, source]) => ({ name, ...source }));
}

/** A folder's path comes back absolute. */
export function specOf(from: string, base: string, environment: Environment): SourceSpec {
  const locate = (path: string): string => resolveSetting(base, path, environment.home);
  const api = githubApi(environment);
  const githubHost = api.endsWith('/api/v3') && URL.canParse(api) ? new URL(api).host : undefined;
  const spec = parseSource(from, { isFolder: (path) => isFolder(locate(path)), githubHost });
  return spec.type === 'folder' ? { type: 'folder', path: locate(spec.path) } : spec;
}

/** Set by the environment alone: a cloned registry.yaml must not be able to say where the token goes. */
export function githubApi({ variables }: Environment): string {
  return (variables.SKILLFOLD_GITHUB_API || variables.GITHUB_API_URL || PUBLIC_GITHUB_API).replace(/\/$/, '');
}

/** The places under `.skills/sources`. No source's name starts with a dot, so ours cannot clash with one. */
export class InstallLayout {
  readonly folder: string;
  readonly receipts: string;
  /** Exists only while a swap is under way, or after one was killed. */
  readonly work: string;

  constructor({ itemsFolder }: Scope) {
    this.folder = join(itemsFolder, 'sources');
    this.receipts = join(this.folder, '.receipts');
    this.work = join(this.folder, '.work');
  }

  installed(name: string): string {
    return join(this.folder, name);
  }

  /** A whole new copy, about to take the installed one's place. */
  next(name: string): string {
    return join(this.work, 'next', name);
  }

  receipt(name: string): string {
    return join(this.receipts, `${name}.json`);
  }

  /** A swap is two renames. Between them, the whole copy is the next one. */
  readable(name: string): string {
    return existsSync(this.installed(name)) || !existsSync(this.next(name)) ? this.installed(name) : this.next(name);
  }
}
