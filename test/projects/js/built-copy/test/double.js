const assert = require('node:assert/strict');

it('doubles', () => assert.equal(require('../lib/double').double(3), 6));
