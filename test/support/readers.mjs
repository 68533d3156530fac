// The readers that Skillfold wrote itself, each reached through the public API. Shared by the fuzz test and benchmark.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openProject, openRegistry, openSources, SkillfoldError } from 'skillfold';

/** What one of the readers gives a meaning to. */
export const ATOMS = [
  ...'a 1 é 数 : - # " \' ` < > { } [ ] ( * & | \\ / . , @ % ~ = _ ? !'.split(' '),
  ...[' ', '\t', '\n', '\r', '\0', '\ufeff', '\ud800', 'a: ', '\n  ', '\n- ', '\n# ', '\n---\n', '```', '\n```\n'],
  ...['<step ', '<step n="1">', '</step>', '<!--', '<a>', '</a>', '{{>', '{a}', 'step-', '../', '**Status', '*a '],
];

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
  return {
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
