// An agent loop with Skillfold inside it. Run it with `node examples/agent-loop.mjs`.
import { openRegistry } from 'skillfold';

const registry = await openRegistry();
const session = await registry.session();
const tools = new Map(session.tools().map((tool) => [tool.name, tool]));

/** Stands in for your model, which would get `messages` and the tools' descriptions. */
function model(messages) {
  const last = messages.at(-1).content;
  const script = [
    { tool: 'search_skills', input: { query: last } },
    { tool: 'load_skill', input: { name: /[\w-]+(?=:)/.exec(last)?.[0] } },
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
  messages.push({ role: 'tool', content: await tools.get(turn.tool).execute(turn.input) });
  turn = model(messages);
}

console.log(turn.answer);
for (const { kind, id, tokens } of session.ledger) console.log(`${kind} ${id}: ${tokens} tokens`);
