/** The grading rules: from outcomes to a kill rate, a status and a protection. */
import { without } from '../support/collections.ts';
import type { Cause, JudgedMutant, JudgedTest, Outcome, Protection, Reason, Result, Verdict } from './verdict.ts';

export const DEFAULT_MIN_KILL_RATE = 0.8;
export const SHARD_REASON = 'one-shard';
export const INTERRUPTED = 'interrupted';
export const OUT_OF_TIME = 'the time budget ran out';
const NO_CHANGE = 'no-change';
const MOST_UNMEASURED = 0.1;

export function isMissed({ outcome }: Pick<Result, 'outcome'>): boolean {
  return outcome === 'survived' || outcome === 'uncovered';
}

/** As it stands so far: a provisional miss reads as a miss. */
export function asSoFar<Each extends Result>(result: Each): Each {
  return result.provisional ? { ...result, outcome: result.provisional, reason: undefined } : result;
}

/** Whether a partial audit has anything to say of it. */
export function isKnownSoFar({ outcome, provisional }: Result): boolean {
  return outcome !== 'unmeasured' || provisional !== undefined;
}

export function isOutOfTime({ outcome, reason }: Result): boolean {
  return outcome === 'unmeasured' && reason?.startsWith(OUT_OF_TIME) === true;
}

/** Those that the kill rate counts: in the audit of a change, the ones on its lines. */
export function graded<Each extends Pick<JudgedMutant, 'outsideChange'>>(mutants: readonly Each[]): Each[] {
  return mutants.filter(({ outsideChange }) => !outsideChange);
}

export function isAccident({ cause }: Pick<Result, 'cause'>): boolean {
  return cause === 'crash' || cause === 'timeout';
}

export function isUnexercisedProperty({ kind, strength }: JudgedTest): boolean {
  return kind === 'property' && strength === 'unexercised';
}

/** Whether a measurement speaks against a test. */
export function isSuspect({ strength, passesWithFakes }: JudgedTest): boolean {
  return passesWithFakes || strength === 'tautological-or-weak' || strength === 'unexercised';
}

export function countOutcomes(results: readonly Result[]): Record<Outcome, number> {
  const counts = { killed: 0, survived: 0, uncovered: 0, invalid: 0, ignored: 0, unmeasured: 0 };
  for (const { outcome } of results) counts[outcome]++;
  return counts;
}

export function decidedIn(results: readonly Result[]): number {
  return results.length - countOutcomes(results).unmeasured;
}

export function countCauses(results: readonly Result[]): Record<Cause, number> {
  const counts = { assertion: 0, crash: 0, timeout: 0, unknown: 0 };
  for (const { cause } of results) if (cause) counts[cause]++;
  return counts;
}

/** Rounds down, so that a rate under the bar never reads as the bar. */
export function percent(rate: number): string {
  return `${Math.floor(rate * 1000 + 1e-9) / 10}%`;
}

export type Grade = Pick<Verdict, 'status' | 'killRate' | 'reasons'>;

/** `refusals` make a verdict inconclusive; `objections` make it need review. */
export function grade(
  all: readonly (Result & Pick<JudgedMutant, 'outsideChange'>)[],
  bar: number,
  refusals: Reason[],
  objections: Reason[] = [],
  isOfChange = false,
): Grade {
  const results = graded(all);
  const { killed, survived, uncovered, unmeasured } = countOutcomes(results);
  const measured = killed + survived + uncovered;
  if (refusals.length > 0) return inconclusive(refusals);
  if (unmeasured > MOST_UNMEASURED * (measured + unmeasured)) {
    const why = results.find((result) => result.outcome === 'unmeasured')?.reason;
    const message = `${unmeasured} of ${measured + unmeasured} mutants could not be measured${why ? `: ${why}` : '.'}`;
    return inconclusive([{ code: 'too-many-unmeasured', message }]);
  }
  if (measured === 0 && isOfChange) {
    const nothing = inconclusive([
      { code: NO_CHANGE, message: 'No auditable line has changed, so there is nothing to grade or sign.' },
    ]);
    return objections.length > 0 ? { ...nothing, status: 'needs-review', reasons: objections } : nothing;
  }
  if (measured === 0) {
    return inconclusive([
      { code: 'nothing-planted', message: 'There is nowhere to plant a fault here. Name a file that holds logic.' },
    ]);
  }

  const killRate = killed / measured;
  const reasons = [...objections];
  if (killRate < bar) {
    reasons.push({ code: 'under-the-bar', message: `The kill rate, ${percent(killRate)}, is under the bar of ${percent(bar)}.` });
  }
  if (killed > 0 && results.filter(isAccident).length === killed) {
    reasons.push({
      code: 'only-accidents',
      message: 'The tests caught faults only by crashing or hanging: no assertion failed on any.',
    });
  }
  return { status: reasons.length > 0 ? 'needs-review' : 'certified', killRate, reasons };
}

