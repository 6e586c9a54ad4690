/** The sixth phase: builds the verdict from what was planted and what was found. */
import { functionAt, listed, type Mutant, type PlantedFile } from '../mutation/plant.ts';
import { digestOfCode } from '../project/contents.ts';
import { type Proofs, joinProofs } from '../proof/proofs.ts';
import { compareText, groupBy, sum, unique } from '../support/collections.ts';
import { neverRanIn, testsReaching } from '../trial/coverage.ts';
import { namesAuditedFile } from '../trial/nearness.ts';
import {
  isOutOfTime,
  outOfTime,
  decidedIn,
  INTERRUPTED,
  grade,
  gradeShard,
  isPseudoTested,
  isUnexercisedProperty,
  protectionOf,
} from '../verdict/grading.ts';
import { fileIn } from '../verdict/test-id.ts';
import type { JudgedMutant, JudgedTest, MutantContext, Reason, Result, Verdict } from '../verdict/verdict.ts';
import { contextsIn } from './contexts.ts';
import type { Planted } from './plant.ts';
import type { Review } from './review.ts';
import { SoFar, STOPPED } from './stopping.ts';
import { stronger } from './tests.ts';
import type { Tried } from './try.ts';

const MOST_COVERING = 8;

/** What the audit was held to, and how it ran. */
export interface Terms extends Pick<Verdict['run'], 'grants' | 'given'> {
  minKillRate: number;
  isReused: (mutant: string) => boolean;
}

export interface Findings extends Pick<Verdict, 'critique' | 'producedBy' | 'notes'> {
  tried: Tried;
  proven: Proofs;
  contexts: Map<Mutant, MutantContext>;
  /** Where only a change is audited. */
  review?: Review | undefined;
}

type ResultOf = (mutant: Mutant) => Result | undefined;

export function gradeAll(planted: Planted, findings: Findings, terms: Terms): Verdict {
  const results = new Map(findings.tried.trials.flatMap(({ tally }) => [...tally.results]));
  const unrun: Result = { outcome: 'unmeasured', reason: 'its tests could not be run' };
  const verdict = verdictOf(planted, findings, terms, (mutant) => results.get(mutant), unrun);
  const isCutShort = findings.tried.refusals.length === 0 && verdict.mutants.some(isOutOfTime);
  return isCutShort ? asPartial(verdict, outOfTime(decidedIn(verdict.mutants), verdict.mutants.length)) : verdict;
}

function asPartial(verdict: Verdict, reason: Reason): Verdict {
  return { ...verdict, status: 'inconclusive', partial: true, killRate: null, reasons: [reason] };
}

/** For an audit whose runs were cut off. `during` is the step in which its budget did that, and undefined for an interrupt. */
export async function gradeStopped(planted: Planted, soFar: SoFar, terms: Terms, during: string | undefined): Promise<Verdict> {
  const untried: Result = { outcome: 'unmeasured', reason: STOPPED };
  const mutants = planted.files.flatMap((file) => file.mutants);
  const results = new Map(mutants.map((mutant) => [mutant, soFar.results.get(mutant.id) ?? untried]));
  const decided = decidedIn([...results.values()]);
  const interrupted = { code: INTERRUPTED, message: `Interrupted, with ${decided} of ${mutants.length} faults decided.` };
  const findings: Findings = {
    tried: { jail: 'unused', trials: [], refusals: [] },
    proven: joinProofs(),
    contexts: await contextsIn([{ files: planted.files, results, steps: [] }]),
    critique: { state: 'not-run', findings: [] },
    producedBy: { 'mutant-generator': null, 'test-writer': null, 'test-critic': null },
    notes: [],
  };
  const verdict = verdictOf(planted, findings, terms, (mutant) => results.get(mutant), untried);
  return asPartial(verdict, during === undefined ? interrupted : outOfTime(decided, mutants.length, during));
}

/**
 * A skipped test is named only where it may have to do with what was audited. For a change, that is in a file which the change touches.
 * Otherwise its file names an audited one or has caught a fault. A skipped property then stays too, since it can lower the grade.
 */
function testsInScope({ tests, context, tally }: Tried['trials'][number], { changes }: Planted): JudgedTest[] {
  const namesAudited = namesAuditedFile(context);
  const catching = new Set([...tally.results.values()].flatMap(({ killedBy = [] }) => killedBy.slice(0, 1).map(fileIn)));
  const bears = ({ file, kind }: JudgedTest): boolean =>
    changes ? changes.files.some(({ path }) => path === file) : kind === 'property' || catching.has(file) || namesAudited(file);
  return tests.filter((test) => test.why !== 'skipped' || bears(test));
}

