const assert = require('node:assert/strict');
const { appendFileSync, statSync } = require('node:fs');
const { double, half } = require('..');

it('doubles', () => assert.equal(double(3), 6));
it('is moody', () => {
  half(4);
  // Every third run fails. The count is kept in the one folder that outlives a jail.
  const tally = `${process.env.CORRAL_EXCHANGE}/moods`;
  appendFileSync(tally, '.');
  assert.notEqual(statSync(tally).size % 3, 0);
});
