/** What a trial's tests reached, in terms of the source. */
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import type { Switchboard } from '../mutation/switchboard.ts';
import { groupBy } from '../support/collections.ts';
import { contains } from '../syntax/source.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Reach } from './profile.ts';
import type { StepResult } from './step-result.ts';

/** Where a statement begins, and whether any test got there. */
export interface Probe {
  start: number;
  isReached: boolean;
}

/** In source order. Undefined if the file's coverage was not measured. */
export function probesIn(file: PlantedFile, steps: StepResult[]): Probe[] | undefined {
  const ran = new Map<number, boolean>();
  for (const { context, reached } of steps) {
    if (!reached || context.board.isPlain(file)) return undefined;
    for (const { site, probe } of context.board.switchesOf(file).sites)
      if (probe !== undefined) ran.set(site.start, ran.get(site.start) === true || reached.has(probe));
  }
  return [...ran].map(([start, isReached]) => ({ start, isReached })).sort((a, b) => a.start - b.start);
}

/** Where each statement begins, on the lines of which none ran. */
export function neverRanIn(file: PlantedFile, steps: StepResult[]): number[] | undefined {
  const probes = probesIn(file, steps);
  const lines = probes && [...groupBy(probes, ({ start }) => file.source.positionAt(start).line).values()];
  return lines?.filter((own) => !own.some(({ isReached }) => isReached)).flatMap((own) => own.map(({ start }) => start));
}

/** How each group reaches a switch or a probe. Each step has a board, and so a number, of its own. */
export function reachesOf(
  steps: StepResult[],
  numberOn: (board: Switchboard) => number | undefined,
): { number: number; reach: Reach }[] {
  return steps.flatMap(({ context, fast }) => {
    const number = numberOn(context.board) ?? 0;
    return (fast?.groups ?? []).flatMap(({ group }) => group.reach.get(number) ?? []).map((reach) => ({ number, reach }));
  });
}

export function testsReaching(mutant: Mutant, steps: StepResult[]): string[] {
  return reachesOf(steps, (board) => board.numberOf(mutant)).flatMap(({ reach }) => reach.covering.map(({ id }) => showTest(id)));
}

/**
 * Those of the mutants that are in a statement which no test ran. They need not be on the switchboard.
 * Undefined where the budget left out tests that may well run the file.
 */
export function neverRunAmong(mutants: Mutant[], file: PlantedFile, steps: StepResult[]): Mutant[] | undefined {
  if (steps.some(({ cutShort }) => cutShort?.awaited.has(file))) return undefined;
  const unrunIn = ({ context: { board }, reached: all, cutShort, loaded }: StepResult): Mutant[] => {
    const reached = all ?? cutShort?.reached;
    if (!loaded.has(file)) return mutants;
    // The tests use it in a way that no probe sees.
    if (!reached?.has(board.loadProbeOf(file))) return [];
    const probed = board
      .switchesOf(file)
      .sites.filter(({ probe }) => probe !== undefined)
      .sort((a, b) => a.site.start - b.site.start);
    const probeAround = ({ fault }: Mutant): number | undefined => probed.findLast(({ site }) => contains(site, fault))?.probe;
    return mutants.filter((mutant) => !reached.has(probeAround(mutant) ?? board.loadProbeOf(file)));
  };
  const unrun = steps.map((step) => new Set(unrunIn(step)));
  return mutants.filter((mutant) => unrun.every((each) => each.has(mutant)));
}
