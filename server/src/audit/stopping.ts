/** What an audit needs in order to be stopped at any moment: the results so far, and an end to runs that outlast its budget. */
import { Budget } from '../trial/budget.ts';
import type { Result } from '../verdict/verdict.ts';
import type { AuditEvent } from './events.ts';

/** The runs under way get this long to end by themselves once the budget is spent. */
const GRACE = { leastSeconds: 5, shareOfBudget: 0.25 };
/** A timer holds no more. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Follows an audit's events. */
export class SoFar {
  /** By id. A provisional miss is `unmeasured`, and says how it was missed. */
  readonly results = new Map<string, Result>();
  phase = 'Reading the project';

  note(event: AuditEvent): void {
    if (event.type === 'phase') this.phase = event.text;
    if (event.type !== 'outcome') return;
    const { mutant, result, isProvisional } = event;
    if (!isProvisional) this.results.set(mutant.id, result);
    else if (result.outcome === 'survived' || result.outcome === 'uncovered')
      this.results.set(mutant.id, { outcome: 'unmeasured', reason: STOPPED, provisional: result.outcome });
  }
}

export const STOPPED = 'the audit was stopped';

/** Aborts once the budget and its grace are spent, as when a set-up or a first run of the tests hangs. */
export class Overtime {
  private readonly controller = new AbortController();
  private readonly timer: NodeJS.Timeout | undefined;

  constructor({ secondsLeft }: Budget) {
    const ms = 1000 * (secondsLeft + Math.max(GRACE.leastSeconds, GRACE.shareOfBudget * secondsLeft));
    if (ms < LONGEST_TIMER_MS) this.timer = setTimeout(() => this.controller.abort(), ms).unref();
  }

  get hasStruck(): boolean {
    return this.controller.signal.aborted;
  }

  /** A signal that the user's own also aborts. */
  signalWith(given: AbortSignal | undefined): AbortSignal | undefined {
    return this.timer ? AbortSignal.any([this.controller.signal, ...(given ? [given] : [])]) : given;
  }

  callOff(): void {
    clearTimeout(this.timer);
  }
}
