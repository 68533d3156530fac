import type { AgentFile } from '../items/item.js';
import type { Provider } from './provider.js';
import type { ProviderName, Requests } from './requests.js';

interface ProviderRow<Request> {
  readonly title: string;
  readonly load: (agent: AgentFile, all: Partial<Requests>) => Promise<Provider<Request>>;
  /** The words of the CLI command that prints the same information. */
  readonly words: (request: Request, agent: AgentFile) => readonly (string | undefined)[];
}

const flagged = (flag: string, value: string | undefined): string | undefined =>
  value ? `--${flag}=${value}` : undefined;

/** Listed in output order. Those that change least come first, so that prompt caches hit. */
export const PROVIDERS: { readonly [Name in ProviderName]: ProviderRow<Requests[Name]> } = {
  docs: {
    title: 'Project docs',
    load: async () => (await import('./cadi-docs/query.js')).provideDocs,
    words: ({ request, category, tags, feature }) => [
      'docs',
      request,
      flagged('category', category),
      flagged('tags', tags?.join()),
      flagged('feature', feature),
    ],
  },
  'memory-bank': {
    title: 'Memory bank',
    load: async () => (await import('./specsmd-memory-bank/load.js')).provideMemoryBank,
    words: ({ role, intent, unit }) => ['memory-bank', role, flagged('intent', intent), flagged('unit', unit)],
  },
  handoff: {
    title: 'Hand-off',
    load: async () => (await import('./handoff/provider.js')).provideHandoff,
    words: ({ run }) => ['handoff', 'read', run],
  },
  status: {
    title: 'Project status',
    load: async () => (await import('./status/project-status.js')).provideStatus,
    words: () => ['status'],
  },
  greeting: {
    title: 'Greeting',
    async load(agent, { status }) {
      const { asProvided, greet } = await import('./aios-greeting/greet.js');
      return async (workspace) => asProvided(await greet(workspace, agent, {}, status === undefined));
    },
    words: (_, { id }) => ['greet', id, '--files'],
  },
};
