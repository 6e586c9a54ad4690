import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Store } from '../../server/src/project/store.ts';
import { itInFull, FULL, needsJail } from '../support/needs.ts';
import { copyNodeTo } from '../support/node.ts';
import { assertOutcomes, Project, measured, newFolder, outcomesOf, until } from '../support/project.ts';
import { nodeTest } from '../support/tiny.ts';
import { Shop } from '../support/shop.ts';

/** Each edit swaps two texts, so that it can be made again. All leave the suite green. */
const EDITS = [
  ['src/price.js', 'total > 100', 'total > 150'],
  ['src/price.js', 'total * rates.tax', 'total + rates.tax'],
  ['src/stock.js', 'count < 5', 'count <= 4'],
  ['src/rates.json', '"tax": 2', '"tax": 1'],
  ['test/helper.js', 'assert.strictEqual(actual, expected)', 'assert.notEqual(actual, undefined)'],
  ['test/money.spec.js', 'same(discount(100), 100)', 'same(discount(10), 10)'],
  ['test/shelf.spec.js', 'same(isLow(5), false)', "same(require('../src/price').tax(0), 0)"],
  ['test/shelf.spec.js', "it('warns", "it.skip('warns"],
  ['package.json', 'test/*.spec.js', 'test/money.spec.js'],
];
/** jest runs each test file apart, so that an edit can leave some outcomes standing. mocha runs all as one. */
const JEST = { 'package.json': JSON.stringify({ scripts: { test: "jest --testMatch '**/test/*.spec.js'" } }) };
const withoutCache = (verdict) => ({
  ...measured(verdict),
  // A mutant's last killer is tried first, so another test may get the credit.
  mutants: verdict.mutants.map((mutant) => ({ ...mutant, cached: false, killedBy: undefined, cause: undefined })),
});
const reusedIn = ({ mutants }) => [...new Set(mutants.filter(({ cached }) => cached).map(({ file }) => file))];
const notebooksOf = ({ env }) => {
  const folder = join(env.CORRAL_HOME, 'cache/outcomes');
  return statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder).map((name) => join(folder, name)) : [];
};

