// The decisions behind a file's standing, as tables.
import assert from 'node:assert/strict';
import { sourceOfBuilt } from '../../server/src/proof/context.ts';
import { staleFunctions } from '../../server/src/workspace/dependents.ts';
import { Drift } from '../../server/src/workspace/drift.ts';
import { runningLayer } from '../../server/src/workspace/layer.ts';
import { TestEdits } from '../../server/src/workspace/test-edits.ts';
import { planted } from '../support/mutants.ts';

describe('what an edit makes stale', () => {
  const text = `import { round } from './a.js';
const RATE = 2;
const RATES = {
  usual: RATE,
};
function tax(n) {
  return n * RATES.usual;
}
function neat(n) {
  return round(n);
}
`;
  for (const [from, to, stale] of [
    ['RATE = 2', 'RATE = 3', ['tax']],
    ['  usual: RATE,', '  usual: RATE,\n  low: 1,', ['tax']],
    ["'./a.js'", "'./b.js'", ['neat']],
    ['{ round }', '{ floor, round }', []],
    ['  return round', '\n\n  return round', []],
    ['round(n)', 'round(-n)', ['neat']],
    ['function tax', 'const OTHER = 1;\nfunction tax', []],
  ])
    it(`${JSON.stringify(to)}: ${stale.join() || 'nothing'}`, async () => {
      const layer = runningLayer(await planted('a.js', text));
      assert.deepEqual([...staleFunctions(layer, new Drift(text, text.replace(from, to)))], stale);
    });
});

describe('a test that caught a fault', () => {
  const text =
    "import { f } from './f.js';\nconst x = 1;\nit('a', () => {\n  f(x);\n  check();\n});\nit('b', () => {\n  other();\n});\n";
  for (const [from, to, stands] of [
    ['  check();', '  check();\n  more();', true],
    ['  f(x);', '  const result = f(x);', true],
    ['  other();', '  another();', true],
    ['{ f }', '{ f, g }', true],
    ['  check();', '\t\tcheck();', true],
    ['  check();\n', '', false],
    ['  check();', '  // check();', false],
    ['x = 1', 'x = 2', false],
    ["it('b'", "it.only('b'", false],
    ['  f(x);', '  return;\n  f(x);', false],
  ])
    it(`${stands ? 'stands' : 'falls'} with ${JSON.stringify(to)}`, () =>
      assert.equal(new TestEdits(text, text.replace(from, to), [3, 7]).spares(3), stands));
});

describe('the source of a built test', () => {
  for (const [built, own, source] of [
    ['dist/a/x.test.js', ['src/b/x.test.ts', 'src/a/x.test.ts'], 'src/a/x.test.ts'],
    ['test/x.test.js', ['test/x.test.js', 'test/x.test.ts'], 'test/x.test.ts'],
    ['test/x.js', ['test/x.js', 'src/x.ts'], undefined],
  ])
    it(built, () => assert.equal(sourceOfBuilt(built, own), source));
});
