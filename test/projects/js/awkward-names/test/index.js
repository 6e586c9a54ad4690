const assert = require('node:assert/strict');
const { one, two, three } = require('..');

it('a/b (c).*', () => assert.equal(one(), 1));
it('a/b (c).*', () => assert.equal(two(), 2));
for (const [call, value] of [[three, 3]]) it(`row ${value}`, () => assert.equal(call(), value));
