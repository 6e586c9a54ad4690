// The ways in which Corral saves runs and waits. These count runs and never time them, and each outcome is the plain command's.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { needsC } from '../support/c.ts';
import { needsGo } from '../support/go.ts';
import { itInFull, needsLinux } from '../support/needs.ts';
import { assertOutcomes, codesOf, outcomesOf, processesMatching, Project } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';
import { nodeTest } from '../support/tiny.ts';

const IMPORTS = {
  mocha: "const lib = require('../index.js');",
  jest: "const lib = require('../index.js');",
  'vitest run': "import { it } from 'vitest';\nimport lib from '../index.js';",
};
const project = (command, source, tests) =>
  new Project(undefined, {
    'package.json': JSON.stringify({ scripts: { test: command } }),
    'index.js': source,
    'test/index.test.js': `${IMPORTS[command]}\nconst same = (a, b) => require('node:assert').equal(a, b);\n${tests}\n`,
  });

/** Each takes a number that is not big. */
const SIGNALLED = {
  Go: [
    needsGo,
    (small) => ({
      'go.mod': 'module big\n\ngo 1.21\n',
      'big.go': 'package big\n\ntype Truth bool\n\nfunc Big(n int) Truth {\n\treturn n > 10\n}\n',
      'big_test.go': `package big\n\nimport "testing"\n\nfunc TestBig(t *testing.T) {\n\tif Big(${small}) || !Big(50) {\n\t\tt.Error("wrong")\n\t}\n}\n`,
    }),
  ],
  Ruby: [
    needsRuby,
    (small) => ({
      'lib/big.rb': 'def big(n)\n  n > 10\nend\n',
      'test/big_test.rb': `require 'minitest/autorun'\nrequire 'big'\nclass BigTest < Minitest::Test\n  def test_big = assert_equal([false, true], [big(${small}), big(50)])\nend\n`,
    }),
  ],
  C: [
    needsC,
    (small) => ({
      Makefile: 'test:\n\tcc -o run big.c test_big.c && ./run\n',
      'big.c': 'int big(int n) {\n  return n > 10;\n}\n',
      'test_big.c': `#include <assert.h>\nint big(int);\nint main(void) {\n  assert(!big(${small}) && big(50));\n}\n`,
    }),
  ],
};

/** The verdict, and the line of each run that had a mutant on. */
async function runsIn(subject, args = [], options = {}) {
  const env = { ...options.env, NODE_DEBUG: 'corral' };
  const { stdout, stderr } = await subject.corral(['audit', '--json', '--no-prove', ...args], { ...options, env });
  return { verdict: JSON.parse(stdout), runs: stderr.split('\n').filter((line) => / ms try .*\[(?!1\])\d/.test(line)) };
}

