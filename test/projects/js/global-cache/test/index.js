const assert = require('node:assert/strict');

it('has a limit', () => assert.equal(require('..').limit(), 10));
