const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');

it('saves', () => {
  require('..').save('out.txt', 'hello');
  assert.equal(readFileSync('out.txt', 'utf8'), 'hello');
});
