import { test } from 'vitest';
import { notify } from './index.js';

test('notifies', () => notify(true, () => void Promise.reject(new Error('nobody listens'))));
