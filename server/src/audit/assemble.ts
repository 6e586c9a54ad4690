/** Builds the verdict from what was planted and what was found. */
import { functionAt, listed, type PlantedFile } from '../mutation/plant.ts';
import { compareText, groupBy, sum, unique } from '../support/collections.ts';
import { grade, gradeShard, isPseudoTested, isUnexercisedProperty, protectionOf } from '../verdict/grading.ts';
import type { JudgedMutant, Verdict } from '../verdict/verdict.ts';
import type { Findings } from './findings.ts';
import type { Survey } from './survey.ts';

export interface Parts extends Pick<Verdict, 'critique' | 'producedBy' | 'minKillRate'> {
  findings: Findings;
  run: Omit<Verdict['run'], 'suites'>;
  isReused(mutant: string): boolean;
}

export function assemble({ files, skipped, objections, since, shard }: Survey, parts: Parts): Verdict {
  const { findings, minKillRate, run, critique, producedBy } = parts;
  const judged = files.map((file) => judgeFile(file, parts));
  const mutants = judged.flatMap((each) => each.mutants);
  const graded =
    shard && (shard.mutants.length > 0 || objections.length > 0)
      ? gradeShard(mutants, shard, findings.refusals, objections)
      : grade(mutants, minKillRate, findings.refusals, objections, since !== undefined);
  const isCovered = files.every((file) => findings.neverRan.has(file) || file.mutants.length === 0);
  const uncoveredLines = sum(judged.map(({ file }) => file.uncoveredLines.length)) || (isCovered ? 0 : undefined);
  const tests = [...findings.tests.values()].sort((a, b) => compareText(a.file, b.file));
  return {
    schemaVersion: 1,
    ...graded,
    protection: protectionOf({
      results: mutants,
      uncoveredLines,
      unexercisedProperties: tests.filter(isUnexercisedProperty).length,
    }),
    notes: findings.notes,
    minKillRate,
    provenMissed: mutants.filter(({ proof }) => proof).length,
    files: judged.map(({ file }) => file),
    skipped: skipped.toSorted((a, b) => compareText(a.path, b.path)),
    functions: judged.flatMap(({ functions }) => functions),
    mutants,
    tests,
    proofs: findings.proofs,
    critique,
    producedBy,
    run: { ...run, suites: findings.suites },
    since,
    shard,
  };
}

interface JudgedFile {
  file: Verdict['files'][number];
  functions: Verdict['functions'];
  mutants: JudgedMutant[];
}

function judgeFile(planted: PlantedFile, { findings, isReused }: Parts): JudgedFile {
  const { source, outline } = planted;
  const mutants = planted.mutants.map((mutant): JudgedMutant => {
    const result = findings.results.get(mutant) ?? { outcome: 'unmeasured', reason: 'its tests could not be run' };
    return {
      ...listed(mutant),
      ...result,
      killedBy: result.killedBy ?? [],
      coveredBy: findings.coveredBy.get(mutant),
      ...findings.proven.get(mutant),
      cached: isReused(mutant.id),
    };
  });
  const neverRan = findings.neverRan.get(planted);
  const uncoveredLines = unique(neverRan?.map((offset) => source.positionAt(offset).line) ?? []).sort((a, b) => a - b);
  const owners = neverRan?.map((offset) => functionAt(outline.functions, { start: offset, end: offset + 1 }));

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
        unexercisedProperties: Number(findings.unexercised.has(each)),
      }),
      pseudoTested: isPseudoTested(results),
      failingFake: failing && findings.results.get(failing)?.outcome,
    };
  });
  const unexercisedProperties = outline.functions.filter((each) => findings.unexercised.has(each)).length;
  const protection = protectionOf({ results: mutants, uncoveredLines: neverRan?.length, unexercisedProperties });
  const executableLines = neverRan && unique(outline.statements.map(({ start }) => source.positionAt(start).line)).length;
  return {
    file: { path: source.path, sha256: source.sha256, partial: planted.isPartial, executableLines, uncoveredLines, protection },
    functions,
    mutants,
  };
}
