import type { SourceContents } from '../sync/commands/offer.js';
import { paragraphs, plural } from '../util/wording.js';
import type { Outcome } from './command.js';
import { formatTable } from './table.js';
import type { Terminal } from './terminal.js';

export function offerOutcome(offer: SourceContents, { out }: Terminal): Outcome {
  const { items, plugins } = offer;
  const rows = items.map(({ id, kind, hidden, description }) => [id, kind + (hidden ? ', hidden' : ''), description]);
  return {
    json: () => offer,
    text: () =>
      paragraphs([
        rows.length > 0 &&
          formatTable(
            out,
            [{ title: 'NAME', style: 'cyan' }, { title: 'KIND', style: 'dim' }, { title: 'DESCRIPTION' }],
            rows,
          ),
        plugins.length > 0 && `Plugins in other repositories: ${plugins.join(', ')}`,
        `${plural(items.length, 'item')}. Nothing was installed; take some with --only NAME,NAME or --pick.`,
      ]),
  };
}
