/** Tries a model's faults. They go down the cold path, so that no code that a model wrote stands beside the other mutants. */
import type { Proposal } from '../models/generator.ts';
import type { Seat } from '../models/seat.ts';
import { dismissalsIn } from '../mutation/dismissals.ts';
import type { Mutant } from '../mutation/plant.ts';
import type { Config } from '../project/config.ts';
import { neverRanIn } from '../trial/coverage.ts';
import type { Trial } from '../trial/trial.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Result } from '../verdict/verdict.ts';

async function outcomeOf({ steps }: Trial, { file, mutant }: Proposal): Promise<Result> {
  for (const { cold } of steps.filter(({ loaded }) => loaded.has(file))) {
    const result = await cold.try(file, mutant);
    if (result.outcome !== 'survived') return result;
  }
  const { line } = mutant.location.start;
  return {
    outcome: neverRanIn(file, steps)?.some((offset) => file.source.positionAt(offset).line === line) ? 'uncovered' : 'survived',
  };
}

/** Adds to the trial each fault that could be measured, and returns those. One that could not costs only itself. */
export async function tryProposals(trial: Trial, seat: Seat, proposals: Proposal[], config: Config): Promise<Proposal[]> {
  const { steps, tally } = trial;
  const lose = ({ mutant }: Proposal, why = ''): [] => {
    seat.fail(`${mutant.file}:${mutant.location.start.line}`, `its fault could not be tried: ${why}`);
    return [];
  };
  // Where nothing loads the file, nothing can show that the fault compiles.
  const loaded = proposals.filter(({ file }) => steps.some((step) => step.loaded.has(file)));
  let results: Result[];
  try {
    results = await Promise.all(loaded.map((each) => outcomeOf(trial, each)));
    for (const { cold } of steps) await cold.checkKills();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return loaded.flatMap((each) => lose(each, error.message));
  }

  return loaded.flatMap((proposal, index) => {
    const { file, mutant } = proposal;
    const measured = results[index];
    if (!measured || measured.outcome === 'unmeasured') return lose(proposal, measured?.reason);
    if (measured.outcome !== 'invalid') proposal.credit({ valid: 1 });
    const later = file.mutants.findIndex(({ fault }: Mutant) => fault.start > mutant.fault.start);
    file.mutants.splice(later === -1 ? file.mutants.length : later, 0, mutant);
    const reason = dismissalsIn(file, config).get(mutant);
    const result: Result = reason === undefined ? measured : { outcome: 'ignored', reason };
    tally.record(mutant, result);
    return proposal;
  });
}
