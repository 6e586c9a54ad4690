/** Seeks proofs for mutants that an audit has missed, without auditing again. */
import { join } from 'node:path';
import type { Emit } from '../audit/events.ts';
import { proveTrial } from '../audit/prove.ts';
import type { SeatRequest } from '../audit/request.ts';
import { Seats } from '../audit/seats.ts';
import { digestOfCode } from '../project/contents.ts';
import { type Project, openProject } from '../project/project.ts';
import { secretsOf } from '../project/secrets.ts';
import { type Proofs, joinProofs } from '../proof/proofs.ts';
import { Redactor } from '../record/redaction.ts';
import { withGaps } from '../report/gaps.ts';
import { unique } from '../support/collections.ts';
import type { SeatRecord } from '../verdict/seats.ts';
import type { ListedMutant, Result, JudgedMutant, Verdict, ProofResult, Reason } from '../verdict/verdict.ts';
import { type CheckRequest, check } from './check.ts';

export interface ProveRequest extends CheckRequest {
  mutants: (ListedMutant & Partial<Result> & Pick<JudgedMutant, 'context'>)[];
  seating: SeatRequest;
  thorough?: boolean | undefined;
  /** The audits that missed them. */
  verdicts: Verdict[];
}

export interface Found extends Pick<Verdict, 'proofs' | 'notes'> {
  /** By the id of each mutant that is still missed. */
  results: Map<string, ProofResult>;
  writer: SeatRecord | null;
  refusals: Reason[];
  redactor: Redactor;
}

/** Where no code or test has changed, the outcomes stand, and only the test files that reach the code are run. */
function shortcutFor({ verdicts, mutants }: ProveRequest, project: Project): Pick<CheckRequest, 'known' | 'testFiles'> {
  const now = digestOfCode(project);
  if (!verdicts.every(({ run, partial }) => run.code === now && !partial)) return {};
  const known = new Map(mutants.map(({ id, outcome = 'survived', reason }) => [id, { outcome, reason }]));
  const reaching = verdicts.flatMap(({ tests }) => tests.filter(({ why }) => why !== 'no-mutant').map(({ file }) => file));
  const isEnough = reaching.length > 0 && reaching.every((path) => project.files.includes(path));
  return isEnough && mutants.every(({ context }) => context?.tests.length) ? { known, testFiles: unique(reaching) } : { known };
}

export async function seekProofs(request: ProveRequest, emit: Emit): Promise<Found> {
  const { root, folder, mutants, seating, buffers, signal } = request;
  const settings = { ...request.settings, mutantModel: 'off' };
  const project = openProject(join(root, folder), unique(mutants.map(({ file }) => join(root, file))), buffers);
  const secrets = await secretsOf(project);
  const languages = unique(project.subjects.map(({ language }) => language.name));
  const seats = await Seats.open(seating, { ...settings, criticModel: 'off' }, languages, secrets, signal);
  const texts = project.subjects.map(({ source }) => source.text);
  const redactor = new Redactor(root, settings.passEnv ?? [], texts, seating.keys, secrets);
  const searchSeconds = request.thorough ? Infinity : undefined;

  const parts: Proofs[] = [];
  const { refusals } = await check({ ...request, ...shortcutFor(request, project) }, emit, async (trial, tried) => {
    parts.push(await proveTrial(trial, { seats, redactor, project: tried, searchSeconds }, emit));
  }).finally(() => seats.close());
  const { proofs, results } = joinProofs(...parts);
  const { producedBy, notes } = await seats.account();
  const byId = new Map([...results].map(([{ id }, result]) => [id, result]));
  return { proofs, results: byId, writer: producedBy['test-writer'], notes, refusals, redactor };
}

/** The verdict with what was found. A mutant keeps an earlier proof unless it has got a new one. */
export function withProofs(verdict: Verdict, { proofs, results, writer, notes, redactor }: Found): Verdict {
  const mutants = verdict.mutants.map((mutant): JudgedMutant => {
    const found = results.get(mutant.id);
    if (!found) return mutant;
    const opinion = found.opinion ?? mutant.opinion;
    if (found.proof) return { ...mutant, unproven: undefined, witness: undefined, ...found, opinion };
    return mutant.proof ? { ...mutant, opinion: opinion?.harmless ? undefined : opinion } : { ...mutant, ...found, opinion };
  });
  const all = [...new Map([...verdict.proofs, ...proofs].map((proof) => [proof.id, proof])).values()];
  const withKills = all.map((proof) => ({
    ...proof,
    kills: mutants.flatMap(({ id, proof: own }) => (own === proof.id ? id : [])),
  }));
  const joined: Verdict = {
    ...verdict,
    mutants,
    proofs: withKills.filter(({ kills }) => kills.length > 0),
    notes: [...verdict.notes.filter(({ message }) => !notes.some((note) => note.message === message)), ...notes],
    producedBy: { ...verdict.producedBy, 'test-writer': writer ?? verdict.producedBy['test-writer'] },
  };
  return withGaps({ ...redactor.verdict(joined), files: verdict.files, run: verdict.run });
}
