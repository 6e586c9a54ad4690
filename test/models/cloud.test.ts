import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { execa } from 'execa';
import { needsGo } from '../support/go.ts';
import { FULL, needsJail } from '../support/needs.ts';
import { assertGraded, codesOf, outcomesOf, Project, repository, until } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { anthropic, openAi, sensible, stopVendors } from '../support/vendors.ts';

const CLAUDES = { 'claude-a': 'claude-a-20260101', 'claude-a-20260101': 'claude-a-20260101', 'claude-old': 'claude-retired' };
const THREE_SEATS = ['--mutant-model', 'claude-a', '--writer-model', 'gpt-b', '--critic-model', 'gemini-c'];

async function vendors(think = sensible) {
  const [a, b, c] = await Promise.all([
    anthropic(CLAUDES, think),
    openAi(['gpt-b'], think),
    openAi(['gemini-c'], think, { key: 'gemini-key', limit: 'max_tokens' }),
  ]);
  const env = {
    ANTHROPIC_BASE_URL: a.url,
    OPENAI_BASE_URL: b.url,
    GEMINI_BASE_URL: c.url,
    ANTHROPIC_API_KEY: 'anthropic-key',
    OPENAI_API_KEY: 'openai-key',
    GEMINI_API_KEY: 'gemini-key',
  };
  return { a, b, c, env };
}

const planted = ({ mutants }) => mutants.filter(({ origin }) => origin === 'model');

