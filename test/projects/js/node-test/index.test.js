import assert from 'node:assert/strict';
import { beforeEach, describe, it, test } from 'node:test';
import { isAdult, later } from './index.js';

describe('isAdult', () => {
  let age;
  beforeEach(() => (age = 30));
  it('knows an adult', () => assert.equal(isAdult(age), true));
  it.skip('is skipped', () => assert.fail());
});
test('later', async (t) => {
  await t.test('adds one', async () => assert.equal(await later(1), 2));
});
