const assert = require('node:assert/strict');
const { total } = require('../ledger.js');

it('adds', () => {
  assert.equal(total([1, 2]), 3);
});

it('runs', () => {
  total([]);
});
