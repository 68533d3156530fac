import { isFolder } from '../fs/paths.js';
import { unique } from '../util/collections.js';
import { type Environment, resolveSetting } from '../workspace/environment.js';
import type { SettingsFile } from '../workspace/settings-file.js';
import { enterpriseOf } from './github-hosts.js';
import { parseSource, type SourceSpec } from './spec.js';

/** One entry under `sources:` in registry.yaml. */
export interface SourceConfig {
  readonly name: string;
  readonly from: string;
  readonly only?: readonly string[];
  readonly exclude?: readonly string[];
  /** Paths of the items to take where there are several copies. */
  readonly prefer?: readonly string[];
  readonly allowHttp?: boolean;
  /** SSH public keys, one of which must have signed each version. */
  readonly signedBy?: readonly string[];
}

/** In the order of the file, which is their precedence. */
export function sourcesIn({ sources = {}, sourceOrder = [] }: SettingsFile): SourceConfig[] {
  return unique([...sourceOrder, ...Object.keys(sources)]).flatMap((name) =>
    sources[name] ? { name, ...sources[name] } : [],
  );
}

/** A folder's path comes back absolute. */
export function specOf(from: string, base: string, environment: Environment): SourceSpec {
  const locate = (path: string): string => resolveSetting(base, path, environment.home);
  const githubHost = enterpriseOf(environment)?.host;
  const spec = parseSource(from, { isFolder: (path) => isFolder(locate(path)), githubHost });
  return spec.type === 'folder' ? { type: 'folder', path: locate(spec.path) } : spec;
}
