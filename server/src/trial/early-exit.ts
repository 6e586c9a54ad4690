/** A mutant can end the test process with status 0. Most test commands take that for a pass, and many show no sign of it. */
import { isIf } from '../languages/shape.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { type Splice, splice, type Span, contains } from '../syntax/source.ts';
import type { Result } from '../verdict/verdict.ts';
import type { TrialContext } from './context.ts';

export const QUITS_UNNOTICED: Result = {
  outcome: 'survived',
  reason: 'it ends the test process early with status 0, which the test command takes for a pass',
};

/** What one step of a plan showed. */
interface Found {
  context: TrialContext;
  failsOn: (file: PlantedFile, text: string) => Promise<boolean>;
  results: Map<Mutant, Result>;
  reached: Set<number> | undefined;
}

const EXIT_CALL = /(^|\.)_?[eE]xit!?$/;

/** The exits that no test reaches: the condition that guards each, and the splice that makes it end with a failure. */
async function unreachedExits(file: PlantedFile, { context, reached }: Found): Promise<{ guard: Span; failing: Splice }[]> {
  const { shape } = file.language;
  if (!reached || !/[eE]xit/.test(file.source.text)) return [];
  const calls = (await shape.parse(file.source)).findAll((node) => EXIT_CALL.test(shape.calleeOf(node)));
  return calls.flatMap((call) => {
    const guard = call.above(isIf)?.field('condition');
    // In `exit(0) if done` the call has no probe of its own, but a switch in its argument serves as one.
    const inside = file.mutants.filter(({ fault }) => contains(call, fault)).map((each) => context.board.numberOf(each));
    const probe = [context.board.probeBefore(file, call.start), ...inside].find((each) => each && !reached.has(each));
    return guard && probe
      ? { guard, failing: { start: call.start, end: call.end, replacement: `${shape.calleeOf(call)}(1)` } }
      : [];
  });
}

/** Gives that reason to each survivor in the guard of an exit, if the tests fail on it once that exit has the status 1. */
export async function explainEarlyExits(found: Found): Promise<void> {
  const { context, results, failsOn } = found;
  for (const file of context.board.files) {
    const exits = await unreachedExits(file, found);
    for (const mutant of file.mutants) {
      const exit = exits.find(({ guard }) => contains(guard, mutant.fault));
      const { outcome, reason } = results.get(mutant) ?? {};
      if (!exit || outcome !== 'survived' || reason || mutant.operator === 'condition-false') continue;
      const lastFirst = [mutant.fault, exit.failing].sort((a, b) => b.start - a.start);
      if (await failsOn(file, lastFirst.reduce(splice, file.source.text))) results.set(mutant, QUITS_UNNOTICED);
    }
  }
}