describe('saving runs and waits', () => {
  needsLinux();

  describe('a private table', () => {
    const source = 'const RATES = { a: 2, b: 3 };\nexports.rate = (key) => {\n  return RATES[key];\n};\nexports.one = () => 1;\n';

    it('is tried by a test that reads it', async () =>
      assertOutcomes(await project('mocha', source, "it('a', () => same(lib.rate('a'), 2));").audit(), {
        '2 → 3': 'killed',
        '3 → 4': 'survived',
      }));

    it('costs no run where none does', async () => {
      const { verdict, runs } = await runsIn(project('mocha', source, "it('one', () => same(lib.one(), 1));"));
      assertOutcomes(verdict, { '2 → 3': 'survived', '3 → 4': 'survived' });
      assert.deepEqual(
        runs.filter((line) => line.endsWith(': ok')),
        [],
      );
    });

    it('is still tried where only the end of the run reads it', async () =>
      assertOutcomes(
        await project(
          'mocha',
          source,
          "it('one', () => same(lib.one(), 1));\nprocess.on('exit', () => same(lib.rate('a'), 2));",
        ).audit(),
        { '2 → 3': 'killed', '3 → 4': 'survived' },
      ));
  });

  for (const [name, [needsLanguage, filesFor]] of Object.entries(SIGNALLED))
    describe(`signals in ${name}`, () => {
      needsLanguage();

      it('spare a boundary that no test meets', async () => {
        const { verdict, runs } = await runsIn(new Project(undefined, filesFor(3)));
        assertOutcomes(verdict, { '> → >=': 'survived', '10 → 11': 'survived', '> → <=': 'killed' });
        assert.ok(runs.length > 0);
        assert.deepEqual(
          runs.filter((line) => line.endsWith(': ok')),
          [],
        );
      });

      it('do not spare one that a test meets', async () =>
        assertOutcomes(await new Project(undefined, filesFor(10)).audit(), { '> → >=': 'killed' }));
    });

  itInFull('a test file that never loads the audited one costs one run, and none once that is known', async () => {
    const subject = project('jest', 'exports.one = () => 1;\n', "it('one', () => same(lib.one(), 1));");
    subject.write({
      'test/other.test.js': "it('passes', () => {});",
      'test/wrong.test.js': "it('fails', () => expect(1).toBe(2));",
    });
    const tracesOf = async () => {
      const { stdout, stderr } = await subject.corral(['audit', '--json', '--no-prove'], { env: { NODE_DEBUG: 'corral' } });
      assert.deepEqual(codesOf(JSON.parse(stdout).notes), ['set-aside']);
      return ['other', 'wrong'].map((name) => stderr.split(`ms trace test/${name}.test.js`).length - 1);
    };
    assert.deepEqual(await tracesOf(), [1, 1]);
    subject.write({ 'index.js': 'exports.one = () => 2 - 1;\n' });
    assert.deepEqual(await tracesOf(), [0, 1]);
    subject.write({ 'test/other.test.js': "it('loads', () => void require('..'));" });
    assert.ok((await tracesOf())[0] > 0);
  });

  it('a far test file runs only if something is missed, and a check runs only the test file that has changed', async () => {
    const near = (more) => `const { one } = require('../one.js');\nit('one', () => expect(one(5)).toBe(6));\n${more}`;
    const subject = new Project(undefined, {
      'package.json': '{ "scripts": { "test": "jest" } }',
      'one.js': 'exports.one = (n) => n + 1;\n',
      'test/one.test.js': near(''),
      'test/far.test.js': "it('passes', () => {});",
    });
    const run = async (...args) => {
      const { exitCode, stderr } = await subject.corral([...args, '--json'], { env: { NODE_DEBUG: 'corral' } });
      return [exitCode, stderr.includes('ms trace test/far.test.js')];
    };
    assert.deepEqual(await run('audit', '--no-prove'), [0, false]);
    subject.write({ 'one.js': 'exports.one = (n) => (n > 9 ? 0 : n + 1);\n' });
    assert.deepEqual(await run('audit', '--no-prove'), [1, true]);
    subject.write({ 'test/one.test.js': near("it('ten', () => expect(one(10)).toBe(0));") });
    assert.deepEqual(await run('check'), [1, false]);
  });

  it('a check tries faults only against the new test, even in a file that holds a credential', async () => {
    const secret = 'q8Zr2LmX0vTa7Kd1';
    const source = 'exports.fee = (n) => (n > 9 ? 0 : 5);\n';
    const old = `const password = '${secret}';\ntest('small', () => assert.equal(lib.fee(1), 5, password));\n`;
    const subject = new Project(undefined, nodeTest(source, old));
    await subject.audit();
    const stored = join(subject.env.CORRAL_HOME, 'cache/outcomes');
    assert.ok(readdirSync(stored).every((name) => !readFileSync(join(stored, name), 'utf8').includes(secret)));

    subject.write(nodeTest(source, `${old}test('large', () => assert.equal(lib.fee(10), 0));\n`));
    const { stdout, stderr } = await subject.corral(['check', '--json'], { env: { NODE_DEBUG: 'corral' } });
    assert.ok(JSON.parse(stdout).gaps.some(({ killedBy }) => killedBy.some((id) => id.endsWith('large'))));
    assert.match(stderr, /baseline at .* 1 tests: ok/);
  });

  // Were a hang waited out, the runner's deadline would end it first, and the run would have no test that passed before it.
  for (const command of Object.keys(IMPORTS))
    it(`a promise that nothing can settle fails at once under ${command}, but one that a timer will settle does not`, async () => {
      const source = `exports.wait = (quick) => new Promise((resolve) => {
        if (quick) resolve(1);
        else setTimeout(resolve, 300, 1).unref();
      });\n`;
      const run = 'async () => same(await lib.wait(true), 1)';
      const waits = command === 'mocha' ? `it('waits', ${run}).timeout(600_000);` : `it('waits', ${run}, 600_000);`;
      const { verdict, runs } = await runsIn(project(command, source, `it('a', () => lib.wait(true) && undefined);\n${waits}`));
      assertOutcomes(verdict, { 'resolve(1); → {}': 'killed by timeout', 'quick → false': 'survived' });
      assert.ok(
        runs.some((line) => / 2 tests: timeout in /.test(line)),
        runs.join('\n'),
      );
    });

  it('a promise that nothing can settle fails at once under node:test, which has no timeout', async () => {
    const subject = new Project(undefined, {
      'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
      'index.js': 'exports.wait = () => new Promise((resolve) => {\n  resolve(1);\n});\n',
      'test/index.test.js': `const { it } = require('node:test');\nconst lib = require('../index.js');
        it('a', () => void lib.wait());
        it('waits', async () => {
          const alive = setTimeout(() => {}, 3_600_000);
          require('node:assert').equal(await lib.wait(), 1);
          clearTimeout(alive);
        });\n`,
    });
    const { verdict, runs } = await runsIn(subject);
    assertOutcomes(verdict, { 'resolve(1); →': 'killed by timeout' });
    assert.ok(
      runs.some((line) => / 2 tests: timeout in /.test(line)),
      runs.join('\n'),
    );
  });

  it('tests that run side by side are each credited with their own code', async () => {
    const source = 'exports.a = () => 1 + 1;\nexports.b = () => 2 + 3;\n';
    const test = (name, result) =>
      `it.concurrent('${name}', async () => { await null; same(lib.${name}(), ${result}); await null; });\n`;
    const verdict = await project('vitest run', source, test('a', 2) + test('b', 5)).audit();
    const killed = verdict.mutants.filter(({ outcome }) => outcome === 'killed');
    assert.equal(killed.length, verdict.mutants.length);
    const reached = verdict.tests.map(({ reached }) => reached);
    assert.ok(reached.length === 2 && reached.every((count) => count > 0 && count < killed.length), String(reached));
  });

  describe('in Python', () => {
    needsPytest();

    it('a test that needs a library to be imported late still earns only its own kills', async () => {
      const files = {
        'lazy.py': 'def load(name, tries=3):\n    __import__(name)\n    return tries > 0\n',
        'test_lazy.py':
          'import sys\nfrom lazy import load\n\ndef test_load():\n    assert "colorsys" not in sys.modules\n    assert load("colorsys")\n\ndef test_a(): pass\ndef test_b(): pass\n',
      };
      assertOutcomes(await new Project(undefined, files).audit([], withPytest), {
        '0 → 1': 'survived',
        '3 → 4': 'survived',
        '> → <=': 'killed',
      });
    });

    it('an event loop with nothing pending is stopped at once', async () => {
      const files = {
        'gate.py':
          'import asyncio\n\ndef signal(event):\n    event.set()\n\nasync def run(quick):\n    done = asyncio.Event()\n    if quick:\n        signal(done)\n    else:\n        asyncio.get_running_loop().call_later(0.2, done.set)\n    await done.wait()\n    return 1\n',
        'test_gate.py':
          'import asyncio\nfrom gate import run, signal\n\ndef test_first():\n    signal(asyncio.Event())\n\ndef test_run():\n    assert asyncio.run(run(True)) == 1\n',
      };
      const { verdict, runs } = await runsIn(new Project(undefined, files), [], withPytest);
      assertOutcomes(verdict, { 'event.set() → pass': 'killed by timeout', 'quick → False': 'survived' });
      assert.ok(runs.some((line) => / 2 tests: timeout in /.test(line)));
    });
  });

  const SUMS = [1, 2, 3, 4].map((n) => `exports.f${n} = (a) => a * ${n} + 7;\n`).join('');
  const sleeping = (seconds) =>
    project(
      'mocha',
      SUMS,
      [1, 2, 3, 4]
        .map(
          (n) =>
            `it('f${n}', () => {\n  const got = lib.f${n}(5);\n  require('child_process').execSync('sleep ${seconds}');\n  same(got, ${5 * n + 7});\n});`,
        )
        .join('\n'),
    );

  itInFull('runs that only wait do not count against --jobs', async () => {
    let [most, isOver] = [0, false];
    const auditing = sleeping(0.4173)
      .audit(['--jobs', '1'])
      .finally(() => (isOver = true));
    const count = () => processesMatching('sleep\x000.4173').length;
    for (; !isOver; await setTimeout(50)) most = Math.max(most, count());
    assert.equal((await auditing).status, 'certified');
    assert.ok(most > 1);
  });

  describe('--budget', () => {
    const quick = () => project('mocha', SUMS, "it('f1', () => same(lib.f1(5), 12));\nit('f2', () => lib.f2(1) && undefined);");

    for (const args of [[], ['--cold']]) {
      it(`leaves all unmeasured once it is spent, and keeps no such verdict ${args}`, async () => {
        const subject = quick();
        const verdict = await subject.audit(['--budget', '0.001', ...args]);
        assert.deepEqual(codesOf(verdict.reasons), ['too-many-unmeasured']);
        assert.ok(verdict.mutants.every(({ reason }) => reason === 'the time budget ran out'));
        assert.equal((await subject.audit(args, { cache: true })).status, 'needs-review');
      });
    }

    itInFull('changes no outcome if it lasts', async () => {
      const subject = quick();
      assert.deepEqual(outcomesOf(await subject.audit(['--budget', '600'])), outcomesOf(await subject.audit()));
    });

    it('takes only a number above zero', async () => {
      for (const seconds of ['0', 'soon', '']) assert.equal((await quick().corral(['audit', '--budget', seconds])).exitCode, 2);
    });
  });
});
