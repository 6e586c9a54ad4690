import { label, remind } from './index.js';
import { send } from './send.js';

vi.mock('./send.js', () => ({ send: vi.fn() }));

test('reminds', () => {
  send.mockClear();
  remind('tea');
  vi.advanceTimersByTime(1000);
  expect(send).toHaveBeenCalledTimes(1);
});
test('matches its snapshot', () => expect(label(1)).toMatchInlineSnapshot(`2`));
test('has no snapshot yet', () => expect(label(2)).toMatchSnapshot());
test.concurrent.each([1, 2])('runs alongside %d', async (n) => expect(await Promise.resolve(n)).toBe(n));
