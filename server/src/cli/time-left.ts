/** An estimate of the time left that holds steady: it counts down with the clock, and leans slowly toward the audit's pace. */

const [LEAST_MS, LEAST_SHARE] = [2000, 0.05];
/** In a second, the estimate moves by no more than this share of itself, beyond the second that has passed. */
const DRIFT = 0.05;

export class TimeLeft {
  private start: { at: number; done: number } | undefined;
  private last: { at: number; ms: number } | undefined;

  /** `done` is the share of the work that is done. Undefined until the pace is known, and once nothing is left. */
  estimate(at: number, done: number): number | undefined {
    if (done <= 0 || done >= 1) return undefined;
    const start = (this.start ??= { at, done });
    if (at - start.at < LEAST_MS || done - start.done < LEAST_SHARE) return undefined;
    const byPace = ((1 - done) * (at - start.at)) / (done - start.done);
    const { at: before, ms } = this.last ?? { at, ms: byPace };
    const counted = Math.max(ms - (at - before), 0);
    // It may always stand still, so that it does not reach zero while work is left.
    const play = (DRIFT * ms * (at - before)) / 1000;
    this.last = { at, ms: Math.min(Math.max(byPace, counted - play, 0), ms + play) };
    return this.last.ms;
  }
}
