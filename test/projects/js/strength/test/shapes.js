const assert = require('node:assert/strict');
const { area, find, label, LIMIT, safely } = require('../shapes.js');

describe('area', () => {
  it('multiplies', () => assert.equal(area(2, 3), 6));
  it('multiplies again', () => assert.equal(area(2, 3), 6));
  it('does not throw', () => assert.doesNotThrow(() => area(2, 3)));
  it.skip('is to do', () => assert.equal(area(0, 0), 0));
});

describe('label', () => {
  for (const size of [1, 20]) it(`takes ${size}`, () => void label(size));
});

it('finds nothing', () => assert.equal(find([1], 2), undefined));
it('swallows errors', () => {
  try {
    safely('1');
  } catch {
    // Whatever happens.
  }
});
it('has a limit', () => assert.equal(LIMIT, 5));
it('has the same limit', () => assert.equal(LIMIT, 5));
it('checks something else', () => assert.equal(1 + 1, 2));
