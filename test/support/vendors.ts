// Loopback servers that keep to each vendor's documented wire format. `think` plays the model.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const running = [];
export const stopVendors = () => running.splice(0).forEach((vendor) => vendor.stop());

export const seatOf = (system) => (/plant/.test(system) ? 'generator' : /write/.test(system) ? 'writer' : 'critic');

/** `think({ seat, user, model, response })` gives the reply: a value for JSON, a string, or undefined once it has answered by itself. */
async function serve(think, route) {
  const vendor = { requests: [], prompts: [] };
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const body = raw ? JSON.parse(raw) : undefined;
    vendor.requests.push({ url: request.url, headers: request.headers, body });
    const send = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    const answer = async (system, user, wrap) => {
      const prompt = { seat: seatOf(system), user, model: body.model };
      vendor.prompts.push(prompt);
      const reply = await think({ ...prompt, response, send, wrap, vendor });
      if (reply !== undefined) send(wrap(typeof reply === 'string' ? reply : JSON.stringify(reply)));
    };
    await route({ path: decodeURIComponent(request.url), headers: request.headers, body, send, answer, response });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  vendor.url = `http://127.0.0.1:${server.address().port}`;
  vendor.stop = () => {
    server.close();
    server.closeAllConnections();
  };
  running.push(vendor);
  return vendor;
}

/** `models` maps a name to the id that it resolves to. */
export function anthropic(models, think) {
  return serve(think, ({ path, headers, body, send, answer }) => {
    const error = (type, status) => send({ type: 'error', error: { type, message: type } }, status);
    if (headers.authorization !== 'Bearer anthropic-key') return error('authentication_error', 401);
    const id = models[body?.model ?? path.split('/').at(-1)];
    if (!id) return error('not_found_error', 404);
    if (!body) return send({ type: 'model', id, lifecycle: id.includes('retired') ? 'retired' : 'active', max_tokens: 64000 });
    if ('temperature' in body || body.output_config.format.schema.additionalProperties !== false)
      return error('invalid_request_error', 400);
    return answer(body.system, body.messages[0].content, (said, stop_reason = 'end_turn') => ({
      type: 'message',
      model: id,
      content: [
        { type: 'thinking', thinking: '{', signature: '' },
        { type: 'text', text: said },
      ],
      stop_reason,
      usage: { input_tokens: 7, output_tokens: 3 },
    }));
  });
}

/** `limit` is the name that this vendor wants for the reply's length. */
export function openAi(
  models,
  think,
  { key = 'openai-key', limit = 'max_completion_tokens', listsOnly = false, respondsOnly = false } = {},
) {
  return serve(think, ({ path, headers, body, send, answer }) => {
    const error = (code, status) => send({ error: { message: code, code } }, status);
    if (headers.authorization !== `Bearer ${key}`) return error('invalid_api_key', 401);
    if (path === '/models') return send({ object: 'list', data: models.map((id) => ({ id, object: 'model' })) });
    if (!body && (listsOnly || !path.startsWith('/models/'))) return error('no_such_route', 404);
    const id = body?.model ?? path.slice('/models/'.length);
    if (!models.includes(id)) return error('model_not_found', 404);
    if (!body) return send({ id, object: 'model' });
    if (respondsOnly && path !== '/responses')
      return error('This model is only supported in v1/responses and not in v1/chat/completions.', 404);
    if (respondsOnly)
      return answer(body.instructions, body.input, (said) => ({
        object: 'response',
        model: id,
        status: body.store === false && body.text.format.strict ? 'completed' : 'failed',
        output: [{ type: 'reasoning' }, { type: 'message', content: [{ type: 'output_text', text: said }] }],
      }));
    if (Object.keys(body).sort().join() !== [limit, 'messages', 'model', 'response_format'].join())
      return error('unknown_field', 400);
    return answer(body.messages[0].content, body.messages[1].content, (content, finish_reason = 'stop', model = id) => ({
      model,
      choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason }],
      usage: { total_tokens: 10 },
    }));
  });
}

/** `models` maps a name to `{ weights, family, remote_host, context, size }`. A pull adds to it. */
export function ollama(models, think) {
  return serve(think, ({ path, body, send, answer, response }) => {
    const listed = Object.entries(models).map(([name, { size = 1, remote_host }]) => ({ name, digest: name, size, remote_host }));
    if (path === '/api/tags') return send({ models: listed });
    if (path === '/api/ps') return send({ models: listed.map(({ name }) => ({ name, size_vram: 1 })) });
    if (path === '/api/pull') {
      models[body.name ?? body.model] = { weights: 'f' };
      return response.end('{"status":"pulling","total":10,"completed":5}\n{"status":"success"}\n');
    }
    const { weights, family = 'llama', context = 8192, capabilities = ['completion'] } = models[body.model];
    const modelfile = `FROM /blobs/sha256-${weights.repeat(64)}\n`;
    if (path === '/api/show')
      return send({ modelfile, details: { family }, capabilities, model_info: { 'x.context_length': context } });
    return answer(body.messages[0].content, body.messages[1].content, (content, done_reason = 'stop') => ({
      message: { role: 'assistant', content },
      done: true,
      done_reason,
      prompt_eval_count: 7,
      eval_count: 3,
    }));
  });
}

/** The writer's reply for test/projects/js/ledger. */
export const SETTLES = {
  tests: [
    {
      gaps: [1],
      file: 'test/ledger.js',
      before: "it('runs', () => {",
      code: "it('charges the exact total', () => {\n  assert.equal(settle({ charge: (amount) => amount }, [2, 3.5]), 5.5);\n});",
      imports: ["const { settle, total } = require('../ledger.js');"],
    },
  ],
  harmless: [],
  risks: [{ gap: 1, risk: 'A customer could be charged the wrong amount.' }],
};

/** A sound model for test/projects/js/ledger. */
export function sensible({ seat, user }) {
  if (seat === 'critic') {
    const number = Number(/Test (\d+):\n`+\nit\('runs'/.exec(user)?.[1]);
    return { findings: [{ test: number, quote: 'total([])', reason: 'It asserts nothing' }] };
  }
  if (seat === 'writer') return SETTLES;
  const fault = (line, replacement) => ({ line, original: '', replacement, breaks: 'It is wrong' });
  return user.includes('gateway')
    ? { faults: [fault(2, 'return gateway.charge(Math.round(total(items)));')] }
    : {
        faults: [
          fault(2, 'return items.slice(1).reduce((sum, each) => sum + each, 0);'),
          fault(2, 'return undefinedName;'),
          fault(2, 'return (;'),
        ],
      };
}
