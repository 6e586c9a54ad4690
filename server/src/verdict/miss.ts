/** A missed mutant, as far as its gap is concerned. */
import type { Gap, JudgedMutant, ListedMutant, Location, Position } from './verdict.ts';

/** One with no context, as in an old record or a running audit, is grouped by its lines. */
export type Miss = ListedMutant &
  Partial<Pick<JudgedMutant, 'outcome' | 'provisional' | 'reason' | 'context' | 'proof' | 'opinion' | 'witness' | 'coveredBy'>>;

const ERASING = /^(delete-|swallow-|return-value|assigned-value)/;

export const comparePositions = (a: Position, b: Position): number => a.line - b.line || a.column - b.column;

export function holds(outer: Location | undefined, { start, end }: Location): boolean {
  return outer !== undefined && comparePositions(outer.start, start) <= 0 && comparePositions(end, outer.end) <= 0;
}

export function isCalledHarmless({ opinion, proof }: Miss): boolean {
  return opinion?.harmless === true && proof === undefined;
}

export function isUnreached({ outcome, context }: Miss): boolean {
  return outcome === 'uncovered' || context?.part === 'block';
}

/** Whether tests run it, and it changes only a message or else seems to change nothing. */
export function isMinor(miss: Miss): boolean {
  return !isUnreached(miss) && (miss.context?.stake === 'wording' || miss.context?.stake === 'slight');
}

/** Whether it is in a block that never runs, and only hands on an error from elsewhere. */
export function passesErrorOn({ context }: Miss): boolean {
  return context?.guard !== undefined && /\berr\b/.test(context.guard.text) && /^(slight|wording)$/.test(context.stake);
}

/** For a check that no test trips: how it leaves, if other checks of its function leave that way too. */
export function sharedExitOf({ context }: Miss): string | undefined {
  const { guard, repeated, effect = '' } = context ?? {};
  return guard && repeated && /^(return|goto|continue|next)\b/.test(effect) ? effect : undefined;
}

/** Only one value can tell a moved boundary from the original, so it is taken to be missing where that was not measured. */
export function kindOf(miss: Miss): Gap['kind'] {
  if (isUnreached(miss)) return 'unreached';
  return (miss.context?.infects ?? miss.operator !== 'boundary') ? 'needs-assertion' : 'needs-input';
}

/** The code that a survivor takes away, of which no test can mind what it does. */
export function erasedBy({ outcome, operator, location }: Miss): Location | undefined {
  return outcome !== 'uncovered' && ERASING.test(operator) ? location : undefined;
}

/** The branch that a surviving condition keeps from running. */
export function skippedBy({ outcome, context }: Miss): Location | undefined {
  return outcome === 'uncovered' ? undefined : context?.skips;
}
