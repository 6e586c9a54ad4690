// The refusal of a suite that fails with no fault planted.
import assert from 'node:assert/strict';
import { FailingTests } from '../../server/src/trial/failing-tests.ts';

const failures = (name) => [...'abcdef'].map((file) => ({ id: { file, name }, message: 'in load\nE   SyntaxError: bad colon' }));

describe('failing tests', () => {
  it('are named, up to five', () =>
    assert.equal(
      new FailingTests(failures('t')).message,
      '6 tests fail on the unchanged code: a::t, b::t, c::t, d::t, e::t and 1 more.',
    ));

  it('give the error instead, where many files cannot be loaded', () =>
    assert.equal(
      new FailingTests(failures('')).message,
      '6 test files fail on the unchanged code: a cannot be loaded (SyntaxError: bad colon).',
    ));
});
