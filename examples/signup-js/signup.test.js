import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { Signup } from './signup.js';

test('registers a new user', async () => {
  const users = { exists: mock.fn(async () => false), create: mock.fn(async () => ({ id: 1 })) };
  const mail = { send: mock.fn() };
  const user = await new Signup(users, mail).register('ada@example.com', 'Sunflower7');
  assert.equal(user.id, 1);
});
