const assert = require('node:assert/strict');
const { square, misses } = require('..');

it('reads the cache', () => assert.deepEqual([square(3), misses()], [9, 1]));
