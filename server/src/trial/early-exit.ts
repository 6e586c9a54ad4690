/** A mutant can end the test process with status 0. Most test commands take that for a pass, and many show no sign of it. */
import type { Step } from '../languages/language.ts';
import { isIf } from '../languages/shape.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { BASELINE_DEADLINE_MS } from '../runner/limits.ts';
import { type Span, contains } from '../syntax/source.ts';
import type { Result } from '../verdict/verdict.ts';
import type { TrialContext } from './context.ts';
import { runSwitched } from './switched-command.ts';

export const QUITS_UNNOTICED: Result = {
  outcome: 'survived',
  reason: 'it ends the test process early with status 0, which the test command takes for a pass',
};

/** What one step of a plan showed. */
interface Found {
  context: TrialContext;
  step: Step;
  results: Map<Mutant, Result>;
  reached: Set<number> | undefined;
}

const EXIT_CALL = /(^|\.)_?[eE]xit!?$/;

/** The probes of the exits that no test reaches, each with the condition that guards it. */
async function unreachedExits(file: PlantedFile, { context, reached }: Found): Promise<{ probe: number; guard: Span }[]> {
  const { shape } = file.language;
  if (!reached || !/[eE]xit/.test(file.source.text)) return [];
  const calls = (await shape.parse(file.source)).findAll((node) => EXIT_CALL.test(shape.calleeOf(node)));
  return calls.flatMap((call) => {
    const guard = call.above(isIf)?.field('condition');
    // In `exit(0) if done` the call has no probe of its own, but a switch in its argument serves as one.
    const inside = file.mutants.filter(({ fault }) => contains(call, fault)).map((each) => context.board.numberOf(each));
    const probe = [context.board.probeBefore(file, call.start), ...inside].find((each) => each && !reached.has(each));
    return guard && probe ? { probe, guard } : [];
  });
}

/** Gives that reason to each survivor in the guard of an exit that is seen to get there. */
export async function explainEarlyExits(found: Found): Promise<void> {
  const { context, step, results } = found;
  for (const file of context.board.files) {
    const exits = await unreachedExits(file, found);
    for (const mutant of file.mutants) {
      const exit = exits.find(({ guard }) => contains(guard, mutant.fault));
      const number = context.board.numberOf(mutant);
      const { outcome, reason } = results.get(mutant) ?? {};
      if (!exit || number === undefined || outcome !== 'survived' || reason || mutant.operator === 'condition-false') continue;
      const { code, reached } = await runSwitched(context, step, [number], BASELINE_DEADLINE_MS);
      if (code === 0 && reached.has(exit.probe)) results.set(mutant, QUITS_UNNOTICED);
    }
  }
}
