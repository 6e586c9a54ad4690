import assert from 'node:assert/strict';
import { orderFor } from '../../server/src/trial/orders.ts';

const LANGUAGE = { stepFloor: 5_000_000 };

/** The step limit for a run of a whole group, whose tests take these steps with no mutant. */
function limitFor(steps, patient) {
  const tests = new Map(steps.map((own, index) => [`t::${index}`, { id: { file: 't', name: `${index}` }, steps: own, ms: 1 }]));
  const total = steps.reduce((sum, own) => sum + own);
  const group = { name: 't', tests, reach: new Map(), setAside: [], steps: total, ms: { load: 1, tests: steps.length } };
  return orderFor(group, LANGUAGE, { rung: 'warm', mutants: [2], patient }).stepLimit;
}

describe('the step limit of an order', () => {
  it('is the floor for light tests, and a share of it in the search', () =>
    assert.deepEqual([limitFor([10, 20], true), limitFor([10, 20], false)], [5_000_000, 25_000]));
  it('is a hundred times the steps of heavy tests', () => assert.equal(limitFor([40_000, 60_000], true), 10_000_000));
  it('is always a whole number', () => {
    const limits = Array.from({ length: 500 }, (_, index) => limitFor([300, 299, index], false));
    assert.deepEqual(
      limits.filter((limit) => !Number.isInteger(limit)),
      [],
    );
  });
});
