// The texts that `new` writes.

export function starterSkill(name: string, scalar: string): string {
  return `---
name: ${scalar}
description: Say what this skill does and when to use it. Until it is loaded, this is all that an agent sees.
---

# ${name}

Write the steps that every use needs. Put detail that only some uses need in references/, and say here when to read each file.
`;
}

export function starterAgent(_name: string, scalar: string): string {
  return `---
name: ${scalar}
description: Say what this agent does and when to hand it a task.
skills:
  required: [] # loaded whole, in this order
  optional: [] # shown first in the catalog
templates: [] # listed by name
---

Write the instructions that this agent always needs.
`;
}

export function starterTemplate(name: string): string {
  return `---
description: Say what this template is for.
---

# {{title}}

Write the text. Fill in the title with \`skillfold template ${name} --var title=TEXT\`.
`;
}

export function starterWorkflow(_name: string, scalar: string): string {
  return `formatVersion: 1
name: ${scalar}
description: Say what this workflow produces.
instructions: Write the rules that hold through every step.
steps:
  - title: Plan
    instructions: Say what to do first, and what to write in the output file.
  - title: Check
    skills: [] # loaded with this step only
    instructions: Say how to tell that the work is finished.
`;
}

/** How each text that is still to be written begins. */
export const PLACEHOLDERS = {
  description: /^Say what this (?:skill|agent|template|workflow) /,
  request: /^Write a request that /,
};

export const STARTER_REQUESTS_FILE = 'evals/trigger-evals.json';
export const STARTER_REQUESTS = [
  { query: 'Write a request that needs this skill, as a user would type it.', should_trigger: true },
  { query: 'Write a request that sounds alike but needs something else.', should_trigger: false },
];
