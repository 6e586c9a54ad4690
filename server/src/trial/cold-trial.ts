/** Tries every mutant of a step on the cold rung, but for those that a run of the switched code shows no test to reach. */
import type { Step } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { isOutOfTime } from '../verdict/grading.ts';
import type { Result } from '../verdict/verdict.ts';
import type { ColdPath } from './cold-path.ts';
import type { TrialContext } from './context.ts';
import type { StepResult } from './step-result.ts';
import { traceCommand } from './switched-command.ts';

/** `why` tells the user what keeps the step from the fast rungs. There is none if they asked for this. */
export async function tryCold(
  context: TrialContext,
  step: Step,
  cold: ColdPath,
  open: [PlantedFile, Mutant][],
  why: string | undefined,
): Promise<StepResult> {
  const { board } = context;
  const [, traced] = await Promise.all([cold.control(), traceCommand(context, step)]);
  const isTraced = (file: PlantedFile): boolean => traced?.has(board.loadProbeOf(file)) ?? false;
  const untraced = board.files.filter((file) => !isTraced(file));
  // A file that the trace missed but whose breaking is noticed is used in a way that switches cannot see.
  const hidden = untraced.length > 0 && (await cold.noticesBroken(untraced));
  const seen = await Promise.all(board.files.map(async (file) => isTraced(file) || (hidden && (await cold.notices(file)))));
  const loaded = new Set(board.files.filter((_, index) => seen[index]));

  const resultWithNoRun = (file: PlantedFile, mutant: Mutant): Result | undefined => {
    const number = board.numberOf(mutant);
    if (number !== undefined && board.invalid.has(number)) return { outcome: 'invalid' };
    const isUncovered = !loaded.has(file) || (isTraced(file) && number !== undefined && !traced?.has(number));
    return isUncovered ? { outcome: 'uncovered' } : undefined;
  };
  if (why) await cold.warn(why, open.filter(([file, mutant]) => !resultWithNoRun(file, mutant)).length);
  const results = await Promise.all(
    open.map(async ([file, mutant]) => {
      const result = resultWithNoRun(file, mutant) ?? (await cold.try(file, mutant));
      if (loaded.has(file) && !isOutOfTime(result)) context.announce(mutant, result, false);
      return [mutant, result] as const;
    }),
  );
  await cold.checkKills();
  return { step, context, results: new Map(results), reached: hidden ? undefined : traced, loaded, notes: [], cold };
}
