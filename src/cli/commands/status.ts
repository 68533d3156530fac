import { projectStatus } from '../../providers/status/project-status.js';
import { openWorkspace } from '../../workspace/workspace.js';
import { defineCommand, textOutcome } from '../command.js';

export default defineCommand({
  args: [],
  flags: {},
  about: 'What git says is kept for a minute, or until HEAD or the index moves.',
  examples: ['status', 'status --json'],
  run: async ({ options }) => textOutcome(await projectStatus(await openWorkspace(options))),
});
