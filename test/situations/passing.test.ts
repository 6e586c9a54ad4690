// A grade needs tests that pass now, as they stand, and as they do in the user's shell.
import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { needsC } from '../support/c.ts';
import { needsGo } from '../support/go.ts';
import { itInFull, FULL, needsJail } from '../support/needs.ts';
import { assertOutcomes, assertRefused, codesOf, Project } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';
import { nodeTest } from '../support/tiny.ts';

describe('tests that pass only with switches in', () => {
  needsJail();
  needsGo();

  it('get no grade in Go, where the plain build inlines a call', async () => {
    const project = new Project(undefined, {
      'go.mod': 'module example.com/fee\n\ngo 1.22\n',
      'fee.go': 'package fee\n\nfunc Doubled(n int) *int {\n\tm := n * 2\n\treturn &m\n}\n',
      'fee_test.go': `package fee

import "testing"

func TestAllocates(t *testing.T) {
	if testing.AllocsPerRun(1, func() { _ = *Doubled(400) }) == 0 {
		t.Fatal("it was inlined")
	}
}
`,
    });
    assertRefused(await project.audit(), 'failing-tests', /TestAllocates/);
  });

  it('get no grade in JavaScript, where a test measures the code', async () => {
    const test = "test('is long', () => assert.ok(lib.double(2) === 4 && String(lib.double).length > 40));";
    assertRefused(await new Project(undefined, nodeTest('exports.double = (n) => n * 2;\n', test)).audit(), 'failing-tests');
  });
});

describe('a verdict from the cache', () => {
  needsJail();

  for (const args of [[], ['--cold']])
    (args.length === 0 ? it : itInFull)(`says that it is reused, and is refused once a test has expired ${args}`, async () => {
      const project = new Project(undefined, nodeTest('exports.isLive = (end) => end > Date.now();\n', ''));
      const began = Date.now();
      const write = (end) =>
        project.write(nodeTest(project.read('lib.js'), `test('lives', () => assert.ok(lib.isLive(${end})));`));
      await write(began * 2).audit(args);
      const again = await project.corral(['audit', '--no-prove', ...args]);
      assert.match(again.stdout, /Reused +(\d+) of \1 outcomes/);

      const end = Date.now() + 2 * (Date.now() - began) + 2000;
      assert.notEqual((await write(end).audit(args)).killRate, null);
      await pause(end - Date.now());
      const source = project.read('lib.js');
      for (const text of [`// A comment leaves the profile standing.\n${source}`, source])
        assertRefused(await project.write({ 'lib.js': text }).audit(args, { cache: true }), 'failing-tests');
    });
});

describe("the user's variables", () => {
  needsJail();
  const files = nodeTest(
    'exports.gross = (net) => net * 2;\n',
    `test('is a number', () => assert.equal(typeof lib.gross(10), 'number'));
    test('doubles', { skip: Boolean(process.env.QUICK_RUN || process.env.SHOP_TOKEN) }, () => assert.equal(lib.gross(10), 20));`,
  );

  it('reach the tests if they are plain switches, and the cache depends on them', async () => {
    const project = new Project(undefined, files);
    assertOutcomes(await project.audit(), { '* → /': 'killed' });
    assertOutcomes(await project.audit([], { cache: true, env: { QUICK_RUN: 'true' } }), { '* → /': 'survived' });
  });

  it('are otherwise withheld, and the verdict names the flag', async () => {
    const verdict = await new Project(undefined, files).audit([], { env: { SHOP_TOKEN: 'yes', NOT_NAMED: 'a b' } });
    assertOutcomes(verdict, { '* → /': 'killed' });
    assert.deepEqual(codesOf(verdict.notes), ['variable-withheld']);
    assert.match(verdict.notes[0].message, /with: --pass-env SHOP_TOKEN$/);
  });
});