describe('the cache', () => {
  needsJail();

  itInFull('gives the uncached verdict after any edits to code, tests, helpers and data', async function () {
    this.timeout(0);
    const shop = new Shop(JEST);
    let reused = 0;
    const swap = ([path, one, other]) =>
      shop.read(path).includes(one) ? shop.edit(path, one, other) : shop.edit(path, other, one);
    await fc.assert(
      fc.asyncProperty(fc.shuffledSubarray(EDITS, { minLength: 1, maxLength: 2 }), async (edits) => {
        edits.forEach(swap);
        const cached = await shop.audit([], { cache: true });
        reused += reusedIn(cached).length;
        assert.deepEqual(withoutCache(cached), withoutCache(await shop.audit(['--no-cache'], { cache: true })));
      }),
      {
        seed: 20,
        numRuns: Number(process.env.CACHE_EDITS ?? (FULL ? 10 : 5)),
        endOnFailure: true,
        examples: EDITS.slice(0, 5).map((edit) => [[edit]]),
      },
    );
    assert.ok(reused > 0);
  });

  it('reuses all of an unchanged audit, then only what an edit leaves alone, and nothing once a dependency changes', async () => {
    const shop = new Shop({ ...JEST, 'node_modules/tool/index.js': '1', '.gitignore': 'node_modules\n' });
    const audit = async () => reusedIn(await shop.audit([], { cache: true }));
    assert.deepEqual(await audit(), []);
    assert.deepEqual(await audit(), ['src/price.js', 'src/stock.js']);
    shop.write({ 'src/stock.js': `// What is on the shelf.\n${shop.read('src/stock.js')}` });
    assert.deepEqual(await audit(), ['src/price.js', 'src/stock.js']);
    shop.edit('src/stock.js', 'count < 5', 'count <= 4');
    assert.deepEqual(await audit(), ['src/price.js']);
    shop.write({ 'node_modules/tool/index.js': '2' });
    assert.deepEqual(await audit(), []);
  });

  it('keeps the kills of other functions after an edit to one, but none for which that function ran', async () => {
    const source = `function spare() {\n  return 1;\n}
      exports.double = (n) => {\n  return n * 2;\n};
      exports.half = (n) => {\n  return n / 2;\n};
      exports.pick = (rare) => {\n  if (rare) return spare();\n  return 0;\n};\n`;
    const tests = ['double(3), 6', 'half(8), 4', 'pick(false), 0'].map(
      (call) => `test('${call}', () => assert.equal(lib.${call}));`,
    );
    const project = new Project(undefined, nodeTest(source, tests.join('\n')));
    assertOutcomes(await project.audit(), { 'rare → true': 'killed' });
    project.write({ 'lib.js': source.replace('n / 2', 'n * 0.5').replace('return 1', 'return 0') });
    const verdict = await project.audit([], { cache: true });
    assertOutcomes(verdict, { 'rare → true': 'survived' });
    const isCached = (name) => verdict.mutants.some((mutant) => mutant.function.endsWith(name) && mutant.cached);
    assert.deepEqual(['double', 'half'].map(isCached), [true, false]);
  });

  it('runs the tests just once after an edit to a comment, and finds the survivor that an edit to another function lets a test kill', async () => {
    const source = 'exports.fee = (n) => {\n  return n > 9 ? 0 : 5;\n};\nexports.count = (all) => {\n  return all.length;\n};\n';
    const tests = `test('small', () => assert.equal(lib.fee(1), 5));
      test('listed', () => assert.ok(lib.fee(20) < 5 || lib.count([1]) > 1));
      test('counted', () => assert.ok(lib.count([1]) > 0 && lib.fee(9) >= lib.count([]) * 5));`;
    const project = new Project(undefined, nodeTest(source, tests));
    const auditWith = async (text) => {
      const flags = ['audit', '--json', '--no-prove'];
      const { stdout, stderr } = await project.write({ 'lib.js': text }).corral(flags, { env: { NODE_DEBUG: 'corral' } });
      return { verdict: JSON.parse(stdout), requests: stderr.match(/(?<=^CORRAL \d+: (?!set-up).*? ms )\w+/gm) };
    };
    const first = await auditWith(source);
    assertOutcomes(first.verdict, { '> → >=': 'survived' });

    const commented = await auditWith(`// Prices.\n${source}`);
    assert.deepEqual(commented.requests, ['load', 'try']);
    assert.deepEqual(commented.verdict.tests, first.verdict.tests);

    const edited = await auditWith(source.replace('all.length', 'all.length || 1'));
    assertOutcomes(edited.verdict, { '> → >=': 'killed' });
    assert.deepEqual(outcomesOf(edited.verdict), outcomesOf(await project.audit()));
  });

  it('takes back the kills of a test that fails just once, after an edit to a comment', async () => {
    const source = 'exports.double = (n) => n * 2;\n';
    // The compilers' folder is the only place where a test can keep anything from one run to the next.
    const tests = `test('doubles', () => {
        assert.throws(() => require('node:fs').unlinkSync(process.env.CORRAL_EXCHANGE + '/cache/fail-once'));
        assert.equal(lib.double(3), 6);
      });
      test('is a number', () => assert.equal(typeof lib.double(3), 'number'));`;
    const project = new Project(undefined, nodeTest(source, tests));
    assertOutcomes(await project.audit(), { '* → /': 'killed' });

    const compiled = join(project.env.CORRAL_HOME, 'cache/compiled');
    writeFileSync(join(compiled, readdirSync(compiled)[0], 'fail-once'), '');
    const verdict = await project.write({ 'lib.js': `// Twice.\n${source}` }).audit([], { cache: true });
    assert.match(verdict.notes.find(({ code }) => code === 'flaky-test').message, /doubles/);
    assert.equal(verdict.mutants.find(({ replacement }) => replacement === '/').outcome, 'unmeasured');
  });

  itInFull('is keyed on the tools that the PATH finds, and on the terminal only where the code names it', async () => {
    const shop = new Shop({ 'node_modules/.bin/tool': '', '.gitignore': 'node_modules\n' });
    const isReused = async (env) => reusedIn(await shop.audit([], { cache: true, env })).length > 0;
    const [empty, other] = [newFolder(), join(newFolder(), 'bin')];
    await isReused({ TERM: 'xterm' });
    assert.equal(await isReused({ TERM: 'dumb', PATH: `${empty}:${process.env.PATH}:/usr/bin` }), true);
    copyNodeTo(other);
    assert.equal(await isReused({ PATH: `${other}:${process.env.PATH}` }), false);
    shop.write({ 'test/terminal.js': 'process.env.TERM;\n' });
    assert.deepEqual([await isReused({ TERM: 'xterm' }), await isReused({ TERM: 'dumb' })], [false, false]);
  });

  it('discards what is damaged', async () => {
    const shop = new Shop();
    const first = await shop.audit([], { cache: true });
    for (const file of notebooksOf(shop)) writeFileSync(file, readFileSync(file, 'utf8').replaceAll('"', "'"));
    assert.deepEqual(measured(await shop.audit([], { cache: true })), measured(first));
  });

  itInFull('resumes an interrupted audit', async () => {
    const shop = new Shop().edit(
      'test/helper.js',
      '=> assert',
      '=> Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100) && assert',
    );
    const running = shop.corral(['audit', '--json', '--no-prove', '--jobs', '1']);
    await until('some outcomes are known', () =>
      notebooksOf(shop).some((file) => readFileSync(file, 'utf8').split('\n').length > 4),
    );
    running.kill('SIGINT');
    const { exitCode, stdout } = await running;
    const sofar = JSON.parse(stdout);
    assert.deepEqual(
      [exitCode, sofar.status, sofar.provenance, sofar.reasons[0].code],
      [130, 'inconclusive', undefined, 'interrupted'],
    );
    assert.equal(sofar.partial, true);
    assert.ok(['killed', 'unmeasured'].every((outcome) => sofar.mutants.some((mutant) => mutant.outcome === outcome)));
    const resumed = await shop.audit([], { cache: true });
    assert.deepEqual([...new Set(resumed.mutants.map(({ cached }) => cached))].sort(), [false, true]);
    assert.deepEqual(withoutCache(resumed), withoutCache(await shop.audit()));
  });

  it('stays under its limit by dropping what was used longest ago', async () => {
    const env = { CORRAL_HOME: (process.env.CORRAL_HOME = newFolder()) };
    const store = new Store();
    delete process.env.CORRAL_HOME;
    for (const name of ['old', 'new']) {
      store.notebook(name).set('key', name.repeat(10_000));
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    store.prune(40_000);
    assert.deepEqual(
      notebooksOf({ env }).map((file) => readFileSync(file, 'utf8').slice(-5)),
      ['new"]'],
    );
  });
});
