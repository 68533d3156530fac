export const FLOW = '.skills/workflows/flow';

/** A Markdown workflow named `flow`. `frontmatter` is by step. */
export function flow(names, frontmatter = {}) {
  const steps = names.map((name) => [
    `${FLOW}/steps/${name}.md`,
    `${frontmatter[name] ? `---\n${frontmatter[name]}\n---\n` : ''}Do ${name}.\n`,
  ]);
  return {
    [`${FLOW}/workflow.md`]: '---\nname: flow\ndescription: Flows.\n---\nRules.\n',
    ...Object.fromEntries(steps),
  };
}

/** Runs a workflow to its end, taking these choices as they come up, and gives its steps. */
export async function walk(workflows, workflow, choices = []) {
  const [output, left, steps] = [`${workflow.replace(/\W/g, '-')}-walk.md`, [...choices], []];
  for (let at = await workflows.start(output, { workflow }); !at.finished; ) {
    if (at.step !== null) steps.push(at.step);
    at = await workflows.done(output, { next: at.choices.length > 0 ? left.shift() : undefined });
  }
  return steps;
}
