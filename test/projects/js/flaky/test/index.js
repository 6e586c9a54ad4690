const assert = require('node:assert/strict');
const { double, half } = require('..');

it('doubles', () => assert.equal(double(3), 6));
it('is moody', () => {
  half(4);
  // Every third run in a process fails.
  process.moods = (process.moods ?? 0) + 1;
  assert.notEqual(process.moods % 3, 0);
});
