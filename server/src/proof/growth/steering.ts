/** Says which experiments are worth trying on a mutant, from what they reached. */
import type { Mutant } from '../../mutation/plant.ts';
import { Switchboard } from '../../mutation/switchboard.ts';
import { groupBy } from '../../support/collections.ts';
import type { TestProfile } from '../../trial/profile.ts';
import type { Traced } from './lab.ts';

export function mayInfect(mutant: Mutant, { reached, results }: Traced, board: Switchboard): boolean {
  const number = board.numberOf(mutant) ?? 0;
  const passesGate = board.gates.get(number)?.some((probe) => reached.has(probe)) ?? true;
  return passesGate && results.some((each) => each.reached?.includes(number) && !each.uninfected?.includes(number));
}

export const routeOf = ({ reached }: Pick<TestProfile, 'reached'>): string => [...reached].sort().join();

/** The same in their order, but those that ran the same code as an earlier one go after the rest. */
export function varied(all: Traced[]): Traced[] {
  const routes = groupBy(all, (each) => `${each.experiment.kind} ${routeOf(each)}`);
  const repeats = new Map([...routes.values()].flatMap((same) => same.map((each, index) => [each, Math.floor(index / 2)])));
  return all.toSorted((a, b) => (repeats.get(a) ?? 0) - (repeats.get(b) ?? 0));
}
