import assert from 'node:assert/strict';
import { Tally } from '../../server/src/trial/tally.ts';

const killBy = (test, cause = 'assertion') => ({ outcome: 'killed', cause, killedBy: [test] });

function tallyOf() {
  const [first, second, fake] = [{ id: 'first' }, { id: 'second' }, { id: 'fake' }];
  const tally = new Tally([{ mutants: [first, second], failingFakes: [fake] }]);
  return { tally, first, second, fake, open: () => tally.open().map(([, { id }]) => id) };
}

describe('the tally of a trial', () => {
  const WEAKEST_FIRST = ['uncovered', 'survived', 'unmeasured', 'killed', 'invalid', 'ignored'];
  it('keeps the stronger of two outcomes, in either order', () => {
    for (const [index, weaker] of WEAKEST_FIRST.entries())
      for (const stronger of WEAKEST_FIRST.slice(index + 1)) {
        const { tally, first, second } = tallyOf();
        for (const outcome of [weaker, stronger]) tally.record(first, { outcome });
        for (const outcome of [stronger, weaker]) tally.record(second, { outcome });
        assert.deepEqual([tally.results.get(first).outcome, tally.results.get(second).outcome], [stronger, stronger]);
      }
  });

  it('leaves open what more tests could kill', () => {
    const { tally, first, second, fake, open } = tallyOf();
    tally.record(first, killBy('a'));
    tally.record(second, { outcome: 'unmeasured' });
    tally.record(fake, { outcome: 'survived' });
    assert.deepEqual(open(), ['second', 'fake']);
  });

  it("makes an assertion of a test's own crash", () => {
    const { tally, first } = tallyOf();
    tally.record(first, killBy('a', 'crash'));
    tally.addObjection(first, 'a');
    assert.deepEqual(tally.results.get(first), killBy('a'));
  });

  it('lets an assertion replace a crash, and credits each objector once', () => {
    const { tally, first } = tallyOf();
    tally.record(first, killBy('crashes', 'crash'));
    for (const test of ['a', 'b', 'a']) tally.addObjection(first, test);
    assert.deepEqual(tally.results.get(first), { outcome: 'killed', cause: 'assertion', killedBy: ['a', 'b'] });
  });
});
