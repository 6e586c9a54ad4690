/** Tries a model's faults. They get a switched build of their own, so no code that a model wrote has a part in another mutant's outcome. */
import type { Proposal } from '../models/generator.ts';
import type { Seat } from '../models/seat.ts';
import { dismissalsIn } from '../mutation/dismissals.ts';
import { type Mutant, narrowed } from '../mutation/plant.ts';
import type { Config } from '../project/config.ts';
import { groupBy } from '../support/collections.ts';
import { closeTrial, runTrial, type Trial } from '../trial/trial.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import type { Result } from '../verdict/verdict.ts';

async function secondTrial({ context, plan, steps }: Trial, proposals: Proposal[], codeFiles: string[]): Promise<Trial> {
  const { jail, jobs, budget, language } = context;
  const files = [...groupBy(proposals, ({ file }) => file)].map(([file, own]) => ({
    ...narrowed(file, () => false),
    mutants: own.map(({ mutant }) => mutant),
  }));
  const isCold = steps.every(({ fast }) => !fast);
  const trial = await runTrial({ jail, jobs, budget, language, files, codeFiles }, [plan], new Map(), isCold);
  await closeTrial(trial);
  return trial;
}

/** Adds to the trial each fault that could be measured, and returns those. One that could not costs only itself. */
export async function tryProposals(
  trial: Trial,
  seat: Seat,
  proposals: Proposal[],
  project: { config: Config; files: string[] },
): Promise<Proposal[]> {
  const lose = ({ mutant }: Proposal, why = ''): [] => {
    seat.fail(`${mutant.file}:${mutant.location.start.line}`, `its fault could not be tried: ${why}`);
    return [];
  };
  // Where nothing loads the file, nothing can show that the fault compiles.
  const loaded = proposals.filter(({ file }) => trial.steps.some((step) => step.loaded.has(file)));
  if (loaded.length === 0) return [];
  const second = await secondTrial(trial, loaded, project.files).catch(refusalIn);
  if (second instanceof Refusal) return loaded.flatMap((each) => lose(each, second.message));
  return loaded.flatMap((proposal) => {
    const { file, mutant } = proposal;
    const measured = second.tally.results.get(mutant);
    if (!measured || measured.outcome === 'unmeasured') return lose(proposal, measured?.reason);
    if (measured.outcome !== 'invalid') proposal.credit({ valid: 1 });
    // A switch that the tests could not bear would spoil the search for every proof.
    if (second.steps.some(({ fast, context }) => !fast || context.board.numberOf(mutant) === undefined)) delete mutant.fault.site;
    const later = file.mutants.findIndex(({ fault }: Mutant) => fault.start > mutant.fault.start);
    file.mutants.splice(later === -1 ? file.mutants.length : later, 0, mutant);
    const reason = dismissalsIn(file, project.config).get(mutant);
    const result: Result = reason === undefined ? measured : { outcome: 'ignored', reason };
    trial.tally.record(mutant, result);
    return proposal;
  });
}
