// An audit of some lines or a function, a partial one, and the log of them.
import assert from 'node:assert/strict';
import { needsJail } from '../support/needs.ts';
import { Project } from '../support/project.ts';
import { functionsOf, Shop } from '../support/shop.ts';

const json = async (running) => JSON.parse((await running).stdout);

describe('a scope', () => {
  const CALL =
    'exports.f = function f(a, b) {\n  console.log(a);\n  send(\n    a,\n    // Why.\n    b,\n  );\n  return a + b;\n};\n';
  const operatorsOn = async (lines) =>
    (await json(new Project(undefined, { 'f.js': CALL }).corral(['list', '--json', `f.js:${lines}`]))).mutants.map(
      ({ operator }) => operator,
    );

  it('has the faults that begin on its lines, or else the narrowest around them', async () => {
    assert.deepEqual(await Promise.all(['6', '5', '2'].map(operatorsOn)), [['delete-statement'], [], []]);
  });

  for (const [args, message] of [
    [['src/price.js:9-4'], /no range/],
    [['src/price.js:400'], /only 10 lines/],
    [['src:1-2'], /is a folder/],
    [['src/price.js', '--function', 'nothing'], /no function `nothing`.*discount, tax/],
  ]) {
    it(`is refused as ${args.join(' ')}`, async () => {
      const { exitCode, stderr } = await new Project('js/shop').corral(['list', ...args]);
      assert.equal(exitCode, 2);
      assert.match(stderr, message);
    });
  }

  describe('of an audit', () => {
    needsJail();

    it('is some lines or a function, and the log gives each with the change in its rate', async () => {
      const shop = new Shop();
      const other = new Shop();
      other.env = shop.env;
      await other.audit(['src/stock.js']);
      const lines = await shop.audit(['src/price.js:4-5']);
      assert.deepEqual(
        [...new Set(lines.mutants.filter(({ origin }) => origin !== 'fake').map(({ location }) => location.start.line))],
        [4, 5],
      );
      const before = await shop.audit(['--function', 'tax']);
      assert.deepEqual([functionsOf(before), before.files.length], [['tax'], 1]);
      shop.edit('test/money.spec.js', "it('taxes'", "it.skip('taxes'");
      const after = await shop.audit(['--function', 'tax']);

      const rows = (await shop.corral(['log'])).stdout.split('\n');
      const commit = shop.git('rev-parse', '--short=7', 'HEAD').trim();
      assert.equal(rows.length, 3);
      assert.match(rows[0], new RegExp(`^ +2 .* ${commit} .* src/price.js, lines 4-5$`));
      assert.ok(rows[2].endsWith(` ${(100 * (after.killRate - before.killRate)).toFixed(1)}  tax, in src/price.js`), rows[2]);
      assert.equal((await shop.corral(['log', '--all'])).stdout.split('\n').length, 4);
    });
  });
});

describe("a file's audit", () => {
  needsJail();

  it('names a skipped test only in a test file that has to do with it', async () => {
    const header = "const { it } = require('node:test');\n";
    const { tests } = await new Project(undefined, {
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'fee.js': 'exports.fee = (n) => n + 1;\n',
      'app.js': "exports.charge = require('./fee').fee;\n",
      'fee.test.js': `${header}it('adds', () => require('assert').equal(require('./fee').fee(1), 2));\nit.skip('rounds');\n`,
      'pages.test.js': `${header}it('starts', () => void require('./app'));\nit.skip('draws');\n`,
    }).audit(['fee.js']);
    assert.deepEqual(
      tests.filter(({ why }) => why === 'skipped').map(({ name }) => name),
      ['rounds'],
    );
  });
});

describe('a partial audit', () => {
  needsJail();
  const HEAD =
    "const assert = require('node:assert');\nconst { test } = require('node:test');\nconst { shipping } = require('./fees');\n";
  const SHIPS = "test('ships', () => {\n  assert.equal(shipping(10), 5);\n  assert.equal(shipping(90), 0);\n});\n";
  const FILES = {
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'fees.js': 'exports.shipping = function shipping(total) {\n  return total >= 50 ? 0 : 5;\n};\n',
    'fees.test.js': HEAD + SHIPS,
    'slow.test.js':
      "require('node:test')('waits', () => process.env.HANG && require('node:child_process').execSync('sleep 86394'));\n",
  };

  it('keeps its provisional gaps, is never signed, and can be shown, proven, applied and checked', async () => {
    const project = new Project(undefined, FILES);
    const verdict = await project.audit(['--budget', '8', '--pass-env', 'HANG'], { env: { HANG: 'yes' } });
    assert.deepEqual(
      [verdict.status, verdict.partial, verdict.killRate, verdict.provenance],
      ['inconclusive', true, null, undefined],
    );
    assert.ok(verdict.gaps.length > 0 && verdict.gaps.every(({ provisional }) => provisional));
    assert.ok(!verdict.mutants.some(({ outcome }) => outcome === 'survived'), 'a test has yet to meet them');
    for (const format of ['text', 'markdown', 'html'])
      assert.match((await project.corral(['show', '--format', format])).stdout, /Partial, and not signed/);

    const proven = await json(project.corral(['prove', '--json']));
    assert.deepEqual([proven.partial, proven.provenance, proven.proofs.length > 0], [true, undefined, true]);
    assert.equal((await project.corral(['apply'])).exitCode, 0);
    const checked = await json(project.corral(['check', '--json']));
    assert.deepEqual([checked.partial, checked.gaps.some(({ state }) => state === 'closed')], [true, true]);
    assert.equal((await json(project.corral(['log', '--json']))).total, 0);
  });

  it('ends a set-up that hangs, and names it', async () => {
    const project = new Project(undefined, { ...FILES, 'corral.json': '{ "setup": "sleep 86393" }' });
    const { partial, reasons } = await project.audit(['--budget', '1']);
    assert.equal(partial, true);
    assert.match(reasons[0].message, /set-up command, `sleep 86393`/);
  });
});
