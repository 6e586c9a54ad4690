jest.mock('./send');
const { send } = require('./send');
const { remind, label } = require('.');

test('reminds', () => {
  send.mockClear();
  remind('tea');
  jest.advanceTimersByTime(1000);
  expect(send).toHaveBeenCalledTimes(1);
});
test('matches its snapshot', () => expect(label(1)).toMatchSnapshot());
test('has no snapshot yet', () => expect(label(2)).toMatchSnapshot());
test.concurrent('runs alongside', async () => expect(await Promise.resolve(1)).toBe(1));
