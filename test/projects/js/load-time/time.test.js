import { expect, test } from 'vitest';
import { HOUR } from './time.js';

test('an hour', () => expect(HOUR).toBe(3600));
