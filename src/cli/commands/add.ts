import type { SourceContents } from '../../sync/commands/offer.js';
import { usageError } from '../arguments.js';
import { defineCommand } from '../command.js';
import { offerOutcome } from '../offer-output.js';
import { pickItems } from '../pick-items.js';
import { ACCEPT_FLAG, CHANGE_FLAGS, openSourcesFor, runChange } from '../sources-command.js';

export default defineCommand({
  args: ['SOURCE'],
  flags: {
    name: { value: 'NAME', help: 'What to call the source' },
    only: { value: 'A,B', repeatable: true, help: 'Take only these items; * stands for any text' },
    exclude: { value: 'A,B', repeatable: true, help: 'Leave out these items' },
    'allow-http': { help: 'Allow an unencrypted connection beyond this machine' },
    'signed-by': { value: 'KEY', repeatable: true, help: 'Take only versions that this SSH public key has signed' },
    ...ACCEPT_FLAG,
    list: { help: 'Show all that it offers, and install nothing' },
    pick: { help: 'Choose the items from a list, on a terminal' },
    ...CHANGE_FLAGS,
  },
  about: 'SOURCE is a site, a GitHub repository or page, a git URL, the URL of one template, or a folder.',
  examples: [
    'add obra/superpowers',
    'add obra/superpowers --list',
    'add "github:acme/kit#^1.2.0"',
    'add https://skills.example.com --name team',
    'add git@example.com:a/b.git#v2 --only "lint,test-*"',
    'add ../company-skills',
  ],
  async run(typed) {
    const invocation = { ...typed, adds: true };
    const { args, flags, terminal } = invocation;
    const naming = { name: flags.name, allowHttp: flags['allow-http'] };
    const offered = async (): Promise<SourceContents> => (await openSourcesFor(invocation)).offer(args[0], naming);
    if (flags.list && (flags.only || flags.exclude || flags.pick || flags['signed-by']))
      throw usageError(
        '--list shows all that a source offers, and takes no choice of items or keys',
        'add',
        'Use --dry-run to try those.',
      );
    if (flags.list) return offerOutcome(await offered(), terminal);
    const picked = flags.pick ? await pickItems(offered, terminal) : [];
    const [only = [], exclude] = [flags.only, flags.exclude].map((lists = []) =>
      lists.flatMap((list) => list.split(',').map((name) => name.trim())).filter(Boolean),
    );
    return runChange(invocation, (sources, options) =>
      sources.add(args[0], {
        ...options,
        ...naming,
        only: [...only, ...picked],
        exclude,
        signedBy: flags['signed-by'],
        accept: flags.accept,
      }),
    );
  },
});
