import { switchCommand } from '../switch-command.js';

export default switchCommand('enable', '`skillfold list --all` shows what is disabled.', [
  'enable writing-skills',
  'enable superpowers --user',
]);
