/** Keeps a runner's memory near what it needs. On a large machine V8 lets garbage grow to several times the live heap. */
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const { memoryUsage } = process;
/** Garbage is collected once the heap is this much larger than the last collection left it. Collecting more often slows the tests. */
const SLACK = { share: 0.5, leastBytes: 96 * 2 ** 20 };

let collect: (() => void) | undefined;
let liveBytes: number | undefined;

/** The flag is taken back at once, so that the project's tests see no `gc` that they would not see without Corral. */
function collector(): () => void {
  const { gc } = globalThis;
  if (gc) return () => gc();
  setFlagsFromString('--expose-gc');
  const exposed = runInNewContext('gc') as () => void;
  setFlagsFromString('--no-expose-gc');
  return exposed;
}

/** For the pause between two requests. */
export function dropGarbage(): void {
  const { heapUsed } = memoryUsage.call(process);
  liveBytes ??= heapUsed;
  if (heapUsed - liveBytes < Math.max(SLACK.leastBytes, SLACK.share * liveBytes)) return;
  (collect ??= collector())();
  liveBytes = memoryUsage.call(process).heapUsed;
}

/** Buffers that were never written to are not resident, but they count against the jail's cap until they are collected. */
export function memoryHeld(): number {
  const { rss, external } = memoryUsage.call(process);
  return Math.max(rss, external);
}
