/** Puts numbered copies of tests beside their hosts, and starts workers on them without the copies that do not load. */
import { posix } from 'node:path';
import { rewritten } from '../languages/editing.ts';
import type { TestParts } from '../languages/growing.ts';
import { escapePattern } from '../languages/patterns.ts';
import type { Parsed } from '../languages/proving.ts';
import { withPool } from '../runner/open-pool.ts';
import type { Pool } from '../runner/pool.ts';
import { failuresIn, type Reply } from '../runner/protocol.ts';
import { debug } from '../support/costs.ts';
import type { Splice } from '../syntax/source.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { ProofContext } from './context.ts';
import type { GrowingLanguage } from './growth/host.ts';

const MOST_STARTS = 6;
const COPY = /corral.?copy\D?(\d+)/i;

/** The number of the copy that a runner calls by this name. */
export function copyNumberIn(name: string): number | undefined {
  const [, digits] = COPY.exec(name) ?? [];
  return digits === undefined ? undefined : Number(digits);
}

/** A test's text under a name that holds only its number. */
export function copyOf(
  test: TestParts,
  number: number,
  file: Parsed,
  { growing }: GrowingLanguage,
  splices: Splice[] = [],
): string {
  return rewritten(test.whole, [...splices, ...growing.named(test, { topic: [], text: `corral copy ${number}` }, file).splices]);
}

/** For a first run: a file that does not load is a reason to start again without the copy to blame. */
export function checkLoaded(reply: Pick<Reply, 'tests'>): void {
  const failure = failuresIn(reply).find(({ id, cause }) => id.name === '' && cause !== 'timeout');
  if (failure) throw new Refusal('runner-failed', 'the tests did not load', failure.message);
}

/** The numbers of this file's lines that a compiler's output names. */
export function linesNamedIn(output: string, path: string): number[] {
  const place = new RegExp(`${escapePattern(posix.basename(path))}(?:[:(]|", line |: [^\\n]*\\((?=\\d+:\\d+\\)))(\\d+)`, 'g');
  return [...output.matchAll(place)].map(([, line]) => Number(line));
}

/** The copies that hold those lines. */
export function copiesBlamedBy(output: string, path: string, bytes: Buffer): number[] {
  const lines = bytes.toString('latin1').split('\n');
  return linesNamedIn(output, path).flatMap(
    (line) => copyNumberIn(lines.slice(0, line).findLast((each) => COPY.test(each)) ?? '') ?? [],
  );
}

/** By the number of each copy that did not load, what was said. */
export type Dropped = Map<number, string>;

/** `filesWithout` writes the test files, less the copies with these numbers. */
export async function withCopies<Result>(
  { trial, step }: ProofContext,
  filesWithout: (dropped: Dropped) => Promise<Map<string, Buffer>>,
  work: (pool: Pool) => Promise<Result>,
): Promise<Result> {
  const dropped: Dropped = new Map();
  for (let starts = 1; ; starts++) {
    const extraFiles = await filesWithout(dropped);
    try {
      return await withPool({ ...trial, extraFiles }, step, trial.jobs, work);
    } catch (error) {
      const output = error instanceof Refusal ? (error.reason.output ?? '') : '';
      const blamed = [...extraFiles].flatMap(([path, bytes]) => copiesBlamedBy(output, path, bytes));
      debug('%s', output.slice(0, 1000));
      if (blamed.length === 0 || starts === MOST_STARTS) throw error;
      for (const number of blamed) dropped.set(number, output);
    }
  }
}
