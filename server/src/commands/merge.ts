/** Joins the verified records of all shards into the verdict that one run would have given. */
import { joinCritiques } from '../audit/critique.ts';
import { stronger } from '../audit/tests.ts';
import type { VerifiedRecord } from '../record/record.ts';
import type { Subject } from '../record/statement.ts';
import { withGaps } from '../report/gaps.ts';
import { listOf } from '../report/wording.ts';
import { compareText, groupBy, sum, unique } from '../support/collections.ts';
import { withoutOldKills, grade, isPseudoTested, SHARD_REASON } from '../verdict/grading.ts';
import { UsageError } from '../verdict/refusal.ts';
import { SEATS } from '../verdict/seats.ts';
import type { JudgedMutant, JudgedTest, Proof, Protection, Verdict } from '../verdict/verdict.ts';

export interface Part {
  /** What the user called it. */
  name: string;
  record: VerifiedRecord;
}

const SHARED: Record<string, (verdict: Verdict) => unknown> = {
  'the number of shards': ({ shard }) => shard?.count,
  'the commit': ({ provenance }) => provenance?.commit,
  'the sources': ({ files }) => files.map(({ path, sha256 }) => [path, sha256]),
  'the mutants': ({ shard }) => shard?.mutants,
  'the merge base': ({ since }) => since,
  'the bar': ({ minKillRate }) => minKillRate,
  'the test command': ({ run }) => run.given,
  "Corral's version": ({ provenance }) => provenance?.corral,
};

/** The first of the items for each key. */
function distinct<Item>(items: Item[], keyOf: (item: Item) => unknown = (item) => item): Item[] {
  return [...groupBy(items, (item) => JSON.stringify(keyOf(item))).values()].flatMap((same) => same.slice(0, 1));
}

/** The shards in order, once they are known to add up. */
function checked(parts: Part[]): [Part, ...Part[]] {
  const indexOf = ({ record }: Part): number => record.verdict.shard?.index ?? 0;
  const [first, ...others] = parts.toSorted((a, b) => indexOf(a) - indexOf(b));
  if (!first?.record.verdict.shard)
    throw new UsageError(`${first?.name} is not the record of a shard. Make those with: corral audit --shard I/N --record FILE`);
  for (const [at, other] of others.entries()) {
    const [differing] =
      Object.entries(SHARED).find(
        ([, of]) => JSON.stringify(of(first.record.verdict)) !== JSON.stringify(of(other.record.verdict)),
      ) ?? [];
    if (differing)
      throw new UsageError(`${first.name} and ${other.name} are not shards of one audit: they differ in ${differing}.`);
    const before = others[at - 1] ?? first;
    if (indexOf(before) === indexOf(other))
      throw new UsageError(`Shard ${indexOf(other)} is repeated, in ${before.name} and ${other.name}.`);
  }
  const { count } = first.record.verdict.shard;
  const missing = Array.from({ length: count }, (_, at) => at + 1).filter(
    (index) => !parts.some((part) => indexOf(part) === index),
  );
  if (missing.length > 0)
    throw new UsageError(
      `Of ${count} shards, ${listOf(missing.map(String))} ${missing.length > 1 ? 'are' : 'is'} missing. Give the record of each.`,
    );
  return [first, ...others];
}

function subjectsOf(parts: Part[]): Subject[] {
  const subjects = distinct(parts.flatMap(({ record }) => record.subjects));
  const twice = [...groupBy(subjects, ({ name }) => name)].find(([, versions]) => versions.length > 1);
  if (twice) throw new UsageError(`These are not shards of one audit: they ran different versions of ${twice[0]}.`);
  const rank = ({ annotations }: Subject): number => Number(annotations.role === 'test');
  return subjects.sort((a, b) => rank(a) - rank(b) || compareText(a.name, b.name));
}

/** A shard that held none of these mutants could say no more than `inconclusive`. */
function protectionFrom(parts: (Protection | undefined)[], mutants: JudgedMutant[]): Protection {
  if (parts.includes('weak')) return 'weak';
  const isGuarded =
    parts.includes('protective-within-measured-scope') && !mutants.some(({ outcome }) => outcome === 'unmeasured');
  return isGuarded ? 'protective-within-measured-scope' : 'inconclusive';
}

function joinTest(same: JudgedTest[]): JudgedTest {
  const withFakes = same.filter(({ reachedFakes }) => reachedFakes);
  const total = (of: (test: JudgedTest) => number | undefined): number | undefined =>
    same.some((test) => of(test) !== undefined) ? sum(same.map((test) => of(test) ?? 0)) : undefined;
  return {
    ...same.reduce(stronger),
    passesWithFakes: withFakes.length > 0 && withFakes.every(({ passesWithFakes }) => passesWithFakes),
    reached: total(({ reached }) => reached),
    reachedFakes: total(({ reachedFakes }) => reachedFakes),
  };
}

