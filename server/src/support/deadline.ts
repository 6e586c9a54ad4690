/** A timer that counts only the time for which this process runs, so that a suspended machine overruns no deadline. */

const TICK_MS = 250;

/** Returns the function that calls it off. */
export function afterRunning(ms: number, act: () => void): () => void {
  let left = ms;
  const tick = (): void => {
    left -= TICK_MS;
    if (left <= 0) act();
    else timer = setTimeout(tick, Math.min(left, TICK_MS));
  };
  let timer = setTimeout(tick, Math.min(left, TICK_MS));
  return () => clearTimeout(timer);
}
