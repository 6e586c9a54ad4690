const assert = require('node:assert/strict');
const fc = require('fast-check');
const { add, negate } = require('../sums.js');

it('exact', () => fc.assert(fc.property(fc.nat(), fc.nat(), (a, b) => add(a, b) - b === a)));
it('not null', () => fc.assert(fc.property(fc.nat(), fc.nat(), (a, b) => add(a, b) !== null)));
it('negates', () => assert.equal(negate(2), -2));
it('filtered', () => {
  fc.assert(
    fc.property(fc.nat(), (a) => {
      fc.pre(a < 0);
      return negate(a) > 0;
    }),
  );
});
it('returns early', () => fc.assert(fc.property(fc.nat(), (a) => a >= 0 || negate(a) > 0)));
it('has a fixed seed and does not shrink', () => {
  const run = () => fc.check(fc.property(fc.nat(), (a) => a < 1000));
  assert.deepEqual([run().seed, run().numShrinks], [1, 0]);
});
