import { expect, test } from 'vitest';
import { Tally } from '~/tally';

test('bumps', () => expect(new Tally().bump('a', 0, 3, 1)).toBe(3));
