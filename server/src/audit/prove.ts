/** The fourth stage: tries a model's faults, seeks proving tests, and has a model write those that are left. */
import type { Proposal } from '../models/generator.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { digestOfCode } from '../project/contents.ts';
import type { Project } from '../project/project.ts';
import { joinProofs, type Proofs, prove } from '../proof/prove.ts';
import type { Redactor } from '../record/redaction.ts';
import type { Emit } from './events.ts';
import { tryProposals } from './model-faults.ts';
import { writeTests } from './model-tests.ts';
import type { Seats } from './seats.ts';
import type { Tried } from './try.ts';

export interface ProveOptions {
  proves: boolean;
  seats: Seats;
  proposalsFor: (files: PlantedFile[]) => Promise<Proposal[]>;
  redactor: Redactor;
  project: Project;
}

export async function proveAll({ trials }: Tried, options: ProveOptions, emit: Emit): Promise<Proofs> {
  const { proves, seats, proposalsFor, redactor, project } = options;
  const { 'mutant-generator': generator, 'test-writer': writer } = seats.filled;
  const say = (text: string): void => emit({ type: 'phase', text });
  const restsOn = digestOfCode(project);
  const stamped = ({ proofs, results }: Proofs): Proofs => ({ proofs: proofs.map((each) => ({ ...each, restsOn })), results });
  const offer = ({ proofs, results }: Proofs): void =>
    emit({ type: 'proven', ...stamped({ proofs: proofs.filter((each) => redactor.allows(each)), results }) });
  let proven = joinProofs();
  for (const trial of trials) {
    if (generator) say(`Trying the faults that ${generator.model.name} plants`);
    const planted = generator ? await tryProposals(trial, generator, await proposalsFor(trial.context.board.files), project) : [];
    for (const { mutant } of planted) emit({ type: 'added', mutant });
    if (!proves) continue;
    say('Looking for proving tests');
    const found = await prove(trial, offer);
    offer(found);
    proven = joinProofs(proven, found);
    if (writer) say(`Checking the tests that ${writer.model.name} writes`);
    if (writer) proven = joinProofs(proven, await writeTests(seats, writer, trial, proven, redactor));
    for (const proposal of planted) if (proven.results.get(proposal.mutant)?.proof) proposal.credit({ proven: 1 });
  }
  return stamped(proven);
}
