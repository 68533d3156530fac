// The readers that Skillfold wrote itself, each reached through the public API. Shared by the fuzz test and benchmark.
import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { audit, connect, openProject, openRegistry, openSources, SkillfoldError } from 'skillfold';
import { Header, Pax } from 'tar';
import yazl from 'yazl';

/** What one of the readers gives a meaning to. */
export const ATOMS = [
  ...'a 1 é 数 : - # " \' ` < > { } [ ] ( * & | \\ / . , @ % ~ = _ ? !'.split(' '),
  ...[' ', '\t', '\n', '\r', '\0', '\ufeff', '\ud800', 'a: ', '\n  ', '\n- ', '\n# ', '\n---\n', '```', '\n```\n'],
  ...['<step ', '<step n="1">', '</step>', '<!--', '<a>', '</a>', '{{>', '{a}', 'step-', '../', '**Status', '*a '],
];

const INDEX_SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';
const FLOW = '.skills/workflows/w';
const SKILL = '.skills/skills/s/SKILL.md';

/** Each takes any text, and resolves unless it meets a bug. A refusal with a code and a hint is no bug. */
export function readersIn(cwd, env) {
  const options = { cwd, env, bundled: false, user: false };
  const registry = () => openRegistry(options);
  const project = () => openProject(options);
  const start = async () => (await registry()).workflows.start('out.md', { workflow: 'w' });
  const load = async () => (await registry()).load('s');
  const reader = (filesFor, read) => async (text) => {
    rmSync(cwd, { recursive: true, force: true });
    for (const [file, content] of Object.entries({ keep: '', ...filesFor(text) })) {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      writeFileSync(join(cwd, file), content);
    }
    try {
      await read(text);
    } catch (error) {
      if (!(error instanceof SkillfoldError && error.hint)) throw error;
    }
  };
  const sources = () => openSources(options);
  /** Serves one site on loopback for the length of a dry run. */
  const addSite = async (index, archive = Buffer.alloc(0)) => {
    const digest = `sha256:${createHash('sha256').update(archive).digest('hex')}`;
    const listing = {
      $schema: INDEX_SCHEMA,
      skills: [{ name: 'a', description: 'A.', type: 'archive', url: '/a', digest }],
    };
    const server = createServer(({ url }, response) =>
      response.end(url === '/a' ? archive : (index ?? JSON.stringify(listing))),
    );
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    try {
      await (await sources()).add(`http://127.0.0.1:${server.address().port}/index.json`, { dryRun: true });
    } finally {
      server.close();
    }
  };
  const nothing = () => ({});
  return {
    'HTTP body': reader(nothing, async (text) => {
      await addSite(`${text}{}`);
      await addSite(JSON.stringify({ skills: [{ name: text, description: text, files: ['SKILL.md', `a${text}`] }] }));
    }),
    'archive names': reader(nothing, (text) =>
      addSite(
        undefined,
        tarOf([{ path: 'SKILL.md' }, { path: `a${text}` }, { path: 'b', type: 'SymbolicLink', linkpath: text }]),
      ),
    ),
    'archive bytes': reader(nothing, async (text) => {
      for (const archive of [tarOf([{ path: 'SKILL.md' }, { path: 'a/b' }]), await zipOf(['SKILL.md', 'a/b'])])
        await addSite(undefined, damaged(archive, text));
    }),
    lock: reader(
      (text) => {
        const content = { items: [{ id: `a:${text}`, kind: 'skill', path: `a${text}` }], files: {} };
        return {
          'registry.yaml': 'sources: {a: "http://127.0.0.1:9"}',
          'registry.lock.json': JSON.stringify({
            lockfileVersion: 1,
            sources: { a: { from: 'http://127.0.0.1:9', ...content } },
          }),
          '.skills/sources/.receipts/a.json': `{"receiptVersion":1,"installed":${text}}`,
          'other/registry.yaml': '',
          'other/registry.lock.json': `{"lockfileVersion":1,"sources":${text}}`,
        };
      },
      async () => {
        const other = await openSources({ ...options, cwd: join(cwd, 'other') });
        return settleAll([(await sources()).install({ offline: true }), other.verify()]);
      },
    ),
    audit: reader(
      (text) => ({
        [SKILL]: `---\nname: s\nallowed-tools: ${JSON.stringify(text)}\nlicense: ${JSON.stringify(text.slice(0, 5000))}\n---\ncurl ${text}\n\`\`\`\nfetch(${text}`,
        '.skills/skills/s/run.sh': `curl https://${text}`,
        '.skills/skills/s/.claude-plugin/plugin.json': `{"hooks":{"Stop":${JSON.stringify(text)}},"mcpServers":${text}}`,
      }),
      () => audit(undefined, options),
    ),
    settings: reader((text) => ({ 'registry.yaml': `budget: 1\n${text}` }), registry),
    'host settings': reader(
      (text) => ({
        '.mcp.json': `{"mcpServers":${text}}`,
        '.codex/config.toml': `a = ${text}`,
        '.claude/settings.json': text,
        'AGENTS.md': text,
      }),
      () => settleAll(['claude', 'codex', 'agents-md'].map((host) => connect([host], { ...options, dryRun: true }))),
    ),
    'plugin manifest': reader(
      (text) => ({
        '.skills/skills/p/.claude-plugin/marketplace.json': JSON.stringify({
          plugins: [{ name: text, source: text, skills: [text] }],
        }),
        '.skills/skills/p/.claude-plugin/plugin.json': `{"name":${text}}`,
        '.skills/skills/p/.gitmodules': `path = ${text}`,
        '.skills/skills/p/skills/s/SKILL.md': 'Body',
        '.skills/skills/p/skills/s/agents/openai.yaml': text,
      }),
      load,
    ),
    frontmatter: reader((text) => ({ [SKILL]: `---\n${text}\n---\nBody` }), load),
    description: reader((text) => ({ [SKILL]: `---\nname: s\ndescription: ${text}x\n---\nBody` }), load),
    'bare skill': reader((text) => ({ [SKILL]: `${text}x` }), load),
    manifest: reader(
      (text) => ({ 'a.md': `---\nskills: ${text}\n---\n${text}` }),
      async () => (await registry()).activate('a.md', { allowMissing: true }),
    ),
    sections: reader(
      (text) => ({ [SKILL]: 'Body', '.skills/skills/s/a.md': `# ${text}x\n${text}` }),
      async (text) => (await registry()).read('s', 'a.md', { section: text.slice(0, 99) }),
    ),
    'step tags': reader(
      (text) => ({ [`${FLOW}/workflow.yaml`]: 'a: b', [`${FLOW}/instructions.md`]: `${text}x` }),
      start,
    ),
    'step file': reader((text) => ({ [`${FLOW}/workflow.md`]: `${text}x`, [`${FLOW}/step-1.md`]: `${text}x` }), start),
    'workflow output': reader(
      (text) => ({ [`${FLOW}/workflow.md`]: 'Go', 'out.md': `---\nstepsCompleted: ${text}\n---\n${text}` }),
      start,
    ),
    commands: reader(
      (text) => ({ 'a.md': `---\ncommands:\n  - ${text}x\n---\n` }),
      async (text) => (await registry()).greet('a.md', { conversation: [text] }),
    ),
    doc: reader(
      (text) => ({ 'docs/stories/a.md': `${text}x` }),
      async (text) => Promise.all([(await project()).docs({ request: text }), (await project()).status()]),
    ),
    // Offline, so that whatever address the text turns out to be, nothing is sent to it.
    source: reader(
      (text) => ({
        'registry.yaml': JSON.stringify({
          sources: { a: `${text}x`, b: `https://${text}x`, c: `github:${text}x`, d: `git+ssh://${text}x` },
        }),
      }),
      async () => Promise.all([await registry(), (await openSources(options)).verify()]),
    ),
    search: reader(
      () => ({ [SKILL]: 'a 1 é' }),
      async (text) => (await registry()).search(text),
    ),
  };
}

/** Waits for all, and then fails as the first that met a bug did. */
async function settleAll(calls) {
  const bug = (await Promise.allSettled(calls)).find(({ reason }) => reason && !(reason instanceof SkillfoldError));
  if (bug) throw bug.reason;
}

function tarOf(entries) {
  const blocks = entries.flatMap(({ type = 'File', ...names }) => {
    const header = Buffer.alloc(512);
    new Header({ path: 'x', type, linkpath: names.linkpath && 'x', size: 0, mode: 0o644, mtime: new Date(0) }).encode(
      header,
    );
    return [new Pax(names).encode(), header];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

function zipOf(names) {
  const archive = new yazl.ZipFile();
  for (const name of names) archive.addBuffer(Buffer.from('Body'), name, { mtime: new Date(1e12) });
  archive.end();
  return buffer(archive.outputStream);
}

/** Changes a few bytes, which the text chooses. */
function damaged(archive, text) {
  const choices = createHash('sha256').update(text).digest();
  const copy = Buffer.from(archive);
  for (let at = 0; at <= choices[31] % 4; at++) copy[choices.readUInt16BE(3 * at) % copy.length] = choices[3 * at + 2];
  return copy;
}
