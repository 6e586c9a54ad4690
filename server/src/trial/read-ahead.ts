/** A verdict places each test in its file. Parsing those files takes a while, so it is done while Corral waits for a run anyway. */
import { setTimeout as pause } from 'node:timers/promises';
import { mapInTurns } from '../support/turns.ts';
import type { Declarations } from './declarations.ts';

/** Parsing holds the thread, so the run gets this long to be sent off first. */
const HEAD_START_MS = 20;

/** Parses as many of the test files as it can before the run is over. */
export async function readingAhead<Value>(run: Promise<Value>, files: string[], declarations: Declarations): Promise<Value> {
  let isOver = false;
  const read = async (): Promise<void> => {
    await pause(HEAD_START_MS);
    await mapInTurns(files, async (file) => isOver || (await declarations.testsIn(file)));
  };
  const [value] = await Promise.all([run.finally(() => (isOver = true)), read()]);
  return value;
}
