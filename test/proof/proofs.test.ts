import assert from 'node:assert/strict';
import { execa } from 'execa';
import { needsGo } from '../support/go.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertOutcomes, measured, mutantOf, cli, Project } from '../support/project.ts';
import { proveAndApply } from '../support/proofs.ts';
import { needsPytest, withPytest } from '../support/python.ts';

describe('proofs for JavaScript and TypeScript', () => {
  needsJail();

  itInFull('cover state, private helpers, promises, generators, changed arguments, errors and uncalled functions', async () => {
    const project = new Project('js/provable');
    project.write({ 'test/index.js': `\uFEFF${project.read('test/index.js').replaceAll('\n', '\r\n')}` });
    const changes = [
      'this.#items.push(item); →',
      'n > 99 → false',
      '* → /',
      'yield word; →',
      'record.seen = true; →',
      "'A name is needed' → ''",
      'toUpperCase → toLowerCase',
    ];
    const verdict = await proveAndApply(project, changes, { args: ['--all-faults'] });
    assert.equal(mutantOf(verdict, '- → +').proof, undefined, 'a result that depends on the clock');
    assert.match(mutantOf(verdict, '> → >=').unproven, /^no difference in [\d,]+ tries$/);
    const text = project.read('test/index.js');
    assert.match(
      text,
      /^\uFEFF[^]*\r\n\r\n\tit\("need rejects ''", function \(\) \{\r\n\t\tassert\.throws\(function \(\) \{ lib\.need\(""\) \}, RangeError\)\r\n/,
    );
    assert.doesNotMatch(text, /[^\r]\n|;/);
  });

  itInFull('give the password check one test for each rule, the same each time', async () => {
    const project = new Project('/examples/password-js');
    const first = await project.audit(['--jobs', '1'], { prove: true });
    const verdict = await proveAndApply(project, []);
    assert.deepEqual(measured(verdict), measured(first));
    const guards = verdict.mutants.filter(({ operator }) => operator === 'delete-guard');
    assert.equal(new Set(guards.map(({ proof }) => proof ?? assert.fail())).size, 3);
    assert.deepEqual(guards[2].witness, { call: 'isStrong("Sunflower")', today: 'return false', mutated: 'return true' });
  });

  itInFull('add the import that a test needs, and pass the type check', async () => {
    const project = new Project('js/ts-jest');
    project.write({
      'src/double.ts': `${project.read('src/double.ts')}export const tag = (kind: 'a' | 'b', { loud }: { loud?: boolean } = {}) => (loud ? kind + kind : kind);\n`,
    });
    await proveAndApply(project, ['loud → false']);
    await execa('../node_modules/.bin/tsc', ['--noEmit'], { cwd: project.path });
  });

  itInFull('are held to the types that ts-jest checks, in a file that tsconfig.json leaves out', async () => {
    const project = new Project('js/ts-jest', {
      'src/size.ts': "export const size = (kind: 'a' | 'b'): number => (kind.length > 1 ? 2 : 1);\n",
      'test/size.test.ts': "import { size } from '../src/size';\nit('is small', () => {\n  expect(size('a')).toBe(1);\n});\n",
    });
    project.write({ 'tsconfig.json': project.read('tsconfig.json').replace('{', '{ "include": ["src"],') });
    const verdict = await project.audit(['src/size.ts'], { prove: true });
    assert.match(mutantOf(verdict, '2 → 3').unproven, /does not pass the project's type check/);
  });

  itInFull('are dropped if they wait for ever', async () => {
    const project = new Project(undefined, {
      'package.json': JSON.stringify({ scripts: { test: 'mocha --timeout 0' } }),
      'index.js': 'exports.isBig = (n) => n > 10;\n',
      'test/big.js': `const assert = require('node:assert');
const { isBig } = require('../index.js');
beforeEach(function (done) {
  if (this.currentTest.title === 'is small') done();
  else setInterval(() => undefined, 20);
});
it('is small', () => assert.equal(isBig(3), false));\n`,
    });
    assert.match(mutantOf(await project.audit([], { prove: true }), '> → >=').unproven, /the test written for it/);
  });

  itInFull('go into a new file where the runner collects it', async () => {
    const project = new Project('js/load-time', { 'half.js': 'export const half = (n) => n / 2;\n' });
    await proveAndApply(project, ['/ → *'], { args: ['half.js'] });
    assert.match(
      project.read('half.test.js'),
      /^import \{ expect \} from 'vitest';|^import \{ test \} from 'vitest';|^import \{ \w+, \w+ \} from 'vitest';/,
    );
  });

  it('are not searched for without a jail', async () => {
    assert.match(
      mutantOf(await new Project('js/plain').audit(['--jail', 'none'], { prove: true }), '>= → >').unproven,
      /only in a jail/,
    );
  });
});

describe('proofs for Python', () => {
  needsJail();
  needsPytest();

  itInFull('cover state, coroutines, generators, changed arguments and errors, as unittest methods', async () => {
    const project = new Project('python/provable');
    await proveAndApply(project, ['+= → -=', '* → /', 'upper → lower', 'items.append("seen") → pass', 'not name → True'], {
      ...withPytest,
      args: ['--all-faults'],
    });
    assert.match(
      project.read('test_lib.py'),
      / {4}def test_need_rejects_empty\(self\):\n {8}with self\.assertRaisesRegex\(ValueError, "A name is needed"\):\n {12}need\(""\)\n/,
    );
  });

  itInFull('give the password check one pytest function for each rule', async () => {
    const verdict = await proveAndApply(new Project('/examples/password-py'), [], withPytest);
    assert.equal(
      new Set(verdict.mutants.filter(({ operator }) => operator === 'delete-guard').map(({ proof }) => proof ?? assert.fail()))
        .size,
      3,
    );
  });
});

describe('proofs for Go', () => {
  needsJail();
  needsGo();

  itInFull('give Divide a test that dividing by zero is an error, as gofmt would write it', async () => {
    const project = new Project('/examples/divide-go', {
      'half.go': 'package divide\n\n// Half is in a file with no test.\nfunc Half(n int) int { return n / 2 }\n',
    });
    await proveAndApply(project, ['if b == 0 { return 0, ErrByZero } →', '2 → 3']);
    assert.match(project.read('divide_test.go'), /if _, err := Divide\(\d, 0\); err == nil/);
    assert.equal((await execa('gofmt', ['-l', '.'], { cwd: project.path })).stdout, '');
    await execa('go', ['test', './...'], { cwd: project.path });
  });
});

describe('corral apply', () => {
  needsJail();
  let project, verdict, original;
  before(async () => {
    project = new Project('/examples/password-js');
    assert.match((await project.corral(['apply'])).stderr, /has not been audited/);
    verdict = await project.audit([], { prove: true });
    original = { 'password.js': project.read('password.js'), 'password.test.js': project.read('password.test.js') };
  });
  afterEach(() => void project.write(original));
  const tests = () => project.read('password.test.js');

  it('prints a diff and writes nothing with --dry-run', async () => {
    assert.match((await project.corral(['apply', '--dry-run'])).stdout, /^\+test\('isStrong returns false for "Sunflower"'/m);
    assert.equal(tests(), original['password.test.js']);
  });

  itInFull('takes proofs in any order, and adds none twice', async () => {
    for (const { kills } of verdict.proofs.toReversed()) await project.corral(['apply', kills[0]]);
    const once = tests();
    assert.ok(verdict.proofs.every(({ source }) => once.includes(source)));
    await project.corral(['apply']);
    assert.equal(tests(), once);
  });

  it('places tests afresh in a changed test file, and keeps its text', async () => {
    const mine = `// Mine.\n${tests()}test('mine', () => {});`;
    await project.write({ 'password.test.js': mine }).corral(['apply']);
    assert.ok(tests().startsWith(mine) && tests().includes(verdict.proofs[0].source));
  });

  it('says so in a folder that is read-only, as pin does', async function () {
    if (process.platform !== 'linux') this.skip();
    // Permissions would not stop root.
    const readOnly = [
      '-Urm',
      'sh',
      '-c',
      'mount --bind -o ro "$PWD" "$PWD" && cd "$PWD" && exec "$@"',
      'sh',
      process.execPath,
      cli,
    ];
    for (const command of ['apply', 'pin']) {
      const { exitCode, stderr } = await execa('unshare', [...readOnly, command], {
        cwd: project.path,
        env: project.env,
        reject: false,
      });
      assert.match(stderr, /^corral: \S+ cannot be written, so nothing was changed.*read-only file system.*$/);
      assert.equal(exitCode, 2);
    }
  });

  it('refuses if the source has changed, or the mutant is unknown', async () => {
    assert.equal((await project.corral(['apply', 'nonsense'])).exitCode, 2);
    const { exitCode, stderr } = await project
      .write({ 'password.js': 'export const isStrong = () => true;\n' })
      .corral(['apply']);
    assert.deepEqual([exitCode, tests()], [2, original['password.test.js']]);
    assert.match(stderr, /no longer holds: .* has changed/);
  });
});

describe('dismissing', () => {
  needsJail();

  itInFull('by a comment, which needs a reason', async () => {
    const comment = (text) => new Project('js/plain', { 'index.js': `${text}\nexports.isAdult = (age) => age >= 18;\n` }).audit();
    const verdict = await comment('// corral-ignore boundary, number: the law decides');
    assertOutcomes(verdict, { '>= → >': 'ignored', '18 → 19': 'ignored', '>= → <': 'killed' });
    assert.deepEqual([mutantOf(verdict, '>= → >').reason, verdict.killRate], ['the law decides', 1]);
    assertOutcomes(await comment('// corral-ignore:'), { '>= → >': 'survived' });
  });
});
