// What `connect` and `disconnect` share.

import type { ConnectOptions, ConnectReport } from '../hosts/connect.js';
import { unique } from '../util/collections.js';
import { paragraphs } from '../util/wording.js';
import type { Flags, Invocation, Outcome } from './command.js';
import { describeChanges, describeConnection } from './connect-output.js';
import { printWarnings } from './warnings.js';

export const CONNECT_FLAGS = {
  user: { help: "In your own settings, not the project's" },
  'dry-run': { help: 'Show what would change, and change nothing' },
  force: { help: 'Replace or remove exported copies that were edited' },
} as const satisfies Flags;

type Connecting = Pick<Invocation<[], typeof CONNECT_FLAGS>, 'flags' | 'options' | 'terminal'>;

/** Runs `connect` or `disconnect`. `closing` words the last line, for a run that changed something. */
export async function runConnection(
  { flags, options, terminal }: Connecting,
  change: (options: ConnectOptions) => Promise<ConnectReport>,
  closing: (hosts: string) => string,
): Promise<Outcome> {
  const dryRun = flags['dry-run'];
  const report = await change({ ...options, tier: flags.user ? 'user' : 'project', force: flags.force, dryRun });
  printWarnings(terminal, report.diagnostics);
  const lines = describeChanges(terminal, report);
  const hosts = unique(report.changes.map(({ host }) => host)).join(', ');
  const last =
    lines.length === 0
      ? `Nothing to change${flags.user ? '' : ' in this project. For your own settings, add --user'}.`
      : dryRun
        ? 'Dry run: nothing was changed.'
        : closing(hosts);
  return {
    json: () => report,
    text: () => paragraphs([[...lines, last].join('\n'), ...report.connections.map(describeConnection)]),
    failed: report.diagnostics.some(({ severity }) => severity === 'error'),
  };
}
