/** How long a run may take, how many steps, and how many workers the machine holds. */
import { totalmem } from 'node:os';
import type { Jail } from '../jail/jail.ts';
import type { Language } from '../languages/language.ts';

export const BASELINE_DEADLINE_MS = 1_800_000;
/** The early step limit stops a loop this many times sooner than the floor. It kills nothing, but lets another test kill cheaply. */
const EARLY_LIMIT = 200;
const MEMORY_PER_WORKER = 2 ** 30;
/** A loop's processor time counts once it is this share of the way to the floor. */
const TIMED_SHARE = 1 / 10;

export function deadlineFor(baselineMs: number): number {
  return Math.round(5000 + 3 * baselineMs);
}

/** A whole number, since that is all that the runtimes can read. */
export function stepLimitFor(baselineSteps: number, { stepFloor }: Pick<Language, 'stepFloor'>, patient: boolean): number {
  return Math.round(Math.max(patient ? stepFloor : stepFloor / EARLY_LIMIT, 100 * baselineSteps));
}

export function timedAfterStepsFor(baselineSteps: number, { stepFloor }: Pick<Language, 'stepFloor'>): number {
  return Math.max(TIMED_SHARE * stepFloor, 100 * baselineSteps);
}

export function workersInMemory(): number {
  return Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / MEMORY_PER_WORKER);
}

/** With those that only wait. Workers that can reach anything outside their jails might meet there, so they get no more. */
export function mostWorkers({ hasNamespaces, grants }: Jail, jobs: number): number {
  const areApart = hasNamespaces && !grants.network && !grants.ports?.length && grants.mounts.length === 0;
  return areApart ? Math.min(2 * jobs, workersInMemory()) : jobs;
}
