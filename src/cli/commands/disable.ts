import { switchCommand } from '../switch-command.js';

export default switchCommand(
  'disable',
  'NAME is an item of any tier, a plugin, or a pattern with *. It leaves the catalog, search, suggestions and exports, and cannot be loaded.',
  ['disable writing-skills', 'disable superpowers --user', 'disable "science:bio*"'],
);
