const assert = require('node:assert');

exports.same = (actual, expected) => assert.strictEqual(actual, expected);
