const assert = require('node:assert/strict');
const { add, isFull } = require('..');

it('adds', () => add('a'));
it('is then full', () => assert.equal(isFull(), true));
