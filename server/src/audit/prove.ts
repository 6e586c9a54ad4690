/** The fourth phase: tries a model's faults, has the writer close the gaps, and gives the built-in search what is left. */
import type { Proposal } from '../models/generator.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { digestOfCode } from '../project/contents.ts';
import type { Project } from '../project/project.ts';
import { missedIn } from '../proof/context.ts';
import { type Proofs, joinProofs, draftsFrom } from '../proof/proofs.ts';
import { searchForProofs } from '../proof/prove.ts';
import { secondsForFinding, costsIn } from '../proof/search-time.ts';
import { Redactor } from '../record/redaction.ts';
import { count } from '../report/wording.ts';
import { unique } from '../support/collections.ts';
import { spendOn } from '../support/costs.ts';
import { Budget } from '../trial/budget.ts';
import type { Trial } from '../trial/trial.ts';
import type { Emit } from './events.ts';
import { tryProposals } from './model-faults.ts';
import { writeTests, gapsOfTrial } from './model-tests.ts';
import { Seats } from './seats.ts';
import type { Tried } from './try.ts';

const MOST_GAPS_SHOWN = 8;

export interface ProvingMeans {
  seats: Seats;
  redactor: Redactor;
  project: Project;
  /** The built-in search takes no longer than this, nor than its limit for each file. Infinity lifts that limit too. */
  searchSeconds: number | undefined;
}

function searchBudgetFor(trial: Trial, missed: Mutant[], { searchSeconds }: ProvingMeans): Budget {
  const files = unique(missed.map(({ file }) => file)).length;
  return trial.context.budget.within(
    searchSeconds === Infinity ? Infinity : secondsForFinding(searchSeconds, files, costsIn(trial)),
  );
}

/** The writer goes first. The built-in search gets the mutants that it neither proved nor called harmless. */
export async function proveTrial(trial: Trial, proving: ProvingMeans, emit: Emit): Promise<Proofs> {
  const { seats, redactor, project } = proving;
  const writer = seats.filled['test-writer'];
  const missed = missedIn(trial);
  const written = writer ? await spendOn('writer', () => writeTests(seats, writer, trial, missed, redactor)) : joinProofs();
  const isLeft = (mutant: Mutant): boolean =>
    !written.results.get(mutant)?.proof && !written.results.get(mutant)?.opinion?.harmless;
  const left = missed.filter(isLeft);

  if (left.length > 0) emit({ type: 'phase', text: 'Looking for proving tests' });
  const found = await spendOn('proofs', () =>
    searchForProofs(trial, left, searchBudgetFor(trial, left, proving), draftsFrom(written.proofs, missed)),
  );
  const { proofs, results } = joinProofs(written, found);
  const restsOn = digestOfCode(project);
  const stamped = proofs.map((proof) => ({ ...proof, restsOn }));
  emit({ type: 'proven', proofs: stamped.filter((proof) => redactor.allows(proof)), results });
  return { proofs: stamped, results };
}

/** A model takes a while, so the user gets to see the gaps first. */
async function showGaps(trial: Trial, emit: Emit): Promise<void> {
  const gaps = await gapsOfTrial(trial, missedIn(trial));
  const lines = gaps
    .slice(0, MOST_GAPS_SHOWN)
    .map(({ file, location, message }) => `  ${file}:${location.start.line} ${message}`);
  if (gaps.length > 0) emit({ type: 'remark', text: [`Found ${count(gaps.length, 'gap')}. The worst:`, ...lines].join('\n') });
}

export interface ProveOptions extends ProvingMeans {
  searchSeconds: number;
  proves: boolean;
  proposalsFor: (files: PlantedFile[]) => Promise<Proposal[]>;
}

export async function proveAll({ trials }: Tried, options: ProveOptions, emit: Emit): Promise<Proofs> {
  const { proves, seats, proposalsFor, project } = options;
  const { 'mutant-generator': generator, 'test-writer': writer } = seats.filled;
  const parts: Proofs[] = [];
  for (const trial of trials) {
    if (generator) emit({ type: 'phase', text: `Trying the faults that ${generator.model.name} plants` });
    const planted = generator ? await tryProposals(trial, generator, await proposalsFor(trial.context.board.files), project) : [];
    for (const { mutant } of planted) emit({ type: 'added', mutant });
    if (!proves) continue;
    if (writer) await showGaps(trial, emit);
    const proven = await proveTrial(trial, { ...options, searchSeconds: options.searchSeconds / trials.length }, emit);
    parts.push(proven);
    for (const proposal of planted) if (proven.results.get(proposal.mutant)?.proof) proposal.credit({ proven: 1 });
  }
  return joinProofs(...parts);
}
