import { mainFileFor } from '../../items/kinds.js';
import type { SourceSpec } from '../../sources/spec.js';
import { ArtifactDownloads } from './artifacts.js';
import type { Backend, BackendOptions } from './backend.js';

/** One Markdown file: a template named after the source, or a lone SKILL.md. */
export function fileBackend({ url }: SourceSpec & { type: 'file' }, options: BackendOptions): Backend {
  const artifacts = new ArtifactDownloads(url, options);
  const { name } = options.config;
  const kind = /\/skill\.md$/i.test(new URL(url).pathname) ? 'skill' : 'template';
  const path = mainFileFor(kind, name, '.md');
  return {
    latest: async () => ({ artifacts: [await artifacts.pinFile(url, path)] }),
    releases: async () => [],
    signatures: async () => [],
    dateOf: () => options.downloader.lastModified(artifacts.request(url)),
    fetch: (pin) => artifacts.fetch(pin),
  };
}
