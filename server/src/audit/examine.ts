/** What an audit does with each trial: measure the tests, prove the misses, and bring in the models, in that order. */
import { dismissalsIn } from '../mutation/dismissals.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { prove } from '../proof/prove.ts';
import type { Redactor } from '../record/redaction.ts';
import type { Trial } from '../trial/trial.ts';
import { type Critique, critique, joinCritiques } from './critique.ts';
import { type Session, tryGroups } from './groups.ts';
import { tryProposals } from './model-faults.ts';
import { writeTests } from './model-tests.ts';
import type { Panel } from './seats.ts';
import type { Group } from './setting.ts';
import { judgeTests } from './tests.ts';

export interface Examination extends Omit<Session, 'dismissed' | 'whileWarm' | 'afterwards'> {
  panel: Panel;
  redactor: Redactor;
  /** Default: true. */
  prove?: boolean | undefined;
}

export async function examine(
  examination: Examination,
  groups: Group<PlantedFile>[],
): Promise<{ jail: string; critique: Critique }> {
  const files = groups.flatMap((group) => group.files);
  const { panel, project, findings, emit, redactor } = examination;
  const { 'mutant-generator': generator, 'test-writer': writer, 'test-critic': critic } = panel.seats;
  const say = (text: string): void => emit({ type: 'phase', text });
  const proposalsFor = panel.startGenerating(files, project);
  const critiques: Promise<Critique>[] = [];

  async function whileWarm(trial: Trial): Promise<void> {
    say('Measuring each test');
    const judged = await judgeTests(trial);
    findings.addTests(judged);
    if (critic && !files.some(({ isPartial }) => isPartial))
      critiques.push(critique(panel, critic, trial, judged.tests, project));
    critiques.at(-1)?.catch(() => undefined);
  }

  async function afterwards(trial: Trial): Promise<void> {
    const proves = examination.prove !== false;
    if (proves) {
      say('Looking for proving tests');
      const proofs = await prove(trial);
      findings.addProofs(proofs);
      emit({ type: 'proven', results: proofs.results });
    }
    if (generator) say(`Trying the faults that ${generator.model.name} plants`);
    const planted = generator ? await tryProposals(session, trial, generator, await proposalsFor(trial.bench.board.files)) : [];
    if (!writer || !proves) return;
    say(`Checking the tests that ${writer.model.name} writes`);
    findings.addProofs(await writeTests(panel, writer, trial, findings, redactor));
    for (const proposal of planted) if (findings.proven.get(proposal.mutant)?.proof) proposal.credit({ proven: 1 });
  }

  const session: Session = { ...examination, dismissed: (file) => dismissalsIn(file, project.config), whileWarm, afterwards };
  const jail = await tryGroups(session, groups);
  if (critic) say(`Waiting for the advice of ${critic.model.name}`);
  return { jail, critique: joinCritiques(await Promise.all(critiques)) };
}
