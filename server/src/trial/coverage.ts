/** What a trial's tests reached, in terms of the source. */
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { groupBy } from '../support/collections.ts';
import { showTest } from '../verdict/test-id.ts';
import type { StepResult } from './step-result.ts';

/** Where each statement begins, on the lines of which none ran. Undefined if the file's coverage was not measured. */
export function neverRanIn(file: PlantedFile, steps: StepResult[]): number[] | undefined {
  const [probed, ran] = [new Map<number, number>(), new Set<number>()];
  for (const { context, reached } of steps) {
    if (!reached || context.board.isPlain(file)) return undefined;
    for (const { site, probe } of context.board.switchesOf(file).sites) {
      if (probe !== undefined) probed.set(site.start, file.source.positionAt(site.start).line);
      if (probe !== undefined && reached.has(probe)) ran.add(site.start);
    }
  }
  const lines = groupBy(probed.keys(), (start) => probed.get(start));
  return [...lines.values()].filter((starts) => !starts.some((start) => ran.has(start))).flat();
}

export function testsReaching(mutant: Mutant, steps: StepResult[]): string[] {
  return steps.flatMap(({ context, fast }) =>
    (fast?.groups ?? []).flatMap(({ group }) =>
      (group.reach.get(context.board.numberOf(mutant) ?? 0)?.covering ?? []).map(({ id }) => showTest(id)),
    ),
  );
}
