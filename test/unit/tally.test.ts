import assert from 'node:assert/strict';
import { Tally } from '../../server/src/trial/tally.ts';

const killBy = (test, cause = 'assertion') => ({ outcome: 'killed', cause, killedBy: [test] });

function tallyOf() {
  const [first, second, fake, announced] = [{ id: 'first' }, { id: 'second' }, { id: 'fake' }, []];
  const tally = new Tally([{ mutants: [first, second], failingFakes: [fake] }], ({ id }, { outcome }) =>
    announced.push(`${id} ${outcome}`),
  );
  return { tally, first, second, fake, announced, open: () => tally.open().map(([, { id }]) => id) };
}

describe('the tally of a trial', () => {
  const WEAKEST_FIRST = ['uncovered', 'survived', 'unmeasured', 'killed', 'invalid', 'ignored'];
  it('keeps the stronger of two outcomes, in either order', () => {
    for (const [index, weaker] of WEAKEST_FIRST.entries())
      for (const stronger of WEAKEST_FIRST.slice(index + 1)) {
        const { tally, first, second } = tallyOf();
        for (const outcome of [weaker, stronger]) tally.record(first, { outcome });
        for (const outcome of [stronger, weaker]) tally.record(second, { outcome });
        assert.deepEqual([tally.resultOf(first).outcome, tally.resultOf(second).outcome], [stronger, stronger]);
      }
  });

  it('leaves open what more tests could kill, and announces only listed mutants', () => {
    const { tally, first, second, fake, announced, open } = tallyOf();
    tally.record(first, killBy('a'));
    tally.record(second, { outcome: 'unmeasured' }, false);
    tally.record(fake, { outcome: 'survived' });
    assert.deepEqual([open(), announced], [['second', 'fake'], ['first killed']]);
  });

  it("forgets a failed step's outcomes, and no earlier one", () => {
    const { tally, first, second, open } = tallyOf();
    tally.record(first, killBy('a'));
    tally.beginStep();
    tally.record(second, killBy('b'));
    tally.forgetStep();
    assert.deepEqual(open(), ['second', 'fake']);
  });

  it('takes away the kills of a flaky test alone', () => {
    const { tally, first, second, open } = tallyOf();
    tally.record(first, killBy('flaky'));
    tally.record(second, killBy('steady'));
    assert.deepEqual(
      tally.voidKillsBy((test) => test === 'flaky').map(([, mutant]) => mutant),
      [first],
    );
    assert.deepEqual(open(), ['first', 'fake']);
  });

  it('takes a kill away if any of its killers is flaky, and passes over mutants that have none', () => {
    const { tally, first, second } = tallyOf();
    tally.record(first, { ...killBy('steady'), killedBy: ['steady', 'flaky'] });
    tally.record(second, { outcome: 'survived' });
    assert.equal(tally.voidKillsBy((test) => test === 'flaky').length, 1);
    assert.deepEqual([tally.resultOf(first), tally.resultOf(second)], [undefined, { outcome: 'survived' }]);
  });

  it("makes an assertion of a test's own crash", () => {
    const { tally, first } = tallyOf();
    tally.record(first, killBy('a', 'crash'));
    tally.addObjection(first, 'a');
    assert.deepEqual(tally.resultOf(first), killBy('a'));
  });

  it('lets an assertion replace a crash, and credits each objector once', () => {
    const { tally, first } = tallyOf();
    tally.record(first, killBy('crashes', 'crash'));
    for (const test of ['a', 'b', 'a']) tally.addObjection(first, test);
    assert.deepEqual(tally.resultOf(first), { outcome: 'killed', cause: 'assertion', killedBy: ['a', 'b'] });
  });
});
