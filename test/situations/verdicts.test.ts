// Ways in which a fast rung could give another outcome than the plain command. Each expected value is the plain command's.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { attempt } from '../../server/src/support/attempt.ts';
import { needsGo } from '../support/go.ts';
import { itInFull, FULL, needsLinux } from '../support/needs.ts';
import { assertOutcomes, assertRefused, check, codesOf, processesMatching, Project, until } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';

const script = (test, more) => JSON.stringify({ scripts: { test }, ...more });
const mocha = (source, test, command = 'mocha') => ({
  'package.json': script(command),
  'index.js': source,
  'test/index.js': `const assert = require('node:assert');\nconst lib = require('..');\n${test}\n`,
});
const expect = (expected, files, options) => check(undefined, expected, { files, ...options });
const POSTAGE = 'exports.postage = (grams) => (grams > 20 ? grams * 3 : 60);\n';
const killsIn = ({ mutants }) => mutants.filter(({ outcome }) => outcome === 'killed').map(({ id }) => id);

describe('no wrong verdict', () => {
  needsLinux();

  describe('from the clock or from chance', () => {
    itInFull('a test process that stands still for longer than its deadline', async () => {
      const test =
        "it('posts', () => {\n  const price = lib.postage(30);\n  require('child_process').execSync('sleep 0.1731');\n  assert.ok(price);\n});";
      const project = new Project(undefined, mocha(POSTAGE, test));
      const auditing = project.audit(['--jobs', '1']);
      const seen = new Set();
      await until('mutants are being tried', () => processesMatching('0.1731').forEach((pid) => seen.add(pid)) ?? seen.size > 12);
      const own = processesMatching('mocha').filter((pid) =>
        attempt(() => readFileSync(`/proc/${pid}/mountinfo`, 'utf8'))?.includes(project.path),
      );
      const signalAll = (signal) =>
        own.forEach((pid) => processesMatching('mocha').includes(pid) && attempt(() => process.kill(Number(pid), signal)));
      assert.notDeepEqual(own, []);
      signalAll('SIGSTOP');
      await setTimeout(8000);
      signalAll('SIGCONT');
      const verdict = await auditing;
      assert.deepEqual([killsIn(verdict), verdict.notes], [killsIn(await project.audit()), []]);
    });

    for (const args of [[], ['--cold']])
      it(`a test that fails one time in five ${args}`, async () => {
        const test = "it('posts', () => assert.ok(lib.postage(30) && require('node:crypto').randomInt(5) > 0));";
        for (let audits = 0; audits < (FULL ? 10 : 1); audits++) {
          const verdict = await new Project(undefined, mocha(POSTAGE, test)).audit(args);
          const wrong = verdict.mutants.filter(({ outcome, replacement }) => outcome === 'killed' && replacement !== 'undefined');
          assert.deepEqual(wrong, []);
          assert.ok(!codesOf(verdict.reasons).includes('no-tests'));
        }
      });

    it('a loop that a mutant makes long, but not endless', () =>
      expect(
        { 'rough → false': 'survived', '++ → --': 'killed by timeout' },
        mocha(
          'exports.half = (x, rough) => {\n  let y = 0;\n  for (let n = 0, turns = rough ? 100 : 2e7; n < turns; n++) y = (y + x / 2) / 2;\n  return y;\n};\n',
          "it('halves', () => assert.equal(lib.half(8, true), 4));",
        ),
      ));
  });

  describe('from switched text', () => {
    const READERS = { function: 'String(lib.postage)', file: "require('node:fs').readFileSync('index.js', 'utf8')" };
    for (const [what, text] of Object.entries(READERS))
      it(`a test that reads the text of a ${what}`, async () => {
        const test = `it('names its limit', () => assert.match(${text}, /20/));\nit('posts', () => assert.equal(lib.postage(30), 90));`;
        const { notes } = await expect(
          { '20 → 21': 'killed', '> → >=': 'survived', '60 → 61': 'uncovered' },
          mocha(POSTAGE, test),
        );
        assert.match(notes[0].message, /read the text of (`postage`|index\.js)/);
      });

    itInFull('a function that runs in another realm steps down by itself', async () => {
      const source = `${POSTAGE}exports.stamps = (price) => (price >= 100 ? 2 : 1);\n`;
      const test = `it('posts', () => assert.equal(require('node:vm').runInNewContext(\`(\${lib.postage})(30)\`), 90));
        it('stamps', () => assert.equal(lib.stamps(5), 1));`;
      const { notes, mutants } = await expect(
        { '* → /': 'killed', '> → >=': 'survived', '>= → >': 'survived' },
        mocha(source, test),
        // `--cold` cannot trace this suite, so it calls an uncovered mutant survived.
        { prove: true, cold: false },
      );
      assert.match(notes[0].message, /^With switches in `postage`, test\/index\.js::posts fails/);
      assert.ok(mutants.some((mutant) => mutant.function === 'stamps' && mutant.proof));
    });

    itInFull("a test that fails only under Corral's runner sends only its group's survivors cold", async () => {
      const test =
        "it('posts', () => assert.equal(lib.postage(30), 90));\nit('is plain', () => assert.ok(lib.postage(5) === 60 && !process.env.CORRAL_ROOT));";
      const verdict = await expect({ '* → /': 'killed', '60 → 61': 'killed', '> → >=': 'survived' }, mocha(POSTAGE, test));
      assert.match(verdict.notes[0].message, /is plain passes only outside Corral's runner/);
      assert.deepEqual(verdict.mutants.find(({ original }) => original === '*').killedBy, ['test/index.js::posts']);
    });
  });

  describe('from the end of a run', () => {
    const POOL = 'let open = 0;\nexports.use = () => {\n  open++;\n  open--;\n  return 1;\n};\nexports.leaks = () => open > 0;\n';
    const USES = "it('uses', () => assert.ok(lib.use()));";

    it("mocha's global teardown", () =>
      expect(
        { 'open--; →': 'killed', '> → <=': 'killed', 'open++; →': 'survived' },
        {
          ...mocha(POOL, USES, 'mocha --require ./test/support/end.js'),
          'test/support/end.js': "exports.mochaGlobalTeardown = () => {\n  if (require('../..').leaks()) process.exit(1);\n};\n",
        },
      ));

    it("a listener for the process's exit, under node:test", () =>
      expect(
        { 'open--; →': 'killed', '> → <=': 'killed', 'open++; →': 'survived' },
        mocha(
          POOL,
          `const { it } = require('node:test');\nprocess.on('exit', () => assert.ok(!lib.leaks()));\n${USES}`,
          'node --test',
        ),
      ));

    const TEARDOWNS = {
      jest: { 'package.json': script('jest', { jest: { testMatch: ['**/test/index.js'], globalTeardown: './test/end.js' } }) },
      vitest: {
        'package.json': script('vitest --globals'),
        'vitest.config.mjs': "export default { test: { include: ['test/index.js'], globalSetup: './test/setup.mjs' } };\n",
        'test/setup.mjs': "export { default as teardown } from './end.js';\n",
      },
    };
    for (const [framework, files] of Object.entries(TEARDOWNS))
      it(`${framework}'s global teardown`, () =>
        expect(
          { "fs.rmSync('lock'); →": 'killed' },
          {
            ...mocha(
              "const fs = require('node:fs');\nexports.use = () => {\n  fs.writeFileSync('lock', '');\n  fs.rmSync('lock');\n  return 1;\n};\n",
              USES,
            ),
            'test/end.js': "module.exports = () => require('node:fs').existsSync('lock') && process.exit(1);\n",
            ...files,
          },
          { args: ['index.js'] },
        ));

    describe('in Python', () => {
      needsPytest();
      const LIBRARY =
        'held = []\n\ndef use():\n    held.append(1)\n    held.clear()\n    return 1\n\ndef leaks():\n    return len(held) > 0\n';
      const HOOKS = {
        atexit: 'import atexit, os, lib\natexit.register(lambda: lib.leaks() and os._exit(1))\n',
        pytest_sessionfinish:
          'import lib\n\ndef pytest_sessionfinish(session):\n    if lib.leaks():\n        session.exitstatus = 1\n',
      };
      for (const [name, hook] of Object.entries(HOOKS))
        it(name, () =>
          expect(
            { 'held.clear() → pass': 'killed', '> → >=': 'killed', 'held.append(1) → pass': 'survived' },
            { 'lib.py': LIBRARY, 'conftest.py': hook, 'test_lib.py': 'import lib\n\ndef test_use():\n    assert lib.use()\n' },
            withPytest,
          ),
        );
    });

    describe('in Ruby', () => {
      needsRuby();
      it('Minitest.after_run', () =>
        expect(
          { 'HELD.clear →': 'killed', '> → >=': 'killed', 'HELD.push(1) →': 'survived' },
          {
            'lib/lib.rb': 'HELD = []\ndef use\n  HELD.push(1)\n  HELD.clear\n  1\nend\ndef leaks? = HELD.size > 0\n',
            'test/lib_test.rb':
              'require "minitest/autorun"\nrequire "lib"\nMinitest.after_run { raise "leak" if leaks? }\nclass LibTest < Minitest::Test\n  def test_use = assert(use)\nend\n',
          },
        ));
    });
  });

  describe('from shared state', () => {
    it('two survivors that would mask each other, under mocha', () =>
      expect(
        { 'seen.clear(); →': 'killed', 'seen.add(key); →': 'survived' },
        mocha(
          'const seen = (exports.seen = new Set());\nexports.note = (key) => {\n  seen.add(key);\n};\nexports.forget = () => {\n  seen.clear();\n};\n',
          "it('notes', () => {\n  lib.note('a');\n  lib.forget();\n});\nit('starts empty', () => assert.equal(lib.seen.size, 0));",
        ),
      ));

    it('a change to a global, by a call whose result is used', () =>
      expect(
        { 'wanted → false': 'killed' },
        mocha(
          "const install = () => Reflect.set(globalThis, 'unit', 'kg');\nexports.start = (wanted) => (wanted ? install() : true);\n",
          "it('starts', () => assert.ok(lib.start(true) && globalThis.unit));",
        ),
      ));

    describe('in Python', () => {
      needsPytest();

      it('two survivors that would mask each other, before a test in another file', () =>
        expect(
          { 'seen.clear() → pass': 'killed', 'seen.add(key) → pass': 'survived' },
          {
            'lib.py': 'seen = set()\n\ndef note(key):\n    seen.add(key)\n\ndef forget():\n    seen.clear()\n',
            'test_a.py': 'import lib\n\ndef test_notes():\n    lib.note("a")\n    lib.forget()\n',
            'test_b.py': 'import lib\n\ndef test_starts_empty():\n    assert not lib.seen\n',
          },
          withPytest,
        ));

      itInFull('a pool whose children are spawned', async () => {
        const test = `import multiprocessing, pytest, lib

@pytest.fixture(scope="session")
def pool():
    with multiprocessing.get_context("spawn").Pool(1) as each:
        yield each

def test_runs(pool):
    pool.map(lib.postage, [30])

def test_posts(pool):
    assert pool.map(lib.postage, [30]) == [90]
`;
        const files = { 'lib.py': 'def postage(grams):\n    return grams * 3 if grams > 20 else 60\n', 'test_lib.py': test };
        assert.deepEqual((await expect({ '* → /': 'killed', '> → >=': 'survived' }, files, withPytest)).notes, []);
      });

      itInFull('a test that reads the source', () =>
        expect(
          { '20 → 21': 'killed', '> → >=': 'survived' },
          {
            'lib.py': 'def heavy(grams):\n    return grams > 20\n',
            'test_lib.py':
              'import inspect, lib\n\ndef test_heavy():\n    assert lib.heavy(30) and "20" in inspect.getsource(lib.heavy)\n',
          },
          withPytest,
        ),
      );
    });
  });

  describe('in what it says', () => {
    it("the product's own error is no assertion, however it is worded", () =>
      expect(
        { '!== → ===': 'killed by crash' },
        mocha(
          "exports.twice = (n) => {\n  if (typeof n !== 'number') throw new Error('Expected a number');\n  return n * 2;\n};\n",
          "it('doubles', () => assert.equal(lib.twice(2), 4));",
        ),
      ));

    describe('in Go', () => {
      needsGo();
      it('a failing test beside a package that has none', async () => {
        const project = new Project(undefined, {
          'go.mod': 'module example.test/lib\n\ngo 1.21\n',
          'lib.go': 'package lib\n\nfunc Twice(n int) int { return n * 2 }\n',
          'lib_test.go': 'package lib\n\nimport "testing"\n\nfunc TestTwice(t *testing.T) { t.Error(Twice(1)) }\n',
          'cmd/main.go': 'package main\n\nfunc main() {}\n',
        });
        assertRefused(await project.audit(['--cold', 'lib.go']), 'failing-tests', /TestTwice/);
      });
    });
  });

  it("the proof checker keeps the step's environment", async () => {
    const test = "it('posts', () => assert.ok(process.env.TS_NODE_TRANSPILE_ONLY && lib.postage(30) === 90));";
    const verdict = await new Project(undefined, mocha(POSTAGE, test)).audit([], { prove: true });
    assertOutcomes(verdict, { '60 → 61': 'uncovered' });
    assert.ok(verdict.provenMissed > 0);
  });
});