function verdictOf(planted: Planted, findings: Findings, terms: Terms, resultOf: ResultOf, otherwise: Result): Verdict {
  const { files, skipped, since, shard } = planted;
  const { tried, proven, critique, producedBy, review } = findings;
  const { trials } = tried;
  const refusals = [...tried.refusals, ...(review?.refusals ?? [])];
  const objections = [...planted.objections, ...(review?.objections ?? [])];
  const { minKillRate, grants, given, isReused } = terms;
  const judged = files.map((file) => {
    const trial = trials.find(({ context }) => context.board.files.includes(file));
    const mutants = file.mutants.map((mutant): JudgedMutant => {
      const result = resultOf(mutant) ?? otherwise;
      const reaching = trial && result.outcome === 'survived' ? testsReaching(mutant, trial.steps) : [];
      const coveredBy = reaching.length > 0 ? reaching.slice(0, MOST_COVERING) : undefined;
      const killedBy = result.killedBy ?? [];
      const [context, cached] = [findings.contexts.get(mutant), isReused(mutant.id)];
      return { ...listed(mutant), ...result, killedBy, coveredBy, ...proven.results.get(mutant), context, cached };
    });
    return { ...judgeFile(file, mutants, trial, resultOf), mutants };
  });

  const mutants = judged.flatMap((each) => each.mutants);
  const outcome =
    shard && (shard.mutants.length > 0 || objections.length > 0)
      ? gradeShard(mutants, shard, refusals, objections)
      : grade(mutants, minKillRate, refusals, objections, since !== undefined);
  const isCovered = judged.every((each) => each.file.executableLines !== undefined || each.mutants.length === 0);
  const uncoveredLines = sum(judged.map(({ file }) => file.uncoveredLines.length)) || (isCovered ? 0 : undefined);
  const byId = groupBy(
    trials.flatMap((trial) => testsInScope(trial, planted)),
    ({ id }) => id,
  );
  const tests = [...byId.values()].map((same) => same.reduce(stronger)).sort((a, b) => compareText(a.file, b.file));
  const suites = trials.flatMap(({ steps, plan }) =>
    steps.map(
      ({ step: { folder, command }, fast }) =>
        ({ folder, command, path: fast ? 'warm' : 'cold', toolchain: plan.runtime }) as const,
    ),
  );
  const unexercisedProperties = tests.filter(isUnexercisedProperty).length;
  return {
    schemaVersion: 1,
    ...outcome,
    protection: protectionOf({ results: mutants, uncoveredLines, unexercisedProperties }),
    notes: [...planted.notes, ...trials.flatMap(({ notes }) => notes), ...findings.notes, ...(review?.notes ?? [])],
    minKillRate,
    provenMissed: mutants.filter(({ proof }) => proof).length,
    files: judged.map(({ file }) => file),
    skipped: skipped.toSorted((a, b) => compareText(a.path, b.path)),
    functions: judged.flatMap(({ functions }) => functions),
    mutants,
    tests,
    proofs: proven.proofs,
    critique,
    producedBy,
    run: { jail: tried.jail, grants, given, suites, code: digestOfCode(planted.project) },
    since,
    change: review && { weakened: review.weakened },
    shard,
  };
}

function judgeFile(
  planted: PlantedFile,
  mutants: JudgedMutant[],
  trial: Tried['trials'][number] | undefined,
  resultOf: ResultOf,
): { file: Verdict['files'][number]; functions: Verdict['functions'] } {
  const { source, outline } = planted;
  const neverRan = trial && neverRanIn(planted, trial.steps);
  const uncoveredLines = unique(neverRan?.map((offset) => source.positionAt(offset).line) ?? []).sort((a, b) => a - b);
  const owners = neverRan?.map((offset) => functionAt(outline.functions, { start: offset, end: offset + 1 }));
  const unexercised = outline.functions.filter((each) => trial?.unexercised.includes(each));

  const byFunction = groupBy(mutants, (mutant) => mutant.function);
  const functions = outline.functions.map((each) => {
    const results = byFunction.get(each.name) ?? [];
    const failing = planted.failingFakes.find((fake) => fake.function === each.name);
    return {
      file: source.path,
      name: each.name,
      nameLocation: source.locate(each.nameSpan),
      location: source.locate(each),
      protection: protectionOf({
        results,
        uncoveredLines: owners?.filter((owner) => owner === each).length,
        unexercisedProperties: Number(unexercised.includes(each)),
      }),
      pseudoTested: isPseudoTested(results),
      failingFake: failing && resultOf(failing)?.outcome,
    };
  });
  const protection = protectionOf({
    results: mutants,
    uncoveredLines: neverRan?.length,
    unexercisedProperties: unexercised.length,
  });
  const executableLines = neverRan && unique(outline.statements.map(({ start }) => source.positionAt(start).line)).length;
  return {
    file: {
      path: source.path,
      sha256: source.sha256,
      partial: planted.isPartial,
      lines: planted.lines,
      executableLines,
      uncoveredLines,
      protection,
    },
    functions,
  };
}
