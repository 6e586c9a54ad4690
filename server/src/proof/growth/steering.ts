/** Says how near an experiment came to a mutant, and which are worth their time, from what they reached. */
import type { Mutant } from '../../mutation/plant.ts';
import type { Switchboard } from '../../mutation/switchboard.ts';
import { groupBy, sum } from '../../support/collections.ts';
import type { TestProfile } from '../../trial/profile.ts';
import type { Traced } from './lab.ts';

const MS_PER_TRY = 25;
export const [REACHES, INFECTS] = [2, 3];

/** Up to 1 for getting to the statement before it, then `REACHES`, and `INFECTS` if it may change a value. */
export function nearnessTo(mutant: Mutant, board: Switchboard): (traced: Traced) => number {
  const number = board.numberOf(mutant) ?? 0;
  const file = board.files.find(({ source }) => source.path === mutant.file);
  const from = file?.outline.functions.find(({ name }) => name === mutant.function)?.start ?? 0;
  const before = (file ? board.switchesOf(file).sites : [])
    .filter(({ site }) => from <= site.start && site.start <= mutant.fault.start)
    .sort((a, b) => a.site.start - b.site.start)
    .flatMap(({ probe }) => probe ?? []);
  const gates = board.gates.get(number);
  return ({ reached, results }) => {
    if (!reached.has(number)) return (before.findLastIndex((probe) => reached.has(probe)) + 1) / (before.length || 1);
    const isSpared = results.every((each) => !each.reached?.includes(number) || each.uninfected?.includes(number));
    return isSpared || gates?.every((probe) => !reached.has(probe)) ? REACHES : INFECTS;
  };
}

/** A test that waits counts as several. */
export function weightOf(runs: { waitedMs?: number | undefined }[]): number {
  return 1 + sum(runs.map(({ waitedMs = 0 }) => waitedMs)) / MS_PER_TRY;
}

export const routeOf = ({ reached }: Pick<TestProfile, 'reached'>): string => [...reached].sort().join();

/** The same in their order, but those that ran the same code as an earlier one go after the rest. */
export function varied(all: Traced[]): Traced[] {
  const routes = groupBy(all, (each) => `${each.experiment.kind} ${routeOf(each)}`);
  const repeats = new Map([...routes.values()].flatMap((same) => same.map((each, index) => [each, Math.floor(index / 2)])));
  return all.toSorted((a, b) => (repeats.get(a) ?? 0) - (repeats.get(b) ?? 0));
}