/** Two shards may write the same test, or different ones under one name, which no file can hold. */
function joinProofs(all: Proof[]): Proof[] {
  return distinct(all, ({ file, name }) => [file, name]).map((proof) => ({
    ...proof,
    kills: all.filter(({ id }) => id === proof.id).flatMap(({ kills }) => kills),
  }));
}

function joinMutants(verdicts: Verdict[], planned: string[], proofs: Proof[]): JudgedMutant[] {
  const all = verdicts.flatMap(({ mutants }) => mutants);
  const [places, kept] = [new Map(planned.map((id, at) => [id, at])), new Set(proofs.map(({ id }) => id))];
  const own = all.filter(({ id }) => places.has(id));
  if (own.length !== planned.length || new Set(own.map(({ id }) => id)).size !== own.length)
    throw new UsageError('These shards do not hold each mutant exactly once.');
  // Several shards may plant the same fault of a model's.
  const fromModels = distinct(
    all.filter(({ id }) => !places.has(id)),
    ({ id }) => id,
  );
  return [...own.sort((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0)), ...fromModels].map((mutant) =>
    mutant.proof === undefined || kept.has(mutant.proof)
      ? mutant
      : { ...mutant, proof: undefined, witness: undefined, unproven: "the test written for it has the name of another shard's" },
  );
}

export function merge(given: Part[]): { verdict: Verdict; subjects: Subject[]; commit: string | null } {
  const parts = checked(given);
  const verdicts = parts.map(({ record }) => record.verdict);
  const { shard, provenance, ...first } = parts[0].record.verdict;
  const proofs = joinProofs(verdicts.flatMap((each) => each.proofs));
  const mutants = joinMutants(verdicts, shard?.mutants ?? [], proofs);
  const [byFile, byFunction] = [
    groupBy(mutants, ({ file }) => file),
    groupBy(mutants, (each) => `${each.file}\n${each.function}`),
  ];
  const objections = distinct(verdicts.flatMap(({ reasons }) => reasons)).filter(({ code }) => code !== SHARD_REASON);
  const tests = [
    ...groupBy(
      verdicts.flatMap((each) => each.tests),
      ({ id }) => id,
    ).values(),
  ].map(joinTest);
  const producedBy = { ...first.producedBy };
  for (const seat of SEATS) producedBy[seat] = verdicts.map((each) => each.producedBy[seat]).find(Boolean) ?? null;

  const verdict: Verdict = {
    ...first,
    ...grade(mutants, first.minKillRate, [], objections, first.since !== undefined),
    change: first.change && { weakened: verdicts.flatMap(({ change }) => change?.weakened ?? []) },
    protection: protectionFrom(
      verdicts.map(({ protection }) => protection),
      mutants,
    ),
    notes: distinct(verdicts.flatMap(({ notes }) => notes)),
    provenMissed: mutants.filter(({ proof }) => proof).length,
    files: first.files.map((file, at) => {
      const same = verdicts.map(({ files }) => files[at]);
      const protection = protectionFrom(
        same.map((each) => each?.protection),
        byFile.get(file.path) ?? [],
      );
      return { ...(same.find((each) => each?.executableLines !== undefined) ?? file), protection };
    }),
    functions: first.functions.map((judged, at) => {
      const [same, own] = [
        verdicts.map(({ functions }) => functions[at]),
        byFunction.get(`${judged.file}\n${judged.name}`) ?? [],
      ];
      const failingFake = same.map((each) => each?.failingFake).find(Boolean);
      return {
        ...judged,
        protection: protectionFrom(
          same.map((each) => each?.protection),
          own,
        ),
        pseudoTested: isPseudoTested(own),
        failingFake,
      };
    }),
    mutants,
    tests: tests.sort((a, b) => compareText(a.file, b.file)),
    proofs,
    critique: joinCritiques(verdicts.map(({ critique }) => critique).filter(({ state }) => state !== 'not-run')),
    producedBy,
    run: {
      ...first.run,
      jail:
        distinct(verdicts.map(({ run }) => run.jail))
          .filter((kind) => kind !== 'unused')
          .sort((a, b) => Number(b === 'none') - Number(a === 'none'))[0] ?? 'unused',
      grants: {
        passEnv: distinct(verdicts.flatMap(({ run }) => run.grants.passEnv)),
        mounts: distinct(verdicts.flatMap(({ run }) => run.grants.mounts)),
        network: verdicts.some(({ run }) => run.grants.network),
        ...(verdicts.some(({ run }) => run.grants.ports) && {
          ports: unique(verdicts.flatMap(({ run }) => run.grants.ports ?? [])),
        }),
      },
      suites: distinct(verdicts.flatMap(({ run }) => run.suites)),
    },
  };
  return { verdict: withGaps(withoutOldKills(verdict)), subjects: subjectsOf(parts), commit: provenance.commit };
}
