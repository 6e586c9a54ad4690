import assert from 'node:assert/strict';
import { dismissalsIn } from '../../server/src/mutation/dismissals.ts';
import { linesChangedBy, within } from '../../server/src/mutation/plant.ts';
import { shardOf } from '../../server/src/mutation/shards.ts';
import { planted } from '../support/mutants.ts';
import { changeOf } from '../support/project.ts';

const TWO = 'function low(n) {\n  return n < 3;\n}\nfunction sum(a, b) {\n  return a + b;\n}\n';
const idsOf = ({ mutants }) => mutants.map(({ id }) => id);

describe('mutants', () => {
  it('keep their ids when other code or the layout changes', async () => {
    const [before, after] = await Promise.all(
      [TWO, `let x = 1;\n\n${TWO.replace('  return a', '\treturn a')}`].map((text) => planted('a.js', text)),
    );
    assert.deepEqual(idsOf(after).slice(1), idsOf(before));
  });

  it('have ids of their own where one change occurs twice', async () => {
    const ids = idsOf(await planted('a.js', 'function f(a) { g(a + a); g(a + a); }'));
    assert.equal(new Set(ids).size, ids.length);
  });

  it('can be cut down to one function', async () => {
    const { mutants, outline, isPartial } = within(await planted('a.js', TWO), ['sum']);
    assert.deepEqual([...new Set(mutants.map((each) => each.function))], ['sum']);
    assert.deepEqual([outline.functions.map(({ name }) => name), outline.statements.length, isPartial], [['sum'], 1, true]);
  });

  it('are shown as whole lines', async () => {
    const { mutants, source } = await planted('a.js', TWO);
    const mutant = mutants.find((each) => changeOf(each) === '+ → -');
    assert.deepEqual(linesChangedBy(mutant, source), { before: '  return a + b;', after: '  return a - b;' });
  });

  it('are dealt to shards once each and evenly, with the fakes of a function together', async () => {
    const file = await planted('a.js', TWO);
    const hands = [1, 2, 3].map((index) => shardOf([file], { index, count: 3 })[0]);
    assert.deepEqual(hands.flatMap(idsOf).sort(), idsOf(file).sort());
    const sizes = hands.map(({ mutants }) => mutants.length);
    assert.ok(Math.max(...sizes) - Math.min(...sizes) <= 1, String(sizes));
    const holdsFakeOfLow = ({ mutants, failingFakes }) =>
      [...mutants, ...failingFakes].some((each) => each.origin === 'fake' && each.function === 'low');
    assert.equal(hands.filter(holdsFakeOfLow).length, 1);
  });
});

describe('dismissals', () => {
  const dismissed = async (text, config = {}) =>
    [...dismissalsIn(await planted('a.js', text), config)].map(([mutant, reason]) => `${changeOf(mutant)}: ${reason}`);

  for (const [text, ...expected] of [
    ['x = a + b; // corral-ignore: no matter\ny = a * b;', '+ → -: no matter'],
    ['x = a + b;\n  /* corral-ignore: the next */\ny = a * b;', '* → /: the next'],
    ['x = a + b < c; // corral-ignore boundary, string: either', '< → <=: either'],
    ['x = a + b; // corral-ignore'],
    ['x = a + b; y = "corral-ignore: in a string";'],
  ])
    it(text.replaceAll('\n', ' '), async () =>
      assert.deepEqual(await dismissed(text.replaceAll(/\b[xy] =/g, 'var $&')), expected),
    );

  it('by id, in corral.json', async () => {
    const text = 'var x = a + b * c;';
    const { id } = (await planted('a.js', text)).mutants.find((each) => changeOf(each) === '* → /');
    assert.deepEqual(await dismissed(text, { dismissed: [{ id, reason: 'known' }] }), ['* → /: known']);
  });
});
