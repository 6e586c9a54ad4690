// The decisions behind a file's standing, as tables.
import assert from 'node:assert/strict';
import { languageOf } from '../../server/src/languages/registry.ts';
import { inEditorWords } from '../../server/src/lsp/wording.ts';
import { sourceOfBuilt } from '../../server/src/proof/context.ts';
import { Source } from '../../server/src/syntax/source.ts';
import { restsOn } from '../../server/src/trial/calls.ts';
import { declarationIn } from '../../server/src/trial/declarations.ts';
import { codeEditsOf } from '../../server/src/workspace/code-edits.ts';
import { Drift } from '../../server/src/workspace/drift.ts';
import { runningLayer } from '../../server/src/workspace/layer.ts';
import { unchangedTests } from '../../server/src/commands/changed-first.ts';
import { testEditsBetween } from '../../server/src/workspace/test-edits.ts';
import { planted } from '../support/mutants.ts';

const sourceOf = (path, text) => new Source(path, Buffer.from(text));

describe('what an edit to a source makes stale', () => {
  const FILES = {
    'a.js': "const { rate } = require('./b');\nfunction tax(n) {\n  return n * rate;\n}\nconst half = (n) => n / 2;\n",
    'a.py': 'def tax(n):\n    total = n * 2\n\n\ndef half(n):\n    return n / 2\n',
  };
  for (const [path, from, to, edited, isOutdated] of [
    ['a.js', 'n * rate', 'rate * n', ['tax'], true],
    ['a.js', 'n / 2', 'n / 3', ['half'], true],
    ['a.js', 'tax(n)', 'tax(n, more)', ['tax'], true],
    ['a.js', '{ rate }', '{ low: rate }', [], true],
    ['a.js', '  return n * rate;', '  // Why.\n\n    return n\n * rate; // And how.', [], false],
    ['a.py', 'n * 2\n', 'n * 2\n    return total\n', ['tax'], true],
    ['a.py', 'def half', '@cache\ndef half', [], true],
    ['a.py', /\n/g, '\r\n', [], false],
  ])
    it(`${JSON.stringify(to)} in ${path}`, async () => {
      const layer = runningLayer(await planted(path, FILES[path]));
      const now = sourceOf(path, FILES[path].replace(from, to));
      const drift = new Drift(FILES[path], now.text);
      const edits = await codeEditsOf(layer, path, drift, () => now);
      assert.deepEqual([[...edits.edited], edits.isOutdated('half')], [edited, isOutdated]);
      if (!isOutdated) for (const { location } of layer.mutants.values()) assert.ok(drift.follow(location));
    });

  const calls = { inTests: [['total', 'tax'], ['half']], outsideTests: ['setUp'] };
  for (const [name, edited, isStale] of [
    ['total', 'tax', true],
    ['half', 'tax', false],
    ['half', 'setUp', true],
    ['unused', 'tax', true],
    [null, 'tax', true],
  ])
    it(`${name} ${isStale ? 'rests' : 'does not rest'} on ${edited}`, () => assert.equal(restsOn(calls, name, edited), isStale));
});

describe('a test that caught a fault', () => {
  const text =
    "import { f } from './f.js';\nconst x = 1;\nit('a', () => {\n  f(x);\n  check();\n});\nit('b', () => {\n  other();\n});\n";
  const after = (from, to) => testEditsBetween(sourceOf('f.test.js', text), sourceOf('f.test.js', text.replace(from, to)));
  for (const [from, to, stands] of [
    ['  check();', '  check();\n  more();\n  most();', true],
    ['  other();', '  another();', true],
    ['{ f }', '{ f, g }', true],
    ['  check();', '\t\tcheck();', true],
    ["it('b'", "it('skips what is pending, to fit .only that', () => {});\nit('b'", true],
    ['  check();\n', '', false],
    ['  check();', '  // check();', false],
    ['x = 1', 'x = 2', false],
    ["it('b'", "it.only('b'", false],
    ['  f(x);', '  return;\n  f(x);', false],
  ])
    it(`${stands ? 'stands' : 'falls'} with ${JSON.stringify(to)}`, async () =>
      assert.equal((await after(from, to)).spares('f.test.js::a'), stands));

  it('is gone once it is deleted or renamed', async () => {
    const edits = await after("it('a'", "it('c'");
    assert.deepEqual([edits.isGone('f.test.js::a'), edits.isGone('f.test.js::b')], [true, false]);
  });
});

describe('the tests that a check may leave out', () => {
  const file = 'test_shop.py';
  const audited =
    'import shop\n\nLIMIT = 5\n\n\nclass TestShop:\n    @slow\n    def test_a(self):\n        assert shop.a()\n\n' +
    '    def test_b(self):\n        assert shop.b()\n';
  const layer = {
    tests: new Map([[file, sourceOf(file, audited)]]),
    verdict: { tests: ['test_a', 'test_b'].map((name) => ({ id: `${file}::TestShop::${name}`, file })) },
  };
  for (const [what, text, names] of [
    [
      'a new test and its import',
      `import os\n${audited}\n    @slow\n    def test_c(self):\n        assert os\n`,
      ['test_a', 'test_b'],
    ],
    ['an assertion more', `${audited}        assert shop.c()\n`, ['test_a']],
    ['a changed decorator', audited.replace('@slow', '@quick'), ['test_b']],
    ['a changed constant', audited.replace('5', '6'), []],
  ])
    it(`after ${what}`, async () =>
      assert.deepEqual(
        (await unchangedTests(layer.verdict, layer.tests.get(file), sourceOf(file, text))).map(({ name }) =>
          name.replace('TestShop::', ''),
        ),
        names,
      ));
});

describe('a test that is declared through another name for `it`', () => {
  for (const [prologue, callee] of [
    ['const zstdIt = hasZstd ? it : it.skip;', 'zstdIt'],
    ["import { it as spec } from 'mocha';", 'spec'],
    ["const { test: check } = require('node:test');", 'check'],
    ['', '(hasZstd ? it : it.skip)'],
  ])
    it(`is found as ${callee}`, async () => {
      const text = `${prologue}\ndescribe('gzip', () => { it('reads', f); });\ndescribe('zstd', () => { ${callee}('reads', f); });`;
      const source = sourceOf('a.test.js', text);
      const declared = await declarationIn(source, 'zstd > reads', languageOf(source.path));
      assert.equal(source.positionAt(declared.start).line, 3);
    });
});

describe("a message in an editor's words", () => {
  for (const message of [
    'Or grant the one on this machine: --allow-port 5432',
    'Grant the folder that it is installed in with --mount PATH.',
    'Give the test step alone: corral audit -- COMMAND',
    'To run them unjailed, in a copy of the project, pass --jail none.',
    'Review that, then run: corral pin',
    '--since needs a git repository, and shop is none. Leave the flag out.',
  ])
    it(message, () => assert.doesNotMatch(inEditorWords(message), /--|corral (audit|pin)|flag/));
});

describe('the source of a built test', () => {
  for (const [built, own, source] of [
    ['dist/a/x.test.js', ['src/b/x.test.ts', 'src/a/x.test.ts'], 'src/a/x.test.ts'],
    ['test/x.test.js', ['test/x.test.js', 'test/x.test.ts'], 'test/x.test.ts'],
    ['test/x.js', ['test/x.js', 'src/x.ts'], undefined],
  ])
    it(built, () => assert.equal(sourceOfBuilt(built, own), source));
});
