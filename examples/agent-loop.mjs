// An agent loop with Skillfold inside it. Run it with `node examples/agent-loop.mjs`.
import { openRegistry, SkillfoldError } from 'skillfold';

const registry = await openRegistry();
const session = await registry.session();

const tools = {
  search: async ({ query }) => (await registry.search(query, { limit: 3 })).map(({ id }) => id).join(', '),
  load: async ({ name }) => (await session.load(name)).text,
  read: async ({ name, file }) => (await session.read(name, file)).text,
};

/** Stands in for your model, which would get `messages` and the tools' descriptions. */
function model(messages) {
  const last = messages.at(-1).content;
  const script = [
    { tool: 'search', input: { query: last } },
    { tool: 'load', input: { name: last.split(', ')[0] } },
    { answer: 'I have what I need to review it.' },
  ];
  return script[messages.length - 2];
}

const messages = [
  { role: 'system', content: (await session.activate('reviewer')).text },
  { role: 'user', content: 'Is this third-party skill safe to install?' },
];

let turn = model(messages);
while (turn.tool) {
  const content = await tools[turn.tool](turn.input).catch((error) => {
    // A model can act on these: they say what went wrong and what to try.
    if (error instanceof SkillfoldError) return `${error.message}. ${error.hint}`;
    throw error;
  });
  messages.push({ role: 'tool', content });
  turn = model(messages);
}

console.log(turn.answer);
for (const { kind, id, tokens } of session.ledger) console.log(`${kind} ${id}: ${tokens} tokens`);
