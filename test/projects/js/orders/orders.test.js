import { beforeEach, describe, expect, it, vi } from 'vitest';
import { Orders } from './orders.js';

describe('Orders', () => {
  let store, mail, orders;

  beforeEach(() => {
    store = { find: vi.fn() };
    mail = { send: vi.fn() };
    orders = new Orders(store, mail);
  });

  it('cancels an open order', async () => {
    store.find.mockResolvedValue({ state: 'open', email: 'ada@example.com' });
    const order = await orders.cancel(1);
    // The state is what callers read.
    expect(order.state).toBe('cancelled');
  });

  it.each([
    [{ total: 1200 }, 300],
    [{ total: 9000 }, 0],
  ])('charges %o a fee of %i', (order, fee) => {
    expect(orders.feeFor(order)).toBe(fee);
  });
});
