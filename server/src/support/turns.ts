/** Lets long work share its thread, since a language server has hovers to answer meanwhile. */
import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 10;

let sliceEnd = 0;
let turn: Promise<void> | undefined;

async function startSlice(): Promise<void> {
  await nextTurn();
  turn = undefined;
  sliceEnd = performance.now() + SLICE_MS;
}

/** Does the work at once, or if this turn of the event loop has had its slice of time, in a later one. */
export async function inTurn<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  while (performance.now() > sliceEnd) await (turn ??= startSlice());
  return work();
}

export const giveWay = (): Promise<void> => inTurn(() => undefined);

/** One item after another. */
export async function mapInTurns<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Result | Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await inTurn(() => work(item)));
  return results;
}
