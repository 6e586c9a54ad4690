import { beforeEach, describe, expect, test } from 'bun:test';
import { double, half, open, shipping } from '../index.ts';

describe('a basket', () => {
  let items;
  beforeEach(() => {
    items = open();
  });
  test('has a gift', () => {
    expect(items).toEqual([7]);
  });
});

test.each([
  [10, 5],
  [90, 0],
])('ships %d for %d', (total, cost) => {
  expect(shipping(total)).toBe(cost);
});

test('doubles', async () => {
  expect(await double(3)).toBe(6);
});

test('calls back', (done) => {
  double(1).then(() => done());
});

test.failing('halves', () => {
  expect(half(10)).toBe(2);
});

test.skip('is left out', () => {
  expect(half(8)).toBe(4);
});
