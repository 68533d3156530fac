// A stand-in for four model APIs. It keeps each request, and answers from a script.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/**
 * A reply is `{text}` or `{tool, input}`, or a function that makes one from the request. `used` is the size of the context
 * to report, which is how a host is brought to compact. After the last reply, the model says "Done."
 */
export async function startMockModel(replies = []) {
  const waiting = [...replies];
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    const api = body && APIS.find(({ path }) => path.test(request.url));
    if (!api) return response.writeHead(404).end('{}');
    const aside = api.aside?.(body, request.url);
    if (aside) return response.setHeader('content-type', 'application/json').end(JSON.stringify(aside));

    // A request that allows no tools is the host's own: a title, or a summary for compaction.
    const isTurn = api.toolsOf(body).length > 0 && !JSON.stringify(body).includes('Respond with TEXT ONLY');
    if (isTurn) requests.push(body);
    const next = (isTurn && waiting.shift()) || { text: isTurn ? 'Done.' : 'A summary.' };
    const reply = { id: `call_${Date.now()}`, used: 100, ...(typeof next === 'function' ? next(body) : next) };
    response.setHeader('content-type', 'text/event-stream');
    for (const event of api.events(reply, body)) {
      const data = typeof event === 'string' ? event : JSON.stringify(event);
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

const declared = ({ tools = [] }) => tools;

const anthropic = {
  path: /\/v1\/messages/,
  toolsOf: declared,
  aside: (_, url) => url.includes('count_tokens') && { input_tokens: 100 },
  events: ({ id, text, tool, input, used }, { model }) => [
    {
      type: 'message_start',
      message: {
        id: `msg_${id}`,
        type: 'message',
        role: 'assistant',
        model,
        content: [],
        usage: { input_tokens: used, output_tokens: 1 },
      },
    },
    {
      type: 'content_block_start',
      index: 0,
      content_block: tool ? { type: 'tool_use', id, name: tool, input: {} } : { type: 'text', text: '' },
    },
    {
      type: 'content_block_delta',
      index: 0,
      delta: tool ? { type: 'input_json_delta', partial_json: JSON.stringify(input) } : { type: 'text_delta', text },
    },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ],
};

const responses = {
  path: /\/responses/,
  toolsOf: (body) => [...declared(body), ...body.input.flatMap(declared)],
  events({ id, text, tool, namespace, input, used }) {
    const call = { call_id: id, name: tool, namespace };
    const item = !tool
      ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }
      : typeof input === 'string'
        ? { type: 'custom_tool_call', ...call, input }
        : { type: 'function_call', ...call, arguments: JSON.stringify(input) };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      {
        type: 'response.completed',
        response: { id, usage: { input_tokens: used, output_tokens: 1, total_tokens: used + 1 } },
      },
    ];
  },
};

const candidateOf = (part, used = 100) => ({
  candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
  usageMetadata: { promptTokenCount: used, candidatesTokenCount: 1, totalTokenCount: used + 1 },
});
const gemini = {
  path: /:(?:streamGenerateContent|generateContent|countTokens)/,
  toolsOf: declared,
  aside(_, url) {
    if (url.includes(':countTokens')) return { totalTokens: 100 };
    return url.includes(':generateContent') && candidateOf({ text: '{"summary":"A summary."}' });
  },
  events: ({ text, tool, input, used }) => [
    candidateOf(tool ? { functionCall: { name: tool, args: input } } : { text }, used),
  ],
};

const chat = {
  path: /\/chat\/completions/,
  toolsOf: declared,
  events({ id, text, tool, input, used }, { model }) {
    const call = { index: 0, id, type: 'function', function: { name: tool, arguments: JSON.stringify(input) } };
    const delta = { role: 'assistant', ...(tool ? { tool_calls: [call] } : { content: text }) };
    const choices = [{ index: 0, delta, finish_reason: tool ? 'tool_calls' : 'stop' }];
    const usage = { prompt_tokens: used, completion_tokens: 1, total_tokens: used + 1 };
    return [{ id, object: 'chat.completion.chunk', model, choices, usage }, '[DONE]'];
  },
};

const APIS = [anthropic, responses, gemini, chat];
