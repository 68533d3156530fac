import { catalog } from '../../disclosure/catalog.js';
import { CATALOG_FORMATS } from '../../disclosure/catalog-formats.js';
import { plural } from '../../util/wording.js';
import { defineCommand, textOutcome } from '../command.js';
import { open, warnOfItems } from '../open.js';

export default defineCommand({
  args: [],
  flags: {
    budget: { value: 'N', numeric: true, help: 'The most tokens to spend (default 4000)' },
    full: { help: 'No budget: every description, whole' },
    format: { value: 'FORMAT', choices: CATALOG_FORMATS, help: 'The form of the text' },
  },
  about: 'Past its budget it shortens descriptions, then gives names only, then counts by group, and says so.',
  examples: ['catalog', 'catalog --budget 1000', 'catalog --full --format xml'],
  async run({ flags, options, terminal }) {
    const context = await open({ options, terminal });
    const result = await catalog(context, flags);
    warnOfItems(terminal, context.snapshot);
    if (result.text === '' && result.omitted > 0) terminal.warn('the budget is too small for any catalog.');
    else if (result.text === '' && result.hidden > 0) {
      terminal.warn(
        `${plural(result.hidden, 'skill')} hidden, and no other; set showHidden in registry.yaml to offer them.`,
      );
    }
    return textOutcome(result);
  },
});
