import assert from 'node:assert/strict';
import { execa } from 'execa';
import { needsGo } from '../support/go.ts';
import { itInFull, FULL, needsJail } from '../support/needs.ts';
import { codesOf, outcomesOf, Project, repository } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { stopVendors } from '../support/vendors.ts';
import { planted, THREE_SEATS, vendors } from '../support/cloud.ts';

describe('cloud seats', () => {
  needsJail();
  afterEach(stopVendors);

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
    assert.match(b.prompts[0].user, /10: module\.exports[^]*it\('adds'[^]*Gap 1[^]*No test calls `settle`[^]*Line 7:\n- /);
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
      /\{ total, settle \}[^]*\}\);\n\nit\('charges the exact total', [^]*\}\);\n\nit\('runs'/,
    );
    await execa(`${repository}/test/frameworks/node_modules/.bin/mocha`, { cwd: project.path });
  });

  itInFull("takes the user's goal over the project's, and that over the comment", async () => {
    const { a, env } = await vendors(() => ({ faults: [] }));
    const project = new Project('js/ledger', { 'corral.json': '{ "goals": { "ledger.js::settle": "Charges once" } }' });
    for (const flags of [[], ['--goal', 'Never negative']])
      await project.audit(['--mutant-model', 'claude-a', ...flags], { env });
    const goals = a.prompts.map(({ user }) => /guarantee:\n```\n(.*)/.exec(user)?.[1]);
    assert.deepEqual(goals.sort(), ['Charges once', 'Never negative', 'Never negative', undefined]);
  });

  itInFull("tries a model's faults on the fast path, on the line that it copied, and as the cold path would", async () => {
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

  itInFull('marks advice that the measurements contradict, drops advice that quotes no test, and keeps the grade', async () => {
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

  it('runs no code that a model wrote without the jail', async () => {
    const { a, b, env } = await vendors();
    const verdict = await new Project('js/ledger').audit([...THREE_SEATS, '--jail', 'none'], { prove: true, env });
    assert.deepEqual([a.prompts, b.prompts, verdict.critique.state, codesOf(verdict.notes)], [[], [], 'done', ['seat-empty']]);
  });

  async function provesItsOwnFault(template, fault, test, moreEnv) {
    const { env } = await vendors(({ seat }) =>
      seat === 'writer'
        ? { tests: [{ gaps: [1], before: null, ...test }] }
        : { faults: fault.map((each) => ({ ...each, original: '', breaks: '' })) },
    );
    const verdict = await new Project(template).audit(THREE_SEATS.slice(0, 4), { prove: true, env: { ...env, ...moreEnv } });
    return planted(verdict).map(({ outcome, proof, unproven }) => [outcome, proof ? 'proven' : unproven]);
  }

  describe('in Python', () => {
    needsPytest();

    itInFull('plants a fault and proves it', async () => {
      const faults = [
        { line: 3, replacement: '    if len(password) < 8 or password.startswith(" "):' },
        { line: 3, replacement: '    if nothing_by_this_name:' },
      ];
      const test = { file: 'test_password.py', code: 'def test_space():\n    assert is_strong(" Sunflower7!")' };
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
      const code =
        'func TestNegative(t *testing.T) {\n    if _, err := Divide(4, -2); err != nil {\n        t.Fatal(err)\n    }\n}';
      const test = { file: 'divide_test.go', code, imports: ['import ("fmt"; "testing")'] };
      assert.deepEqual(await provesItsOwnFault('/examples/divide-go', faults, test), [
        ['survived', 'proven'],
        ['invalid', undefined],
      ]);
    });
  });
});
