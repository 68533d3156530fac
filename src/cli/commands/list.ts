import { checkKind } from '../../items/kinds.js';
import { disablerOf } from '../../registry/disabled.js';
import { listEntries, listedItem } from '../../registry/list.js';
import { defineCommand } from '../command.js';
import { KIND_FLAG, open, warnOfItems } from '../open.js';
import { tableLines } from '../table.js';

export default defineCommand({
  args: [],
  flags: { ...KIND_FLAG, all: { help: 'Add the items that are shadowed or disabled' } },
  onExtraWord: 'Use --kind agent, template or workflow; or `skillfold search` for words.',
  examples: ['list', 'list --kind agent --dir ../team-plugins', 'list --all --json'],
  async run({ flags, options, terminal }) {
    const kind = checkKind(flags.kind);
    const { snapshot } = await open({ options, terminal });
    const entries = listEntries(snapshot, { kind, all: flags.all });
    warnOfItems(terminal, snapshot);
    return {
      json: () => ({ items: entries.map((entry) => listedItem(snapshot, entry)), diagnostics: snapshot.diagnostics }),
      text() {
        if (entries.length === 0) {
          terminal.err.print(
            `No ${kind}s found. Write one with \`skillfold new ${kind} NAME\`, or point --dir at some.`,
          );
          return '';
        }
        const names = snapshot.viewFor(kind).names(kind);
        const rows = entries.map((entry) => {
          const isDisabled = flags.all && disablerOf(entry, snapshot.workspace);
          const isShadowed = isDisabled || names.winnerOver(entry) !== entry;
          const state = isDisabled ? ', disabled' : isShadowed ? ', shadowed' : entry.hidden ? ', hidden' : '';
          return [isShadowed ? entry.id : names.addressOf(entry), entry.tier + state, entry.description];
        });
        return tableLines(
          terminal.out,
          [{ title: 'NAME', style: 'cyan' }, { title: 'TIER', style: 'dim' }, { title: 'DESCRIPTION' }],
          rows,
        );
      },
    };
  },
});
