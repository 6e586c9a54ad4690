/** From where a mutant stands with each group of tests, in the groups' order, to its result. */
import { showTest } from '../verdict/test-id.ts';
import type { Result } from '../verdict/verdict.ts';
import { UNCONFIRMED, UNTRIED } from './budget.ts';
import { type Stage, STAGES, type Standing } from './moves.ts';

type Kill = Extract<Standing, { at: 'killed' }>;

/** Groups run side by side, but the credit goes to the earliest stage and then the earliest group, at any number of workers. */
export function firstKill(standings: (Standing | undefined)[]): Kill | undefined {
  const kills = standings.filter((each) => each?.at === 'killed');
  return kills.sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage))[0];
}

/** Whether a kill by another group would take the credit from any that the group at this rank could earn in this stage. */
export function isMoot(standings: (Standing | undefined)[], rank: number, stage: Stage): boolean {
  const kill = firstKill(standings);
  return kill !== undefined && (STAGES.indexOf(kill.stage) - STAGES.indexOf(stage) || standings.indexOf(kill) - rank) < 0;
}

export function killIn(standings: (Standing | undefined)[]): Result | undefined {
  const kill = firstKill(standings);
  return kill && { outcome: 'killed', cause: kill.cause, killedBy: [showTest(kill.test)] };
}

/** Whether some group reaches it, and it has passed them all, confirmed or not. */
export function hasPassedAll(standings: (Standing | undefined)[]): boolean {
  return standings.some(Boolean) && standings.every((each) => !each || each.at === 'batch' || each.at === 'survived');
}

/** What can be said of a mutant when the time has run out. */
export function resultSoFar(standings: (Standing | undefined)[]): Result {
  return killIn(standings) ?? (hasPassedAll(standings) ? UNCONFIRMED : UNTRIED);
}

/** `cold` leaves it to the project's own command, and `open` to more runs. */
export function outcomeOf(standings: (Standing | undefined)[]): Result | 'cold' | 'open' {
  const kill = killIn(standings);
  if (kill) return kill;
  const isAt = (...places: Standing['at'][]): boolean => standings.some((each) => each && places.includes(each.at));
  if (isAt(...STAGES, 'batch')) return 'open';
  if (isAt('cold')) return 'cold';
  const unmeasured = standings.find((each) => each?.at === 'unmeasured');
  return unmeasured
    ? { outcome: 'unmeasured', reason: unmeasured.reason }
    : { outcome: isAt('survived') ? 'survived' : 'uncovered' };
}