describe('a mutant that ends the test process with 0', () => {
  needsJail();
  needsPytest();
  needsRuby();
  needsGo();
  needsC();

  const script = (command, test) => ({
    'package.json': JSON.stringify({ scripts: { test: command } }),
    'lib.js': 'exports.serve = (done) => {\n  if (done) process.exit(0);\n  return 1;\n};\n',
    'test/lib.test.js': `const lib = require('../lib.js');\nconst assert = require('node:assert');\n${test}\n`,
  });
  const IT = "it('serves', () => assert.equal(lib.serve(false), 1));";
  const python = (exit) => ({
    'lib.py': `import os, sys\n\ndef serve(done):\n    if done:\n        ${exit}(0)\n    return 1\n`,
    'test_lib.py': 'import lib\n\ndef test_serves():\n    assert lib.serve(False) == 1\n',
  });
  const ruby = (exit, tests) => ({ 'lib/shop.rb': `def serve(done)\n  ${exit}(0) if done\n  1\nend\n`, ...tests });
  const RSPEC = {
    'spec/shop_spec.rb': "require 'shop'\nRSpec.describe('shop') { it('serves') { expect(serve(false)).to eq(1) } }\n",
  };
  const MINITEST = {
    'test/shop_test.rb':
      "require 'minitest/autorun'\nrequire 'shop'\nclass ShopTest < Minitest::Test\n  def test_serves = assert_equal(1, serve(false))\nend\n",
  };
  const go = (library) => ({
    'go.mod': 'module example.com/shop\n\ngo 1.22\n',
    'shop.go': `package shop\n\nimport "${library}"\n\nfunc Serve(done bool) int {\n\tif done {\n\t\t${library}.Exit(0)\n\t}\n\treturn 1\n}\n`,
    'shop_test.go':
      'package shop\n\nimport "testing"\n\nfunc TestServes(t *testing.T) {\n\tif Serve(false) != 1 {\n\t\tt.Fail()\n\t}\n}\n',
  });
  const C = {
    Makefile: 'test:\n\tcc -o run shop.c test_shop.c && ./run\n',
    'shop.c': '#include <stdlib.h>\nint serve(int done) {\n  if (done) exit(0);\n  return 1;\n}\n',
    'test_shop.c':
      '#include <stdio.h>\nint serve(int);\nint main(void) {\n  if (serve(0) != 1) return 1;\n  puts("1 passed");\n}\n',
  };
  const CASES = {
    'node:test': ['survived', script('node --test', `const { it } = require('node:test');\n${IT}`)],
    mocha: ['survived', script('mocha', IT)],
    'pytest, by os._exit': ['survived', python('os._exit')],
    'RSpec, by exit': ['survived', ruby('exit', RSPEC)],
    ...(FULL && {
      jest: ['survived', script('jest', IT)],
      vitest: ['killed', script('vitest run --globals', IT)],
      tape: ['killed', script('tape test/*.js', "require('tape')('serves', (t) => (t.equal(lib.serve(false), 1), t.end()));")],
      'pytest, by sys.exit': ['killed', python('sys.exit')],
      'RSpec, by exit!': ['survived', ruby('exit!', RSPEC)],
      minitest: ['killed', ruby('exit', MINITEST)],
      'Go, by os.Exit': ['killed', go('os')],
      'Go, by syscall.Exit': ['survived', go('syscall')],
      C: ['survived', C],
    }),
  };
  for (const [name, [outcome, files]] of Object.entries(CASES))
    it(`is ${outcome} under ${name}, on both paths`, async () => {
      for (const args of [[], ['--cold']]) {
        const { mutants } = await new Project(undefined, files).audit(args, withPytest);
        const mutant = mutants.find(({ operator }) => operator === 'condition-true');
        assert.equal(mutant.outcome, outcome, `${args} ${JSON.stringify(mutant)}`);
        if (outcome === 'survived') assert.match(mutant.reason ?? '', /status 0/, `${args}`);
      }
    });
});