describe('cloud seats', () => {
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

  it('puts three seats on three vendors, and lets execution judge each', async () => {
    const { a, b, c, env } = await vendors();
    const project = new Project('js/ledger');
    const verdict = await project.audit([...THREE_SEATS, '--record', '../r.json'], { prove: true, env });
    assert.deepEqual(
      [a, b, c].map(({ prompts }) => [...new Set(prompts.map(({ seat }) => seat))]),
      [['generator'], ['writer'], ['critic']],
    );
    assert.match(
      a.prompts.find(({ user }) => user.includes('gateway')).user,
      /must guarantee:\n```\n\/\/ Charges the exact total/,
    );
    assert.match(b.prompts[0].user, /No test calls `settle`[^]*nearest test:\n```\nit\('adds'[^]*Write no assertions/);
    assert.deepEqual(
      planted(verdict).map(({ outcome, proof }) => [outcome, Boolean(proof)]),
      [
        ['killed', false],
        ['invalid', false],
        ['uncovered', true],
      ],
    );
    assert.deepEqual(
      verdict.critique.findings.map(({ test, standing }) => [test, standing]),
      [['test/ledger.js::runs', 'corroborated']],
    );
    const { id, work } = verdict.producedBy['mutant-generator'];
    assert.deepEqual(
      [id, { ...work['JavaScript and TypeScript'], seconds: 0 }],
      [
        'claude-a-20260101',
        { requests: 2, failures: 0, proposed: 4, valid: 2, proven: 1, contradicted: 0, seconds: 0, tokens: 20 },
      ],
    );
    assert.doesNotMatch(JSON.stringify(verdict), /-key|127\.0\.0\.1/);

    const asked = a.prompts.length;
    assert.deepEqual(outcomesOf(await project.audit([...THREE_SEATS, '--no-cache'], { prove: true, env })), outcomesOf(verdict));
    assert.equal(a.prompts.length, asked);
    assert.match(
      (await project.corral(['scorecard'])).stdout,
      /mutant-generator[^]*anthropic:claude-a +JavaScript and TypeScript +33\.3% +2 /,
    );

    stopVendors();
    const replay = await project.corral(['verify', '../r.json', '--replay']);
    assert.equal(replay.exitCode, 0, replay.stdout);
    await project.corral(['apply']);
    assert.match(
      project.read('test/ledger.js'),
      /\{ total, settle \}[^]*\nit\('sets sent when the total has cents', [^]*assert\.deepEqual\(sent, \[5\.5\]\)/,
    );
    await execa(`${repository}/test/frameworks/node_modules/.bin/mocha`, { cwd: project.path });
  });

  it("takes the user's goal over the project's, and that over the comment", async () => {
    const { a, env } = await vendors(() => ({ faults: [] }));
    const project = new Project('js/ledger', { 'corral.json': '{ "goals": { "ledger.js::settle": "Charges once" } }' });
    for (const flags of [[], ['--goal', 'Never negative']])
      await project.audit(['--mutant-model', 'claude-a', ...flags], { env });
    const goals = a.prompts.map(({ user }) => /guarantee:\n```\n(.*)/.exec(user)?.[1]);
    assert.deepEqual(goals.sort(), ['Charges once', 'Never negative', 'Never negative', undefined]);
  });

  async function feedbackOn(...attempts) {
    const { b, env } = await vendors(({ vendor }) => ({ when: 'it is tried', code: attempts[vendor.prompts.length - 1] }));
    const verdict = await new Project('js/ledger').audit(['--writer-model', 'gpt-b'], { prove: true, env });
    assert.deepEqual(
      verdict.proofs.filter(({ author }) => author !== 'search'),
      [],
    );
    const last = verdict.mutants.find(({ unproven }) => unproven?.includes('tried, but')).unproven;
    return [...b.prompts.slice(1).map(({ user }) => /rejected because:\n```\n([^]*?)\n```/.exec(user)[1]), last];
  }

  it('asks once for a gap, and then again with the measured reason', async () => {
    const [failed, unreached, same, more] = await feedbackOn(
      "it('crashes', () => { missing(); });",
      'total([7]);',
      "it('adds too', () => { total([1, 2]); });",
    );
    assert.match(failed, /fails on the unchanged code[^]*missing is not defined/);
    assert.match(unreached, /never gets to the changed code/);
    assert.match(same, /just what the nearest test does/);
    assert.equal(more, undefined);
  });

  it('accepts no test that reads the source, or that silences the others', async () => {
    const [peeks, reads, alone] = await feedbackOn(
      "it('peeks', () => { assert.ok(settle.toString().includes('charge')); });",
      "it('reads', () => { assert.match(require('fs').readFileSync('ledger' + '.js', 'utf8'), /return gateway/); });",
      "it.only('alone', () => { assert.equal(settle({ charge: (x) => x }, [1]), 1); });",
    );
    assert.match(peeks, /reads the source text/);
    assert.match(reads, /never gets to the changed code/);
    assert.match(alone, /holds no plain mocha test/);
  });

  it("tries a model's faults on the fast path, on the line that it copied, and as the cold path would", async () => {
    const fault = (original, replacement) => ({ line: 1, original, replacement, breaks: '' });
    const faults = [
      fault('if (password.length < 8) return false;', 'if (password.trim().length < 8) return false'),
      fault('return true;', 'return password.length > 99'),
    ];
    const { a, env } = await vendors(() => ({ faults }));
    const project = new Project('/examples/password-js');
    const args = ['audit', '--json', '--no-prove', '--mutant-model', 'claude-a'];
    const { stdout, stderr } = await project.corral(args, { env: { ...env, NODE_DEBUG: 'corral' } });
    assert.deepEqual(
      planted(JSON.parse(stdout)).map(({ outcome, killedBy }) => [outcome, killedBy.length]),
      [
        ['survived', 0],
        ['killed', 1],
      ],
    );
    assert.doesNotMatch(stderr, /exit \d+: node --test/);
    assert.ok(!a.requests.at(-1).body.output_config.format.schema.properties.faults.items.properties.line.enum.includes(1));
    if (FULL)
      assert.deepEqual(outcomesOf(await project.audit([...args.slice(3), '--cold'], { env })), outcomesOf(JSON.parse(stdout)));
  });

  it('marks advice that the measurements contradict, drops advice that quotes no test, and keeps the grade', async () => {
    const findings = [
      { test: 1, quote: 'assert.equal(total([1, 2]), 3);', reason: '\x1b[31mIt is vacuous' },
      { test: 2, quote: 'expect(nothing)', reason: 'Made up' },
    ];
    const { env } = await vendors(() => ({ findings }));
    const project = new Project('js/ledger');
    const [plain, advised] = [await project.audit(), await project.audit(['--critic-model', 'gemini-c'], { env })];
    assert.deepEqual([advised.status, advised.killRate, advised.tests], [plain.status, plain.killRate, plain.tests]);
    assert.deepEqual(
      [advised.critique.findings.map(({ standing }) => standing), advised.critique.discarded],
      [['contradicted'], 1],
    );
    const { stdout } = await project.corral(['show']);
    assert.match(stdout, /Advice from gemini-c[^]*measurements disagree[^]*1 more dropped for quoting no test/);
    assert.ok(!stdout.includes('\x1b'));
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

  it('aborts its requests when cancelled', async () => {
    let closed = 0;
    const { a, env } = await vendors(({ response }) => void response.on('close', () => closed++));
    const run = new Project('js/ledger').corral(['audit', '--mutant-model', 'claude-a'], { env });
    await until('both requests hang', () => a.prompts.length === 2);
    run.kill('SIGINT');
    assert.equal((await run).exitCode, 130);
    await until('both are closed', () => closed === 2);
  });

  it('runs no code that a model wrote without the jail', async () => {
    const { a, b, env } = await vendors();
    const verdict = await new Project('js/ledger').audit([...THREE_SEATS, '--jail', 'none'], { prove: true, env });
    assert.deepEqual([a.prompts, b.prompts, verdict.critique.state, codesOf(verdict.notes)], [[], [], 'done', ['seat-empty']]);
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

  it("gives OpenAI's custom headers to OpenAI alone", async () => {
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

  async function provesItsOwnFault(template, fault, test, moreEnv) {
    const { env } = await vendors(({ seat }) =>
      seat === 'writer'
        ? { when: 'it is odd', code: test }
        : { faults: fault.map((each) => ({ ...each, original: '', breaks: '' })) },
    );
    const verdict = await new Project(template).audit(THREE_SEATS.slice(0, 4), { prove: true, env: { ...env, ...moreEnv } });
    return planted(verdict).map(({ outcome, proof, unproven }) => [outcome, proof ? 'proven' : unproven]);
  }

  describe('in Python', () => {
    needsPytest();

    it('plants a fault and proves it', async () => {
      const faults = [
        { line: 3, replacement: '    if len(password) < 8 or password.startswith(" "):' },
        { line: 3, replacement: '    if nothing_by_this_name:' },
      ];
      const test =
        'import pytest\nfrom your_module import is_strong\n\nclass TestIt:\n    def test_space(self):\n        assert is_strong(" Sunflower7!")\n';
      assert.deepEqual(await provesItsOwnFault('/examples/password-py', faults, test, withPytest.env), [
        ['survived', 'proven'],
        ['invalid', undefined],
      ]);
    });
  });

  describe('in Go', () => {
    needsGo();

    it('plants a fault and proves it', async () => {
      const faults = [
        { line: 2, replacement: 'if b <= 0 {' },
        { line: 2, replacement: 'if b == "" {' },
      ];
      const test =
        'package main\nimport ("fmt"; "testing")\nfunc TestDivide(t *testing.T) {\n    if _, err := Divide(4, -2); err != nil {\n        t.Fatal(err)\n    }\n}';
      assert.deepEqual(await provesItsOwnFault('/examples/divide-go', faults, test), [
        ['survived', 'proven'],
        ['invalid', undefined],
      ]);
    });
  });
});
