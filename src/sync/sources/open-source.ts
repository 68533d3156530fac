import type { SourceSpec } from '../../project/source-spec.js';
import { fileSource } from './file.js';
import { gitSource } from './git.js';
import { githubSource } from './github.js';
import { siteSource } from './site.js';
import type { Source, SourceContext } from './source.js';

export type RemoteSpec = Exclude<SourceSpec, { type: 'folder' }>;

export function openSource(spec: RemoteSpec, context: SourceContext): Source {
  switch (spec.type) {
    case 'file':
      return fileSource(spec.url, context);
    case 'site':
      return siteSource(spec.url, context);
    case 'github':
      return githubSource(spec, context);
    case 'git':
      return gitSource(spec, context);
  }
}
