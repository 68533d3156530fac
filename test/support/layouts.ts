import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { repository } from './remotes.js';
import { sandbox, skill, treeOf, writeFiles } from './sandbox.js';

export const CLAUDE = '.claude-plugin/plugin.json';
export const CODEX = '.codex-plugin/plugin.json';
export const MARKET = '.claude-plugin/marketplace.json';

export const link = (target) => ({ link: target });

/** A skill whose body is its own path, which shows which copy was served. */
export const at = (folder, name = folder.split('/').at(-1), more = '') => ({
  [`${folder}/SKILL.md`]: skill(name, 'Helps.', `From ${folder}.`, more),
});

export const named = (name) => `---\nname: ${name}\ndescription: Acts as ${name}.\n---\nYou are ${name}.\n`;

/** Writes texts, links, and any other object as JSON. */
export function lay(folder, files) {
  for (const [file, content] of Object.entries(files)) {
    if (typeof content === 'string') writeFiles(folder, { [file]: content });
    else if (!('link' in content)) writeFiles(folder, { [file]: JSON.stringify(content) });
    else {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      symlinkSync(content.link, join(folder, file));
    }
  }
}

export function repositoryOf(files) {
  const remote = repository({ 'README.md': 'About.' });
  lay(remote.folder, files);
  remote.commit({});
  return remote;
}

/** A project that has added a repository of these files as the source `src`. */
export async function added(files, options = {}) {
  const remote = repositoryOf(files);
  const box = sandbox();
  const report = await (await box.sources()).add(remote.url, { name: 'src', ...options });
  return {
    box,
    remote,
    report,
    registry: await box.open(),
    files: Object.keys(treeOf(box.path('.skills/sources/src'))),
    said: report.diagnostics.map(({ message }) => message).join('\n'),
  };
}

export const originOf = async (registry, name) => /From (.*)\./.exec((await registry.load(name)).text)?.[1];
