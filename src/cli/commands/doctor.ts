import { openDisclosureContext } from '../../disclosure/context.js';
import { doctor } from '../../doctor/doctor.js';
import { paragraphs, plural } from '../../util/wording.js';
import { defineCommand } from '../command.js';
import { describeDelivery } from '../connect-output.js';
import { formatTable } from '../table.js';
import { displayPath } from '../terminal.js';
import { describeDiagnostic } from '../warnings.js';

export default defineCommand({
  args: [],
  flags: {},
  about: 'It shows roots, sources, hosts, the cache and SQLite. It needs no network, and exits with 1 on a fault.',
  examples: ['doctor', 'doctor --json'],
  async run({ options, terminal: { out } }) {
    const checkup = await doctor((await openDisclosureContext(options)).snapshot);
    const { roots, sources, hosts, cache, sqlite, diagnostics, next } = checkup;
    // An empty last column keeps paths from being cut to the terminal's width.
    const section = (title: string, rows: readonly string[][]): string => {
      const table = formatTable(out, [...(rows[0] ?? []).map(() => ({})), {}], rows, '  ');
      return `${out.paint('bold', title)}\n${rows.length > 0 ? table : '  none'}`;
    };
    return {
      json: () => checkup,
      text: () =>
        paragraphs([
          section(
            'Folders searched, in order',
            roots.map(({ tier, items, path }) => [tier, plural(items, 'item'), displayPath(path)]),
          ),
          section(
            'Sources',
            sources.map(({ tier, name, state, from }) => [tier, name, state, from]),
          ),
          section(
            'Hosts',
            hosts.map(({ tier, name, connected, delivery }) => [
              tier,
              name,
              `${connected.join(', ') || 'not connected'}${delivery ? `: ${describeDelivery(delivery)}` : ''}`,
            ]),
          ),
          section('Storage', [
            ['cache', cache.writable ? 'ok' : 'cannot be written', cache.path],
            ['SQLite', sqlite.version ? 'ok' : 'missing', sqlite.version ?? ''],
          ]),
          diagnostics.length > 0 &&
            section(
              'Problems',
              diagnostics.map((found) => [`${describeDiagnostic(found)}. ${found.hint ?? ''}`]),
            ),
          next.length > 0 &&
            section(
              'Next',
              next.map((advice) => [advice]),
            ),
        ]),
      failed: diagnostics.some(({ severity }) => severity === 'error') || sources.some(({ ok }) => !ok),
    };
  },
});
