import { double } from '@/double';

test('doubles', () => expect(double(3)).toBe(6));
