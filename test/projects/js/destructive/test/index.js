const assert = require('node:assert/strict');
const { existsSync } = require('node:fs');
const { cleanUp } = require('..');

it('cleans up', () => {
  cleanUp(true);
  assert.ok(existsSync(`${__dirname}/data.txt`));
});
