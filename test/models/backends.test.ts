import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertGraded, codesOf, Project, until } from '../support/project.ts';
import { openAi, sensible, stopVendors } from '../support/vendors.ts';
import { planted, THREE_SEATS, vendors } from '../support/cloud.ts';

describe('cloud backends', () => {
  needsJail();
  afterEach(stopVendors);

  it('goes through the proxy for HTTPS, and past it for plain HTTP', async () => {
    const asked = [];
    const proxy = createServer().on('connect', (request, socket) => {
      asked.push(request.url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const address = `http://127.0.0.1:${proxy.address().port}`;
    const { b, env } = await vendors();
    Object.assign(env, { https_proxy: address, http_proxy: address, no_proxy: '', NO_PROXY: '' });
    const audit = (url) =>
      new Project('js/ledger').corral(['audit', '--no-prove', '--critic-model', 'gpt-b'], {
        env: { ...env, OPENAI_BASE_URL: url },
      });
    try {
      await audit(b.url);
      assert.deepEqual([b.prompts.length > 0, asked], [true, []]);
      await audit(b.url.replace('http:', 'https:'));
      assert.equal(asked[0], new URL(b.url).host);
    } finally {
      proxy.close();
    }
  });

  for (const [what, misbehave, problem, modelTimeout] of [
    ['junk', () => 'Certainly!', /not JSON/],
    ['the wrong form', () => ({ faults: 1, findings: 1 }), /not have the form/],
    [
      'a reply that is cut off',
      ({ send, wrap, seat }) => void send(wrap('{"fa', seat === 'critic' ? 'length' : 'max_tokens')),
      /cut off/,
    ],
    ['a refusal', ({ send, wrap, seat }) => void send(wrap('', seat === 'critic' ? 'content_filter' : 'refusal')), /refused/],
    ['a 429', ({ response }) => void response.writeHead(429, { 'retry-after': '3600' }).end('{}'), /answered 429/],
    ['a hang', () => undefined, /no answer within 10 seconds/, 10],
    ['a server that dies', ({ response }) => void response.destroy(), /no whole answer/],
  ]) {
    it(`loses one item to ${what}, and records it`, async () => {
      const { env } = await vendors((prompt) =>
        (prompt.seat === 'critic' || prompt.user.includes('gateway') ? misbehave : sensible)(prompt),
      );
      const project = new Project('js/ledger', { '../corral-home/config.json': JSON.stringify({ modelTimeout }) });
      const verdict = await project.audit(['--mutant-model', 'claude-a', '--critic-model', 'gemini-c'], { env });
      assertGraded(verdict);
      assert.deepEqual(
        [planted(verdict).length, verdict.critique.state, codesOf(verdict.notes)],
        [2, 'failed', ['model-failed', 'model-failed']],
      );
      for (const seat of ['mutant-generator', 'test-critic']) assert.match(verdict.producedBy[seat].failures[0].problem, problem);
      assert.match((await project.corral(['show'])).stdout, /Critique +failed: no test was read/);
    });
  }

  it('reads a fenced reply, and waits out a short 429', async () => {
    const { env } = await vendors((prompt) =>
      prompt.vendor.prompts.length === 1
        ? void prompt.response.writeHead(429, { 'retry-after': '0' }).end('{}')
        : `Here:\n\`\`\`json\n${JSON.stringify(sensible(prompt))}\n\`\`\``,
    );
    const { critique } = await new Project('js/ledger').audit(['--critic-model', 'gemini-c'], { env });
    assert.deepEqual([critique.state, critique.findings.length], ['done', 1]);
  });

  it("waits as long as Gemini's error body asks, and does not count that against the model", async () => {
    const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '3s' }];
    let busyUntil;
    const { c, env } = await vendors(({ send }) => {
      busyUntil ??= Date.now() + 2900;
      return Date.now() < busyUntil ? void send([{ error: { code: 429, message: 'Quota', details } }], 429) : { faults: [] };
    });
    const { producedBy } = await new Project('js/ledger').audit(['--mutant-model', 'gemini-c'], { env });
    assert.deepEqual(producedBy['mutant-generator'].failures, []);
    const { body } = c.requests.at(-1);
    assert.ok(body.max_tokens >= 25_000);
    assert.equal(body.response_format.json_schema.schema.properties.faults.items.properties.line.enum, undefined);
  });

  it('aborts its requests when cancelled', async () => {
    let closed = 0;
    const { a, env } = await vendors(({ response }) => void response.on('close', () => closed++));
    const run = new Project('js/ledger').corral(['audit', '--mutant-model', 'claude-a'], { env });
    await until('both requests hang', () => a.prompts.length === 2);
    run.kill('SIGINT');
    assert.equal((await run).exitCode, 130);
    await until('both are closed', () => closed === 2);
  });

  for (const [what, flags, changes, message] of [
    ['a missing key', THREE_SEATS, { GEMINI_API_KEY: '' }, /test-critic seat.*GEMINI_API_KEY is not set/],
    ['a wrong key', THREE_SEATS, { ANTHROPIC_API_KEY: 'x' }, /mutant-generator seat.*rejects the key.*ANTHROPIC_API_KEY/],
    ['an unknown model', ['--writer-model', 'gpt-z'], {}, /test-writer seat.*no model named gpt-z/],
    ['a retired model', ['--writer-model', 'claude-old'], {}, /has been retired/],
    [
      'one model under two names',
      ['--writer-model', 'claude-a', '--critic-model', 'anthropic:claude-a-20260101'],
      {},
      /are one model/,
    ],
    ['a wrong gateway', THREE_SEATS, { MODEL_BACKEND: 'claude' }, /MODEL_BACKEND must be/],
  ]) {
    it(`refuses ${what} before any work, and doctor finds it`, async () => {
      const { a, b, c, env } = await vendors();
      const [project, options] = [new Project('js/ledger'), { env: { ...env, ...changes } }];
      const { exitCode, stderr } = await project.corral(['audit', ...flags], options);
      assert.deepEqual([exitCode, stderr.split('\n').length], [2, 1]);
      assert.match(stderr, message);
      const checked = await project.corral(['doctor', ...flags], options);
      assert.deepEqual(
        [checked.exitCode, message.test(checked.stdout), [a, b, c].flatMap(({ prompts }) => prompts)],
        [1, true, []],
      );
    });
  }

  it('refuses a server that cannot be reached', async () => {
    const { b, env } = await vendors();
    b.stop();
    const { exitCode, stderr } = await new Project('js/ledger').corral(['audit', ...THREE_SEATS], { env });
    assert.deepEqual([exitCode, /test-writer seat.*cannot be reached/.test(stderr)], [2, true]);
  });

  it("sends a claude- name to the pinned gateway, without any vendor's key", async () => {
    const { a, env } = await vendors();
    const gateway = await openAi(['claude-a'], sensible, { key: 'none', limit: 'max_tokens', listsOnly: true });
    const verdict = await new Project('js/ledger').audit(['--critic-model', 'claude-a'], {
      env: { ...env, MODEL_BACKEND: gateway.url },
    });
    assert.deepEqual([verdict.producedBy['test-critic'].provider, verdict.critique.state, a.requests], ['gateway', 'done', []]);
  });

  itInFull("gives OpenAI's custom headers to OpenAI alone", async () => {
    const { b, c, env } = await vendors();
    await new Project('js/ledger').audit(['--mutant-model', 'gpt-b', '--critic-model', 'gemini-c'], {
      env: { ...env, OPENAI_CUSTOM_HEADERS: 'X-Token: secret\nAuthorization: Bearer openai-key' },
    });
    assert.equal(b.requests.at(-1).headers['x-token'], 'secret');
    assert.ok(c.prompts.length > 0);
    assert.doesNotMatch(JSON.stringify(c.requests.map(({ headers }) => headers)), /secret|openai-key/);
  });

  for (const [name, options] of [
    ['gpt-5', { limit: 'max_completion_tokens' }],
    ['codex', { respondsOnly: true }],
  ])
    it(`asks ${name} on a gateway in the way that it takes`, async () => {
      const gateway = await openAi([name], sensible, { key: 'none', ...options });
      const { critique } = await new Project('js/ledger').audit(['--critic-model', name], {
        env: { MODEL_BACKEND: gateway.url },
      });
      assert.deepEqual([critique.state, critique.findings.length], ['done', 1]);
    });

  it("discards advice when OpenRouter lets the writer's model answer", async () => {
    const fallsBack = ({ send, wrap, ...prompt }) => void send(wrap(JSON.stringify(sensible(prompt)), 'stop', 'openai/gpt-b'));
    const router = await openAi(['google/gemini-c'], fallsBack, { key: 'router-key', limit: 'max_tokens', listsOnly: true });
    const env = { ...(await vendors()).env, OPENROUTER_BASE_URL: router.url, OPENROUTER_API_KEY: 'router-key' };
    const { critique, producedBy } = await new Project('js/ledger').audit(
      ['--writer-model', 'gpt-b', '--critic-model', 'google/gemini-c'],
      { env },
    );
    assert.deepEqual([critique.state, producedBy['test-critic'].answeredAs], ['failed', ['openai/gpt-b']]);
  });
});
