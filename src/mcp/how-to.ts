import type { HowTo } from '../disclosure/how-to.js';

/** Names the tools where there is one, and the shell's commands elsewhere. */
export function toolHowTo(shell: HowTo): HowTo {
  return {
    ...shell,
    load: (ids) => (ids ? `load_skill for ${ids.join(', ')}` : 'load_skill'),
    read: (id) => `read_skill_file (name: ${id})`,
    completeStep: (file, step, choose) =>
      `workflow_step (output: ${file}${step ? `, done: ${step}` : ''}${choose ? ', next: STEP' : ''})`,
    search: 'search_skills or list_skills',
  };
}
