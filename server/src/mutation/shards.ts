/** Splits the mutants among machines: evenly, and the same way on each. */
import { groupBy } from '../support/collections.ts';
import { keeping, type Mutant, type PlantedFile } from './plant.ts';

export interface Shard {
  /** Counted from 1. */
  index: number;
  count: number;
}

/** A function's fakes stay together, since a test is judged against them as a set. The rest are dealt out in turn. */
export function shardOf(files: PlantedFile[], { index, count }: Shard): PlantedFile[] {
  const loads = Array.from({ length: count }, () => 0);
  const own = new Set<Mutant>();
  const deal = (hand: Mutant[], weight: number): void => {
    const lightest = loads.indexOf(Math.min(...loads));
    loads[lightest] = (loads[lightest] ?? 0) + weight;
    if (lightest === index - 1) for (const mutant of hand) own.add(mutant);
  };
  const isFake = ({ origin }: Mutant): boolean => origin === 'fake';
  for (const { mutants, failingFakes, nonsenseFakes } of files)
    for (const hand of groupBy([...mutants.filter(isFake), ...failingFakes, ...nonsenseFakes], (each) => each.function).values())
      deal(hand, hand.filter((each) => !failingFakes.includes(each) && !nonsenseFakes.includes(each)).length);
  for (const { mutants } of files) for (const mutant of mutants) if (!isFake(mutant)) deal([mutant], 1);

  return files.map((file) => keeping(file, (mutant) => own.has(mutant)));
}
