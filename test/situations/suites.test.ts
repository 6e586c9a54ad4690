import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertGraded, assertOutcomes, assertRefused, check, codesOf, measured, mutantOf, Project } from '../support/project.ts';
import { proveAndApply } from '../support/proofs.ts';

const withTest = (body) => ({ 'test/more.js': `const assert = require('node:assert');\nit('is awkward', ${body});\n` });

describe('awkward suites', () => {
  needsJail();

  it('finds tests by coverage, whatever their file is called', async () => {
    const verdict = await check('js/plain', { '>= → >': 'survived', '>= → <': 'killed by assertion' });
    assert.deepEqual(mutantOf(verdict, '>= → <').killedBy, ['test/unrelated-name.js::knows an adult']);
  });

  it('refuses when a test that loads the code fails', async () => {
    const project = new Project('js/plain', withTest("() => assert.equal(require('..').isAdult(1), 'wrong answer')"));
    assertRefused(await project.audit(), 'failing-tests', /test\/more\.js::is awkward/, /wrong answer/);
    assertRefused(await project.audit(['--cold']), 'failing-tests', /is awkward/);
  });

  it('sets an unrelated failing test aside', async () => {
    const verdict = await new Project('js/plain', withTest('() => assert.fail()')).audit();
    assertOutcomes(verdict, { '>= → >': 'survived', '>= → <': 'killed' });
    assert.deepEqual(codesOf(verdict.notes), ['set-aside']);
    assert.match(verdict.notes[0].message, /is awkward/);
  });

  it('lets only the test step of a script judge', () =>
    check('js/lint-in-script', { '>= → >': 'survived' }, { args: ['index.js'] }));

  it('asks for the test step where it cannot be told apart', async () => {
    assertRefused(
      await new Project('js/lint-in-script').audit(['index.js', '--', 'sh', 'check.sh']),
      'not-only-tests',
      /test step alone/,
    );
  });

  it('refuses a suite that runs no test', async () => {
    const project = new Project('js/plain', { 'test/unrelated-name.js': "require('..');\n" });
    assertRefused(await project.audit(), 'no-tests');
    assertRefused(await project.audit(['--cold']), 'no-tests');
    assertRefused(await project.audit(['--', 'true']), 'no-tests');
  });

  it('says when no test loads the file', async () => {
    const options = { files: { 'lonely.js': 'exports.f = (n) => n + 2;\n' }, args: ['lonely.js'] };
    const verdict = await check('js/plain', { '+ → -': 'uncovered' }, options);
    assert.deepEqual(verdict.notes, [{ code: 'not-loaded', message: 'No test loads lonely.js.' }]);
  });

  it("says that a script's browser tests were left out", async () => {
    const project = new Project('js/plain');
    const manifest = JSON.parse(project.read('package.json'));
    project.write({ 'package.json': JSON.stringify({ ...manifest, scripts: { test: 'mocha && playwright test' } }) });
    const verdict = await project.audit();
    assert.equal(verdict.status, 'needs-review');
    assert.match(verdict.notes.find(({ code }) => code === 'left-out').message, /^`playwright test` needs a browser/);
  });

  it('names the built copy that the tests load', async () => {
    assertRefused(await new Project('js/built-copy').audit(['src']), 'other-copy', /lib\/double\.js/);
  });

  it('does not take a namesake for a copy', async () => {
    const files = {
      'bin/double.js': "process.stdout.write(String(require('../lib/double').double(Number(process.argv[2]))));\n",
    };
    assertOutcomes(await new Project('js/built-copy', files).audit(['bin']), { '2 → 3': 'uncovered' });
  });

  itInFull("runs the script's build step where the tests need it", () => check('js/needs-build', { '* → /': 'killed' }));

  it('gives no grade to a file with nothing to mutate', async () => {
    assertRefused(await new Project('js/plain', { 'types.ts': 'export type A = 1;\n' }).audit(['types.ts']), 'nothing-planted');
  });

  it('switches coverage thresholds off', () => check('js/coverage-threshold', { 'n < 0 → true': 'survived' }));

  it('selects tests that share a name or have an odd one', async () => {
    const verdict = await check('js/awkward-names', { '1 → 0': 'killed' });
    assert.deepEqual(
      ['1 → 0', '2 → 3', '3 → 4'].flatMap((change) => mutantOf(verdict, change).killedBy),
      ['test/index.js::a/b (c).*', 'test/index.js::a/b (c).* (2)', 'test/index.js::row 3'],
    );
  });

  it('names a flaky test and gives it no kill', async () => {
    const verdict = await new Project('js/flaky').audit();
    assertOutcomes(verdict, { '* → /': 'killed' });
    assert.match(verdict.notes.find(({ code }) => code === 'flaky-test').message, /is moody/);
    assert.ok(verdict.mutants.filter((mutant) => mutant.function === 'half').every(({ outcome }) => outcome !== 'killed'));
  });

  it('runs any command cold', async () => {
    const expected = { '>= → >': 'survived', '>= → <': 'killed by assertion', '1 → 0': 'uncovered' };
    await check('js/tape', expected, { path: 'cold', args: ['--', 'node', '-e', 'require("./test")'] });
  });

  itInFull('follows tape, and proves in its style', async () => {
    const project = new Project('js/tape');
    await check(project, { '>= → >': 'survived', '>= → <': 'killed by assertion', '1 → 0': 'uncovered' }, { cold: true });
    await proveAndApply(project, ['>= → >']);
    assert.match(project.read('test/index.js'), /t\.equal\(.*isAdult\(18\), true\)/);
  });

  itInFull('follows ava, and proves in its style', async () => {
    const project = new Project('js/tape', {
      'package.json': JSON.stringify({ scripts: { test: 'ava' } }),
      'test/index.js':
        "const test = require('ava');\nconst { isAdult } = require('..');\n\ntest('knows an adult', (t) => {\n  t.is(isAdult(30), true);\n});\n",
    });
    await proveAndApply(project, ['>= → >']);
    assert.match(project.read('test/index.js'), /t\.is\(isAdult\(18\), true\)/);
  });

  itInFull('builds unasked where the tests load a compiled sibling', async () => {
    const files = {
      'package.json': JSON.stringify({
        scripts: { build: 'tsc --module commonjs --noCheck --noResolve double.ts', test: 'mocha' },
      }),
      'double.ts': 'export const double = (count: number) => count * 2;\n',
      'double.js': 'exports.double = (count) => count * 2;\n',
      'test/double.js': "it('doubles', () => require('node:assert').equal(require('../double').double(3), 6));\n",
    };
    const verdict = await check(undefined, { '* → /': 'killed' }, { files });
    assert.deepEqual(
      verdict.files.map(({ path }) => path),
      ['double.ts'],
    );
  });

  itInFull('steps down to the cold path for a function whose switched code does not pass', async () => {
    const files = withTest("() => assert.equal(String(require('..').isAdult).length < 40, true)");
    const verdict = await check('js/plain', { '>= → >': 'survived', '>= → <': 'killed' }, { files });
    assert.deepEqual(codesOf(verdict.notes), ['stepped-down']);
  });

  itInFull('gives the same verdict at any number of workers', async () => {
    const project = new Project('js/memo-cache');
    assert.deepEqual(measured(await project.audit(['--jobs', '3'])), measured(await project.audit(['--jobs', '1'])));
  });

  itInFull("shows tests the user's terminal, and only the colour settings that the user made", async () => {
    const project = new Project('js/plain', {
      'shout.js':
        "exports.shout = (text) => (process.env.TERM === 'xterm' && !process.env.NO_COLOR ? text.toUpperCase() : text);\n",
      ...withTest("() => assert.equal(require('../shout').shout('a'), 'A')"),
    });
    const auditWith = (NO_COLOR) => project.audit(['shout.js'], { env: { TERM: 'xterm', NO_COLOR } });
    assertOutcomes(await auditWith(undefined), { 'toUpperCase → toLowerCase': 'killed by assertion' });
    assertRefused(await auditWith('1'), 'failing-tests');
  });

  describe('that need what the jail withholds', () => {
    itInFull('a variable', async () => {
      const project = new Project('js/plain', withTest("() => assert.ok(require('..') && process.env.SHOP_TOKEN)"));
      const env = { SHOP_TOKEN: 'secret' };
      assertRefused(await project.audit([], { env }), 'failing-tests', /--pass-env SHOP_TOKEN/);
      const verdict = await project.audit(['--pass-env', 'SHOP_TOKEN'], { env });
      assertGraded(verdict);
      assert.deepEqual(verdict.run.grants.passEnv, ['SHOP_TOKEN']);
    });

    it('but not a variable that the jail passes on', async () => {
      const project = new Project('js/plain', withTest("() => assert.ok(require('..') && !process.env.TERM)"));
      const verdict = await project.audit([], { env: { TERM: 'xterm' } });
      assertRefused(verdict, 'failing-tests');
      assert.doesNotMatch(JSON.stringify(verdict), /--pass-env TERM/);
    });

    itInFull("a path, granted in the user's own settings", async () => {
      const project = new Project('js/plain');
      const data = join(project.base, 'data.txt');
      writeFileSync(data, '');
      project.write(withTest(`() => void (require('..') && require('node:fs').readFileSync('${data}'))`));
      assertRefused(await project.audit(), 'failing-tests', new RegExp(`--mount ${data}`));
      project.write({ '../corral-home/config.json': JSON.stringify({ mounts: [data] }) });
      assertGraded(await project.audit());
    });

    it('a local server', async () => {
      const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
      await once(server, 'listening');
      const connect = `require('node:net').connect(${server.address().port}, '127.0.0.1').resume().on('close', (failed) => failed || done()).on('error', done)`;
      const project = new Project('js/plain', withTest(`(done) => void (require('..') && ${connect})`));
      try {
        assertRefused(await project.audit(), 'failing-tests', /--allow-port \d+/, /ECONNREFUSED/);
        assertGraded(await project.audit(['--allow-network']));
      } finally {
        server.close();
      }
    });
  });
});
