import assert from 'node:assert/strict';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { itInFull, needsJail } from '../support/needs.ts';
import { codesOf, mutantOf } from '../support/project.ts';
import { functionsOf, Shop } from '../support/shop.ts';

const SINCE = ['--since', 'main'];
const linesOf = ({ mutants }) => [
  ...new Set(mutants.filter(({ origin }) => origin !== 'fake').map(({ location }) => location.start.line)),
];

describe('an audit of a change', () => {
  needsJail();

  it('takes the changed lines alone, committed or not, and not what main has done since', async () => {
    const shop = new Shop();
    shop.git('checkout', '-b', 'work');
    shop.edit('src/price.js', 'total * rates.tax', 'rates.tax * total').commit();
    shop.git('checkout', 'main');
    shop.edit('src/price.js', 'total > 100', 'total > 101').commit();
    shop.git('checkout', 'work');
    shop.write({ 'src/fresh.js': 'exports.half = function half(n) {\n  return n / 2;\n};\n' });
    const verdict = await shop.audit(SINCE);
    assert.deepEqual(functionsOf(verdict), ['half', 'tax']);
    assert.deepEqual(linesOf(verdict), [2, 9]);
  });

  it('says so, and signs nothing, when nothing auditable changed', async () => {
    const shop = new Shop().write({ 'README.md': 'A shop.\n' });
    shop.write({ 'src/stock.js': shop.read('src/stock.js').replaceAll('\n', '\r\n') });
    const { exitCode, stdout } = await shop.corral(['audit', ...SINCE]);
    assert.equal(exitCode, 0);
    assert.match(stdout, /[Nn]othing/);
    assert.ok(!existsSync(join(shop.env.CORRAL_HOME, 'ledger/00000001.json')));
  });

  it('follows a rename that is not even staged', async () => {
    const shop = new Shop({ 'src/index.js': "module.exports = require('./price');\n" });
    shop.edit('test/money.spec.js', '../src/price', '../src').commit();
    renameSync(join(shop.path, 'src/price.js'), join(shop.path, 'src/cost.js'));
    shop.edit('src/index.js', './price', './cost').edit('src/cost.js', 'total * rates.tax', 'rates.tax * total');
    assert.deepEqual(functionsOf(await shop.audit(SINCE)), ['tax']);
  });

  it('works from a subfolder of a project that is a subfolder of a worktree', async () => {
    const shop = new Shop({}, '..');
    shop.git('worktree', 'add', '-b', 'work', '../tree');
    shop.path = join(shop.base, 'tree/project');
    shop.edit('src/stock.js', 'count < 5', '5 > count');
    const verdict = await shop.audit(SINCE, { cwd: join(shop.path, 'test') });
    assert.deepEqual(
      verdict.files.map(({ path }) => path),
      ['project/src/stock.js'],
    );
    assert.equal(mutantOf(verdict, '> → >=').outcome, 'killed');
  });

  const RESTOCK = 'exports.restock = function restock(count) {\n  if (count > 20) return 0;\n  return 20 - count;\n};\n';
  const withFeature = (shop) =>
    shop
      .write({ 'src/stock.js': `${shop.read('src/stock.js')}\n${RESTOCK}` })
      .edit('test/shelf.spec.js', '{ isLow }', '{ isLow, restock }')
      .edit('test/shelf.spec.js', "it('is content", "it('restocks', () => same(restock(3), 17));\nit('is content");

  it('pulls in no old code for a test that is only added, as `list` foretells', async () => {
    const shop = withFeature(new Shop());
    const verdict = await shop.audit(SINCE);
    assert.deepEqual([functionsOf(verdict), verdict.change.weakened], [['restock'], []]);
    const listed = JSON.parse((await shop.corral(['list', '--json', ...SINCE])).stdout);
    assert.deepEqual(
      listed.mutants.map(({ id }) => id),
      verdict.mutants.map(({ id }) => id),
    );
  });

  it('names a skipped test only in a file that the change touches', async () => {
    const skipping = (name) => `const { restock } = require('../src/stock');\nit.skip('${name}', () => restock());\n`;
    const shop = new Shop().write({ 'test/old.spec.js': skipping('old') });
    shop.commit();
    const { tests } = await withFeature(shop)
      .write({ 'test/new.spec.js': skipping('new') })
      .audit(SINCE);
    assert.deepEqual(
      tests.filter(({ why }) => why === 'skipped').map(({ name }) => name),
      ['new'],
    );
  });

  it('names what an edited test no longer catches, and keeps that out of the rate', async () => {
    const { killRate } = await withFeature(new Shop()).audit(SINCE);
    const shop = withFeature(new Shop()).edit('test/shelf.spec.js', 'same(isLow(5), false)', 'isLow(5)');
    const verdict = await shop.audit([...SINCE, '--min-kill-rate', '0']);
    const old = verdict.mutants.filter((mutant) => mutant.function === 'isLow');
    assert.deepEqual([verdict.killRate, codesOf(verdict.reasons)], [killRate, ['tests-weakened']]);
    assert.deepEqual(
      old.map(({ id }) => id),
      verdict.change.weakened,
    );
    assert.deepEqual([mutantOf(verdict, '< → <=').outcome, old.every(({ outsideChange }) => outsideChange)], ['survived', true]);
  });

  it('reports nothing old where an edited test is as strong as before, though the old code has gaps', async () => {
    const shop = new Shop().edit('test/money.spec.js', 'discount(200) < 200', '200 > discount(200)');
    const { exitCode, stdout } = await shop.corral(['audit', '--json', ...SINCE]);
    const { gaps, mutants, files, change } = JSON.parse(stdout);
    assert.deepEqual([exitCode, gaps, mutants, files, change.weakened], [0, [], [], [], []]);
  });

  it('takes what a deleted test file caught', async () => {
    const shop = new Shop();
    rmSync(join(shop.path, 'test/shelf.spec.js'));
    const verdict = await shop.audit(SINCE);
    assert.deepEqual([functionsOf(verdict), codesOf(verdict.reasons)], [['isLow'], ['tests-weakened']]);
  });

  it('takes what the users of a changed helper caught', async () => {
    const shop = new Shop().edit('test/helper.js', 'assert.strictEqual(actual, expected)', 'assert.ok(true)');
    assert.deepEqual(functionsOf(await shop.audit(SINCE)), ['discount', 'isLow', 'tax']);
  });

  it('sees that a new test with `only` switches the others off', async () => {
    const shop = new Shop().write({ 'test/new.spec.js': "it.only('is new', () => require('../src/stock').isLow(1));\n" });
    assert.deepEqual(codesOf((await shop.audit(SINCE)).reasons), ['tests-weakened']);
  });

  itInFull('runs the merge base in Go, where a new test file would not compile with the old code', async () => {
    const test = (name, body) => `package shop\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\t${body}\n}\n`;
    const low = 'package shop\n\nfunc Low(n int) bool { return n < 5 }\n';
    const shop = new Shop({
      'go/go.mod': 'module shop\n\ngo 1.20\n',
      'go/low.go': low,
      'go/low_test.go': test('Low', 'if Low(5) || !Low(4) {\n\t\tt.Fatal("wrong")\n\t}'),
    });
    shop.edit('go/low_test.go', 'Low(5) || ', '').write({
      'go/low.go': `${low}\nfunc Twice(n int) int { return 2 * n }\n`,
      'go/twice_test.go': test('Twice', 'if Twice(3) != 6 {\n\t\tt.Fatal("wrong")\n\t}'),
    });
    const verdict = await shop.audit(SINCE);
    assert.ok(verdict.change.weakened.includes(mutantOf(verdict, '< → <=').id), JSON.stringify(verdict.notes));
  });

  const LOOSENINGS = {
    'lowers the bar': { minKillRate: 0.1 },
    'excludes src/stock.js': { exclude: ['src/stock.js'] },
  };
  for (const [what, config] of Object.entries(LOOSENINGS)) {
    it(`needs review when it ${what}, and is judged by the old rules`, async () => {
      const shop = new Shop().edit('src/stock.js', 'count < 5', '5 > count').write({ 'corral.json': JSON.stringify(config) });
      const verdict = await shop.audit(SINCE);
      assert.deepEqual([verdict.status, verdict.minKillRate, functionsOf(verdict)], ['needs-review', 0.8, ['isLow']]);
      assert.ok(verdict.reasons.find(({ code }) => code === 'rules-loosened').message.includes(what));
    });
  }

  it('needs review for a loosening that comes with no code', async () => {
    const shop = new Shop().write({ 'corral.json': '{ "minKillRate": 0 }' });
    const { exitCode, stdout } = await shop.corral(['audit', '--json', ...SINCE]);
    assert.deepEqual([exitCode, codesOf(JSON.parse(stdout).reasons)], [1, ['rules-loosened']]);
  });

  it('cannot pin its own tests', async () => {
    const shop = new Shop();
    await shop.corral(['pin']);
    shop.commit();
    shop.edit('test/shelf.spec.js', 'warns of few', 'warns');
    await shop.corral(['pin']);
    assert.match((await shop.audit(SINCE)).reasons[0].message, /test\/shelf\.spec\.js/);
  });

  it('refuses an unknown ref and a shallow clone, with the fix', async () => {
    const shop = new Shop();
    const unknown = await shop.corral(['audit', '--since', 'origin/nowhere']);
    assert.deepEqual([unknown.exitCode, /git fetch/.test(unknown.stderr)], [2, true]);

    shop.git('checkout', '-b', 'work');
    shop.edit('src/stock.js', '5', '6').commit();
    shop.git('clone', '--depth', '1', '--no-single-branch', `file://${shop.path}`, '../shallow');
    const shallow = await shop.corral(['audit', '--since', 'origin/main'], { cwd: join(shop.base, 'shallow') });
    assert.deepEqual([shallow.exitCode, /--unshallow/.test(shallow.stderr)], [2, true]);
  });
});
