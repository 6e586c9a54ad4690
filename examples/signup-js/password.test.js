import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isStrong } from './password.js';

test('accepts a strong password', () => {
  assert.equal(isStrong('Sunflower7'), true);
});
