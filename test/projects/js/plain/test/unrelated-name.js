const assert = require('node:assert/strict');
const { isAdult } = require('..');

it('knows an adult', () => assert.equal(isAdult(30), true));
it('knows a child', () => assert.equal(isAdult(3), false));
