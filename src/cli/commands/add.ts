import { defineCommand } from '../command.js';
import { CHANGE_FLAGS, runChange } from '../sync-output.js';

export default defineCommand({
  args: ['SOURCE'],
  flags: {
    name: { value: 'NAME', help: 'What to call the source' },
    only: { value: 'A,B', repeatable: true, help: 'Take only these items; * stands for any text' },
    exclude: { value: 'A,B', repeatable: true, help: 'Leave out these items' },
    'allow-http': { help: 'Allow an unencrypted connection beyond this machine' },
    ...CHANGE_FLAGS,
  },
  about: 'SOURCE is a site, a GitHub repository or page, a git URL, the URL of one template, or a folder.',
  examples: [
    'add obra/superpowers',
    'add https://skills.example.com --name team',
    'add git@example.com:a/b.git#v2 --only "lint,test-*"',
    'add ../company-skills',
  ],
  run(invocation) {
    const { args, flags } = invocation;
    const [only, exclude] = [flags.only, flags.exclude].map((lists = []) =>
      lists.flatMap((list) => list.split(',').map((name) => name.trim())).filter(Boolean),
    );
    return runChange(invocation, (sources, options) =>
      sources.add(args[0], { ...options, name: flags.name, only, exclude, allowHttp: flags['allow-http'] }),
    );
  },
});
