/** Puts a project's mutants in a random order of which every beginning is a fair sample of each file. */
import { groupBy } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';

/** A number from 0 up to 1 that only the seed and the name decide. */
function chanceOf(seed: number, name: string): number {
  return parseInt(digestOf(seed, name).slice(0, 12), 16) / 16 ** 12;
}

/** One mutant of every file comes first, and after that each file has turns in proportion to its size. */
export function inSampleOrder<Each extends { id: string; file: string }>(mutants: Each[], seed: number): Each[] {
  const turns = [...groupBy(mutants, ({ file }) => file)].flatMap(([file, own]) => {
    const offset = chanceOf(seed, file);
    return own
      .map((mutant) => ({ mutant, chance: chanceOf(seed, mutant.id) }))
      .sort((a, b) => a.chance - b.chance)
      .map(({ mutant }, index) => ({ mutant, turn: index === 0 ? offset - 1 : (index + offset) / own.length }));
  });
  return turns.sort((a, b) => a.turn - b.turn).map(({ mutant }) => mutant);
}
