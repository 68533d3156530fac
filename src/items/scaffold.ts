import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { writeAtomically } from '../fs/atomic-write.js';
import { pathProblem } from '../fs/portable-path.js';
import type { Scope } from '../workspace/scopes.js';
import { isSpecName, type Kind } from './item.js';

type Files = Readonly<Record<string, string>>;

/** For each kind, the files to write below its folder. The first is the main one. */
const SCAFFOLDS: Readonly<Record<Kind, (name: string, scalar: string) => Files>> = {
  skill: (name, scalar) => ({
    [`${name}/SKILL.md`]: `---
name: ${scalar}
description: Say what this skill does and when to use it. Until it is loaded, this is all that an agent sees.
---

# ${name}

Write the steps that every use needs. Put detail that only some uses need in references/, and say here when to read each file.
`,
  }),
  agent: (name, scalar) => ({
    [`${name}.md`]: `---
name: ${scalar}
description: Say what this agent does and when to hand it a task.
skills:
  required: [] # loaded whole, in this order
  optional: [] # shown first in the catalog
templates: [] # listed by name
---

Write the instructions that this agent always needs.
`,
  }),
  template: (name) => ({
    [`${name}.md`]: `---
description: Say what this template is for.
---

# {{title}}

Write the text. Fill in the title with \`skillfold template ${name} --var title=TEXT\`.
`,
  }),
  workflow: (name, scalar) => ({
    [`${name}/workflow.yaml`]: `formatVersion: 1
name: ${scalar}
description: Say what this workflow produces.
instructions: Write the rules that hold through every step.
steps:
  - title: Plan
    instructions: Say what to do first, and what to write in the output file.
  - title: Check
    skills: [] # loaded with this step only
    instructions: Say how to tell that the work is finished.
`,
  }),
};

/** Writes a new item to start from, and gives the path of its main file. Never overwrites. */
export function scaffoldItem({ itemsFolder }: Scope, kind: Kind, name: string): string {
  if (!isSpecName(name) || pathProblem(name) !== undefined) {
    throw new SkillfoldError('USAGE', `"${name}" is not a valid name`, {
      hint: 'Use up to 64 lower-case letters, digits and single hyphens, as in code-review, and no name that Windows reserves.',
    });
  }
  // Quoted where other tools' YAML would take it for a number or a boolean.
  const scalar = /^(?:\d|(?:true|false|null|yes|no|on|off)$)/.test(name) ? `"${name}"` : name;
  const files = Object.entries(SCAFFOLDS[kind](name, scalar)).map(([file, content]) => {
    return { path: join(itemsFolder, `${kind}s`, file), content };
  });
  const main = files[0]?.path ?? '';
  const place = kind === 'skill' || kind === 'workflow' ? dirname(main) : main;
  if (existsSync(place)) {
    throw new SkillfoldError('ALREADY_EXISTS', `${place} already exists`, {
      hint: 'Edit it, or choose another name.',
      path: place,
    });
  }
  for (const { path, content } of files) writeAtomically(path, content);
  return main;
}
