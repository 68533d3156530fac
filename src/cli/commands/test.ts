import { STARTER_REQUESTS_FILE } from '../../items/starters.js';
import { type Miss, type TestReport, testSkills } from '../../search/test-skills.js';
import { sum } from '../../util/collections.js';
import { formatCount, listSome, oneLine, paragraphs, plural, shorten } from '../../util/wording.js';
import { defineCommand } from '../command.js';
import { withIndexing } from '../indexing.js';
import { open } from '../open.js';
import { printWarnings } from '../warnings.js';

const MAX_QUOTED_CHARS = 100;
const CAVEAT = "This predicts Skillfold's own ranking, not what a host's model will pick.";

export default defineCommand({
  args: ['[NAME...]'],
  flags: { min: { value: 'RATE', help: 'Fail if a skill gets less than this right, as 0.8 or 80%' } },
  about: `Asks the example requests that skills ship, as in ${STARTER_REQUESTS_FILE} or evals/evals.json. ${CAVEAT}`,
  examples: ['test', 'test --min 80% --dir ./skills'],
  async run({ args: [names], flags, options, terminal }) {
    const { snapshot } = await open({ options, terminal });
    const min = flags.min === undefined ? undefined : parseRate(flags.min);
    const report = await withIndexing(terminal, (listeners) => testSkills(snapshot, names, { min }, listeners));
    printWarnings(terminal, report.diagnostics);
    return { json: () => report, text: () => describe(report, min), failed: !report.ok };
  },
});

function parseRate(written: string): number {
  const number = Number(written.replace(/%$/, '') || Number.NaN);
  return written.endsWith('%') || number > 1 ? number / 100 : number;
}

function describe({ ok, skills }: TestReport, min: number | undefined): string {
  const tested = skills.filter(({ passed, failed }) => passed + failed > 0);
  if (tested.length === 0) return `No example requests to test. Write some in a skill's ${STARTER_REQUESTS_FILE}.`;
  const rate = (passed: number, failed: number): string =>
    `${formatCount(passed)} of ${formatCount(passed + failed)} (${Math.floor((100 * passed) / (passed + failed))}%)`;
  const lines = tested.flatMap(({ id, passed, failed, misses }) => [
    `${id}: ${rate(passed, failed)}`,
    ...misses.map(describeMiss),
  ]);
  const total = rate(sum(tested.map(({ passed }) => passed)), sum(tested.map(({ failed }) => failed)));
  const below = tested.filter(({ passed, failed }) => passed / (passed + failed) < (min ?? 0)).map(({ id }) => id);
  return paragraphs([
    lines.join('\n'),
    `${total} right, for ${plural(tested.length, 'skill')}. ${CAVEAT}`,
    !ok && below.length > 0 && `Below the least rate: ${listSome(below, 10)}.`,
  ]);
}

function describeMiss({ query, shouldTrigger, winner }: Miss): string {
  const outcome = !shouldTrigger ? 'taken by mistake' : winner === null ? 'found nothing' : `went to ${winner}`;
  return `  ${outcome}: "${shorten(oneLine(query), MAX_QUOTED_CHARS)}"`;
}
