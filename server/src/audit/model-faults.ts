/** Tries a model's faults. They go down the cold path, so that no code that a model wrote stands beside the other mutants. */
import type { Proposal } from '../models/generator.ts';
import type { Seat } from '../models/seat.ts';
import type { Mutant } from '../mutation/plant.ts';
import type { Trial } from '../trial/trial.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Result } from '../verdict/verdict.ts';
import type { Session } from './groups.ts';

async function outcomeOf({ steps }: Trial, { file, mutant }: Proposal, neverRan: number[]): Promise<Result> {
  for (const { cold } of steps.filter(({ loaded }) => loaded.has(file))) {
    const result = await cold.try(file, mutant);
    if (result.outcome !== 'survived') return result;
  }
  const { line } = mutant.location.start;
  return { outcome: neverRan.some((offset) => file.source.positionAt(offset).line === line) ? 'uncovered' : 'survived' };
}

/** Adds to the trial each fault that could be measured, and returns those. One that could not costs only itself. */
export async function tryProposals(session: Session, trial: Trial, seat: Seat, proposals: Proposal[]): Promise<Proposal[]> {
  const { findings, emit } = session;
  const { steps, tally } = trial;
  const lose = ({ mutant }: Proposal, why = ''): [] => {
    seat.fail(`${mutant.file}:${mutant.location.start.line}`, `its fault could not be tried: ${why}`);
    return [];
  };
  // Where nothing loads the file, nothing can show that the fault compiles.
  const loaded = proposals.filter(({ file }) => steps.some((step) => step.loaded.has(file)));
  let results: Result[];
  try {
    results = await Promise.all(loaded.map((each) => outcomeOf(trial, each, findings.neverRan.get(each.file) ?? [])));
    if (results.some(({ outcome }) => outcome === 'killed')) for (const { cold } of steps) await cold.checkSteady();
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
    const reason = session.dismissed(file).get(mutant);
    const result: Result = reason === undefined ? measured : { outcome: 'ignored', reason };
    emit({ type: 'added', mutant });
    findings.results.set(mutant, result);
    tally.record(mutant, result);
    return proposal;
  });
}
