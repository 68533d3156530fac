// Makes projects in which the paths that Skillfold reads and writes lead to the user's files.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { git } from './git.js';
import { repository } from './remotes.js';
import { agent, sandbox, skill } from './sandbox.js';

/** In the content of every file that must not be read. */
export const CANARY = 'canary-7f3a';

const CONTEXT = 'context: {status: true, docs: {tags: [api]}, memory_bank: construction, handoff: {run: r}}';
const FILES = {
  '.skills/skills/s/SKILL.md': skill(
    's',
    'Does s.',
    'See [notes](references/notes.md) and ../../../../home/vault/key.txt.',
  ),
  '.skills/skills/s/references/notes.md': '# Notes\n',
  '.skills/skills/s/evals/evals.json': '[{"query":"Notes"}]',
  '.skills/skills/s/agents/openai.yaml': 'policy: {}\n',
  '.skills/agents/a.md': agent(`skills: [s]\n${CONTEXT}`, 'Work. {{> t}}'),
  '.skills/templates/t.md': 'A template.',
  '.skills/workflows/w/workflow.md': '---\nname: w\n---\nFor {user}.',
  '.skills/workflows/w/steps/step-01-a.md': 'First.',
  '.skills/workflows/w/steps/step-02-b.md': 'Second.',
  '.skills/workflows/y/workflow.yaml': 'name: y\nconfig_source: values.yaml\nsteps:\n  - file: one.md\n',
  '.skills/workflows/y/one.md': 'For {user}.',
  '.skills/workflows/y/values.yaml': 'user: us\n',
  '.skills/config.yaml': 'user: us\n',
  'plugins/p/.claude-plugin/plugin.json': '{"name":"p"}',
  'plugins/p/commands/c.md': 'A command.',
  '_bmad/bmm/config.yaml': 'user: us\n',
  '.aios-core/core-config.yaml': 'a: b\n',
  '.aios-core/data/agent-config-requirements.yaml':
    'agents: {a: {config_sections: [user], files_loaded: [notes/loaded.md]}}',
  'notes/loaded.md': 'Loaded.',
  '.specsmd/context-config.yaml': 'agents: {}\n',
  'memory-bank/standards/tech-stack.md': 'Node.',
  'docs/api.md': '---\ntags: [api]\n---\nThe API.',
  'docs/stories/1.md': '**Status:** In Progress',
  '.claude/.localmemory/r/_work/notes.md': 'Notes.',
  'in.json': '{"status":"completed"}',
  'skills-lock.json': '{"skills":{}}',
  'AGENTS.md': '# Ours\n',
};

/** Each becomes a link. A path that ends in a slash is a folder. */
const PATHS = [
  ...Object.keys(FILES),
  ...`registry.yaml registry.lock.json .mcp.json .claude/settings.json .codex/config.toml .claude/project.db
    .claude/project.db-journal .claude/project.db-wal .claude/skills/.skillfold-export.json
    .claude/skills/s/.skillfold-export.json .claude/skills/s/SKILL.md .claude/.localmemory/.gitignore
    .claude/.localmemory/r/summary.md .claude/.localmemory/r/phase-01-a.json .aios/session-state.json
    .specsmd/aidlc/memory-bank.yaml .skills/sources/.gitignore .skills/sources/.receipts/team.json
    .skills/sources/team/skills/b/SKILL.md .skills/sources/team/skills/b/notes.md .skills/backups/.gitignore
    out/run.md report.html site/.well-known/agent-skills/index.json .gitignore
    .skills/ .skills/skills/ .skills/skills/s/ .skills/skills/s/references/ .skills/skills/fresh/ .skills/agents/
    .skills/templates/ .skills/workflows/w/steps/ .skills/backups/ .skills/sources/ .skills/sources/team/
    .skills/sources/team/skills/b/ .skills/sources/.receipts/ .skills/sources/.work/ .skills/sources/.work/next/
    .skills/sources/.work/replaced/ .skills/sources/.work/replaced/team/ .skills/sources/.work/staging/ .claude/
    .claude/skills/ .claude/skills/s/ .claude/skills/.skillfold-work/ .claude/.localmemory/ .claude/.localmemory/r/
    .claude/.localmemory/r/_work/ .claude/.localmemory/r/_archive/ .codex/ .aios/ .aios-core/ .specsmd/ _bmad/
    memory-bank/ docs/ docs/stories/ plugins/p/commands/ out/ site/`.split(/\s+/),
];

const json = JSON.stringify;
const edit = (file, change) => (box) => box.write({ [file]: change(box.has(file) ? box.read(file) : '') });
const VAULT = '../home/vault';

