import { double } from './index.js';

test('doubles', () => expect(double(3)).toBe(6));