/** A part never reads as certified. Only a refusal keeps it from being signed: the rest is for the merged verdict to judge. */
export function gradeShard(
  results: readonly Result[],
  shard: NonNullable<Verdict['shard']>,
  refusals: Reason[],
  objections: Reason[],
): Grade {
  if (refusals.length > 0) return inconclusive(refusals);
  const message = `This is shard ${shard.index} of ${shard.count}. The bar is applied by: corral merge`;
  return {
    status: 'needs-review',
    killRate: grade(results, 0, []).killRate,
    reasons: [{ code: SHARD_REASON, message }, ...objections],
  };
}

/** Why an audit that its budget stopped has no grade. `during` names what it was doing, if that had to be cut off. */
export function outOfTime(decided: number, total: number, during?: string): Reason {
  const code = total - decided > MOST_UNMEASURED * total ? 'too-many-unmeasured' : 'out-of-time';
  const step = during === undefined ? '' : ` It stopped this step: ${during}.`;
  return { code, message: `The time budget ran out, with ${decided} of ${total} faults decided.${step}` };
}

/** Old faults that are still caught were tried only to find a weakening, so a verdict on a change leaves them out. */
export function withoutOldKills(verdict: Verdict): Verdict {
  const isOldKill = ({ outsideChange, outcome }: JudgedMutant): boolean => outsideChange === true && outcome === 'killed';
  const mutants = verdict.mutants.filter((mutant) => !isOldKill(mutant));
  const emptied = without(
    verdict.mutants.filter(isOldKill).map(({ file }) => file),
    mutants.map(({ file }) => file),
  );
  return {
    ...verdict,
    mutants,
    files: verdict.files.filter(({ path, lines }) => lines?.length !== 0 || !emptied.includes(path)),
  };
}

export function hasNoChange({ reasons }: Pick<Verdict, 'reasons'>): boolean {
  return reasons[0]?.code === NO_CHANGE;
}

/** Whether tests reach a function with these mutants, yet pass under each of its fakes. */
export function isPseudoTested(mutants: readonly JudgedMutant[]): boolean {
  const fakes = mutants.filter(({ origin, outcome }) => origin === 'fake' && outcome !== 'invalid' && outcome !== 'ignored');
  return fakes.length > 0 && fakes.every(({ outcome }) => outcome === 'survived');
}

function inconclusive(reasons: Reason[]): Grade {
  return { status: 'inconclusive', killRate: null, reasons };
}

export interface Evidence {
  results: readonly Result[];
  /** Undefined where coverage was not measured. */
  uncoveredLines: number | undefined;
  unexercisedProperties?: number;
}

export function protectionOf({ results, uncoveredLines, unexercisedProperties }: Evidence): Protection {
  if (results.some(isMissed) || uncoveredLines || unexercisedProperties) return 'weak';
  const { killed, unmeasured } = countOutcomes(results);
  return killed === 0 || unmeasured > 0 || uncoveredLines === undefined ? 'inconclusive' : 'protective-within-measured-scope';
}

/** The codes of the reasons for which a change needs review, whatever its kill rate. */
export const OBJECTIONS_TO_A_CHANGE = ['tests-weakened', 'guard-removed', 'rules-loosened'];