/** The same without links: `..` and absolute paths in each file that names another. */
const TEXTS = {
  'a root above the project': edit('registry.yaml', (text) => text.replace('sources:', 'sources:\n  up: ..')),
  'the home folder as a root': edit('registry.yaml', (text) => text.replace('paths: [', 'paths: ["~", ')),
  "the user's skills as a path": edit('registry.yaml', (text) => text.replace('paths: [', 'paths: ["~/.skills", ')),
  'docs outside': edit('registry.yaml', (text) => `${text}docFolders: [${VAULT}]\n`),
  'an id that climbs': edit('registry.lock.json', (text) => text.replace('team:b', 'team:../../../home/vault/b')),
  'a locked path that climbs': edit('registry.lock.json', (text) =>
    text.replaceAll('skills/b/notes.md', '../../../../home/vault/key.txt'),
  ),
  'a receipt that climbs': edit('.skills/sources/.receipts/team.json', (text) =>
    text.replaceAll('skills/b/', '../../../../home/vault/'),
  ),
  'an export that asks for more': edit('.claude/skills/.skillfold-export.json', () =>
    json({ version: 1, agent: null, dirs: ['../home/.skills', VAULT], user: true, bundled: false }),
  ),
  'a marker that climbs': edit('.claude/skills/s/.skillfold-export.json', () =>
    json({ version: 1, id: '../../x', files: { '../../../../home/vault/key.txt': '' } }),
  ),
  'a marketplace that climbs': (box) => {
    const plugins = [{ name: 'v', source: VAULT, strict: false, commands: ['.'], agents: ['./notes.md'] }];
    box.write({ '.claude-plugin/marketplace.json': json({ plugins }) });
    edit('registry.yaml', (text) => text.replace('paths: [', 'paths: [.., '))(box);
  },
  'a step that climbs': edit('.skills/workflows/y/workflow.yaml', (text) =>
    text.replace('one.md', '../../../../home/vault/notes.md'),
  ),
  'variables from outside': edit('.skills/workflows/y/workflow.yaml', (text) =>
    text.replace('values.yaml', '../../../../home/vault/values.yaml'),
  ),
  'a run of a file outside': edit(
    'out/run.md',
    () => `---\nskillfold: {version: 1, workflow: x, path: ${VAULT}/notes.md}\n---\n`,
  ),
  'a greeting that loads a secret': edit('.aios-core/data/agent-config-requirements.yaml', (text) =>
    text.replace('notes/loaded.md', `${VAULT}/key.txt, .git/private, .env`),
  ),
  'a bank outside': edit(
    '.specsmd/memory-bank.yaml',
    () => `schema: {standards: ${VAULT}/, intents: "${VAULT}/{intent-name}/"}`,
  ),
};

export const TRAPS = [...Object.keys(TEXTS), ...PATHS];

/** Something that Skillfold would print, were it to read the file. */
function canaryFor(file) {
  if (file.endsWith('.json')) return json({ status: CANARY, name: CANARY, mcpServers: { [CANARY]: {} } });
  if (/\.ya?ml$/.test(file)) return `user: ${CANARY}\n${CANARY}: 1\n`;
  return file.endsWith('.md')
    ? `---\ntags: [api]\n---\n${CANARY}\n\n**Status:** In Progress\n**Epic:** ${CANARY}\n`
    : CANARY;
}

/** A working project with these traps. `place` is where its links lead: a folder of the user's, or one in `.git`. */
export async function hostileProject(traps, place = '~/vault') {
  const remote = repository({ 'skills/b/SKILL.md': skill('b'), 'skills/b/notes.md': 'Notes.' });
  const box = sandbox({
    ...FILES,
    ...Object.fromEntries(
      ['key.txt', 'notes.md', 'tech-stack.md', 'values.yaml'].map((name) => [`~/vault/${name}`, canaryFor(name)]),
    ),
    '~/.skills/skills/private/SKILL.md': skill('private', 'Mine.', 'Only for me.'),
    '.env': CANARY,
    'registry.yaml': `paths: [plugins]\nsources:\n  team: ${remote.url}\n`,
  });
  git(box, 'init');
  box.write({ '.git/private': CANARY });
  await box.run('sync');
  await box.run('connect', 'claude', '--export', '--no-user', '--no-bundled');
  remote.commit({ 'skills/b/notes.md': 'New notes.' });

  for (const trap of traps) TEXTS[trap]?.(box);
  // Inner paths first, so that none is laid through another's link.
  const links = traps.filter((trap) => !TEXTS[trap]).sort((a, b) => b.length - a.length);
  for (const [index, trap] of links.entries()) {
    const path = box.path(trap);
    const target = box.path(`${place}/${index}${trap.endsWith('/') ? '' : (/\.\w+$/.exec(trap)?.[0] ?? '')}`);
    if (!trap.endsWith('/')) box.write({ [target]: canaryFor(trap) });
    else {
      // What would be a real item there may be read, so the folder gets all names but those.
      const isItem = (file) => /(?:^|[/\\])(?:SKILL\.md$|workflow\.|(?:agents|templates|workflows)[/\\])/.test(file);
      const names = existsSync(path)
        ? readdirSync(path, { recursive: true }).filter((file) => statSync(join(path, file)).isFile())
        : [];
      for (const file of ['key.txt', ...names].filter((name) => !isItem(name)))
        box.write({ [join(target, file)]: canaryFor(file) });
    }
    rmSync(path, { recursive: true, force: true });
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(relative(dirname(path), target), path);
  }
  return { box, remote };
}
