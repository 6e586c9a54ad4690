/** How long the built-in search may look, so that with the checks of what it finds it stays within its time. */
import { sum } from '../support/collections.ts';
import { secondsForExtras } from '../trial/budget.ts';
import type { Trial } from '../trial/trial.ts';

const MOST_SECONDS_A_FILE = 15;
/** Starting the workers takes a second or two, however quick the audit was. */
const LEAST_SECONDS = 3;
/** The rest of the search's time is for checking what it found. */
const SHARE_FOR_FINDING = 0.6;
const START_SECONDS = 1;
const TYPE_CHECK_SECONDS = 6;

export interface Costs {
  /** To start a worker and load the nearest tests. */
  startSeconds: number;
  /** Of the project's own command, on a changed test file. */
  commandSeconds: number;
  checksTypes: boolean;
}

export function costsIn({ plan, steps }: Trial): Costs {
  const { step, fast } = steps.find((each) => each.fast) ?? {};
  const groups = fast?.groups.map(({ group }) => group) ?? [];
  const nearest = groups.filter(({ reach }) => reach.size > 0).slice(0, 1);
  const secondsOf = (some: typeof groups): number => START_SECONDS + sum(some.map(({ ms }) => ms.load + ms.tests)) / 1000;
  return {
    startSeconds: START_SECONDS + (nearest[0]?.ms.load ?? 0) / 1000,
    commandSeconds: secondsOf(step?.only ? nearest : groups),
    checksTypes: plan.typeCheck !== undefined,
  };
}

/** `auditSeconds` is undefined where there was no audit to measure it by. Zero where not even one worker could start in the time. */
export function secondsForFinding(auditSeconds: number | undefined, files: number, costs: Costs): number {
  const { startSeconds, commandSeconds, checksTypes } = costs;
  const most = secondsForExtras(MOST_SECONDS_A_FILE * files);
  const all = secondsForExtras(Math.min(Math.max(auditSeconds ?? Infinity, LEAST_SECONDS), most));
  // The type check runs beside the worker that checks the tests.
  const checking = Math.max(startSeconds, checksTypes ? TYPE_CHECK_SECONDS : 0) + commandSeconds;
  return most - checking < startSeconds ? 0 : Math.min(SHARE_FOR_FINDING * all, most - checking - startSeconds);
}
