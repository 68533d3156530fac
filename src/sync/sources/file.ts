import { Artifacts } from './artifacts.js';
import type { Source, SourceContext } from './source.js';

/** One Markdown file: a template named after the source, or a lone SKILL.md. */
export function fileSource(url: string, context: SourceContext): Source {
  const artifacts = new Artifacts(url, context);
  const { name } = context.config;
  const path = /\/skill\.md$/i.test(new URL(url).pathname) ? `skills/${name}/SKILL.md` : `templates/${name}.md`;
  return {
    latest: async () => ({ artifacts: [await artifacts.pinFile(url, path)] }),
    fetch: (pin) => artifacts.fetch(pin),
  };
}
