import type { Item } from '../../items/item.js';
import { checkKind } from '../../items/kinds.js';
import { resolveItem } from '../../registry/list.js';
import type { Snapshot } from '../../registry/snapshot.js';
import { paragraphs } from '../../util/wording.js';
import { defineCommand } from '../command.js';
import { KIND_FLAG, open } from '../open.js';
import { displayPath } from '../terminal.js';
import { printWarnings } from '../warnings.js';

export default defineCommand({
  args: ['NAME'],
  flags: KIND_FLAG,
  about: 'NAME is a bare name, plugin:name, or project:, user: or bundled: before either.',
  examples: ['resolve writing-skills', 'resolve bundled:reviewer --kind agent'],
  async run({ args: [name], flags, options, terminal }) {
    const context = await open({ options, terminal });
    const { snapshot } = context;
    const resolution = resolveItem(snapshot, name, { kind: checkKind(flags.kind) });
    const { item, shadowed } = resolution;
    printWarnings(
      terminal,
      snapshot.diagnostics.filter(({ path }) => path === item.path),
    );
    const titled = (title: string, lines: readonly string[]): string =>
      lines.length > 0 ? [terminal.out.paint('bold', title), ...lines.map((line) => `  ${line}`)].join('\n') : '';
    return {
      json: () => resolution,
      text: () =>
        paragraphs([
          titled(`${item.id} (${item.tier} ${item.kind}${item.source ? `, from ${item.source}` : ''})`, [
            displayPath(item.path),
            item.description,
          ]),
          titled(
            'It shadows:',
            shadowed.map((other) => `${displayPath(other.path)} (${other.tier}): ${whyItLoses(other, item)}`),
          ),
          titled('Also of this name:', namesakes(snapshot, item)),
        ]),
    };
  },
});

function whyItLoses(loser: Item, winner: Item): string {
  return loser.tier === winner.tier ? 'it is found later in the same tier' : `${winner.tier} beats ${loser.tier}`;
}

function namesakes(snapshot: Snapshot, item: Item): string[] {
  const names = snapshot.viewFor(item.kind).names(item.kind);
  return names
    .named(item.name)
    .filter((entry) => names.winnerOver(entry) === entry && entry.path !== item.path)
    .map((entry) => `${names.addressOf(entry)} (${entry.tier}): ${displayPath(entry.path)}`);
}
