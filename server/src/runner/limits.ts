/** How long a run may take, and how many steps. */
import type { Language } from '../languages/language.ts';

export const BASELINE_DEADLINE_MS = 1_800_000;
/** A first look stops this many times sooner than the floor. It kills nothing, but lets another test kill cheaply. */
const FIRST_LOOK = 200;

export function deadlineFor(baselineMs: number): number {
  return Math.round(5000 + 3 * baselineMs);
}

export function stepLimitFor(baselineSteps: number, { stepFloor }: Pick<Language, 'stepFloor'>, patient: boolean): number {
  return Math.max(patient ? stepFloor : stepFloor / FIRST_LOOK, 100 * baselineSteps);
}
