const assert = require('node:assert/strict');

it('knows an adult', () => assert.equal(require('..').isAdult(30), true));
