import { double } from 'math';
import { expect, test } from 'vitest';

test('doubles', () => expect(double(3)).toBe(6));
