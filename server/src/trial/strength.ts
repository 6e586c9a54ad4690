/**
 * Measures each test by itself: whether one of its assertions fails on any mutant, and whether it passes under every
 * fake. The work goes in rounds that are planned from earlier rounds alone, so the workers' timing decides nothing.
 */
import * as z from 'zod';
import type { Mutant } from '../mutation/plant.ts';
import type { Pool } from '../runner/pool.ts';
import { Worker } from '../runner/worker.ts';
import { append } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import { showTest } from '../verdict/test-id.ts';
import { causeSchema, type Result } from '../verdict/verdict.ts';
import { Budget } from './budget.ts';
import type { Ranked } from './climb.ts';
import type { TrialContext } from './context.ts';
import { storedOr } from './outcome-cache.ts';
import { type GroupProfile, judges, type Reach, type TestProfile } from './profile.ts';
import { needsLoad, type Response, type Responses, responsesTo } from './responses.ts';
import { type KnownStrength, recallStrength, rememberStrength } from './strength-memory.ts';

/** How many of the mutants that it reaches one test is tried against, where each run is cheap. */
const STRENGTH_BUDGET = 200;
const COST_OF_A_NEW_PROCESS = 10;
/** A test that starts the whole program reaches most of it, and is about little of that. */
const COST_OF_A_CHILD = 100;
/** A test may assert on what loading or a shared fixture computed, without reaching that code itself. */
const MOST_TRIED_AT_LOAD = 12;
const SCOUTING_ROUNDS = 8;
/** Unless the audit is thorough, a group gets one run for every five mutants that it reaches, but at least `LEAST_RUNS`. */
const RUNS_PER_MUTANT = 1 / 5;
const LEAST_RUNS = 30;
/** Each hang costs a whole timeout. A mutant that has hung this many tests, with no objection, is taken to hang the rest. */
const MOST_HANGS = 3;
const settled = z.array(z.tuple([z.string(), z.enum([...causeSchema.options, 'passed'])]));

type Results = ReadonlyMap<Mutant, Result>;

export interface Measured {
  /** How many mutants it reaches. */
  reached: number;
  reachedFakes: number;
  /** A mutant on which one of its assertions failed. */
  objectedTo: Mutant | undefined;
  /** Why some of the mutants that it reaches are unaccounted for. */
  incomplete: 'budget' | 'unsteady' | 'out-of-time' | undefined;
  passesWithFakes: boolean;
}

interface Candidate {
  mutant: Mutant;
  number: number;
  reach: Reach;
  needsLoad: boolean;
  /** Undefined for a nonsense fake, which counts toward nothing. */
  result: Result | undefined;
  /** How often a test has been tried against it, how often that test objected, and the families of those that did. */
  tries: number;
  objections: number;
  families: Set<string>;
  hangs: number;
}

/** The rows of one table, or the tests of one block, tend to object to the same mutants. */
const familyOf = ({ id }: TestProfile): string => `${id.file} ${id.name.replace(/\[.*\]$| > [^>]*$/s, '')}`;
const isFake = ({ mutant }: Candidate): boolean => mutant.origin === 'fake';
const alwaysHangs = ({ hangs, objections }: Candidate): boolean => hangs >= MOST_HANGS && objections === 0;
/** One that has hung a test meets few at a time, until it is known to hang them all. */
const mostAtOnce = (each: Candidate): number => (each.hangs === 0 || alwaysHangs(each) ? Infinity : 2 + each.tries - each.hangs);

function promiseOf(candidate: Candidate, family: string): number {
  const { result, tries, objections, families } = candidate;
  const prior =
    { assertion: 0.5, crash: 0.1, unknown: 0.1, timeout: 0 }[result?.cause ?? 'crash'] * (isFake(candidate) ? 1.5 : 1);
  const chance = (objections + 2 * prior) / (tries + 2) + (families.has(family) ? 0.5 : 0);
  return candidate.needsLoad ? chance / 8 : chance;
}

/** One test's way through its candidates. */
class Measurement {
  readonly test: TestProfile;
  readonly measured: Measured;
  readonly family: string;
  readonly reachedDigest: string;
  private readonly cost: number;
  private readonly own: Set<Candidate>;
  private readonly atLoad: Set<Candidate>;
  private readonly fakes: Set<Candidate>;
  private budget = STRENGTH_BUDGET;
  private triesAtLoad = 0;

  constructor(test: TestProfile, group: GroupProfile, reached: Candidate[], atLoad: Candidate[]) {
    const isKilled = ({ result }: Candidate): boolean => result?.outcome === 'killed';
    const counted = reached.filter(({ result }) => result !== undefined);
    this.test = test;
    this.cost = test.usesChild ? COST_OF_A_CHILD : group.reloads === false ? COST_OF_A_NEW_PROCESS : 1;
    this.family = familyOf(test);
    this.reachedDigest = digestOf(reached.map(({ mutant, result }) => `${mutant.id} ${result?.outcome}`).sort());
    this.own = new Set(reached.filter((each) => isKilled(each) && !test.uninfected.has(each.number)));
    this.atLoad = new Set(test.usesChild ? [] : atLoad.filter((each) => !this.own.has(each)));
    // Every test passes under a fake that survived.
    this.fakes = new Set(reached.filter((each) => isFake(each) && each.result?.outcome !== 'survived'));
    this.measured = {
      reached: counted.length,
      reachedFakes: counted.filter(isFake).length,
      objectedTo: undefined,
      incomplete: undefined,
      passesWithFakes: counted.some(isFake),
    };
  }

  get isRow(): boolean {
    return this.test.id.name.endsWith(']');
  }

  /** Whether it has a candidate left that a test of its family objected to. */
  get hasLead(): boolean {
    return [...this.own].some(({ families }) => families.has(this.family));
  }

  /** The next few candidates. None means that the test is measured. */
  next(width: number): Candidate[] {
    const { objectedTo, passesWithFakes } = this.measured;
    const best = (some: Iterable<Candidate>, most = width): Candidate[] =>
      [...some].sort((a, b) => promiseOf(b, this.family) - promiseOf(a, this.family) || a.number - b.number).slice(0, most);
    if (!objectedTo && this.own.size > 0) {
      if (this.budget > 0) return best(this.own, Math.min(width, Math.ceil(this.budget / this.cost)));
      this.measured.incomplete = 'budget';
    }
    if (!objectedTo && this.atLoad.size > 0 && this.triesAtLoad < MOST_TRIED_AT_LOAD)
      return best(this.atLoad, Math.min(width, MOST_TRIED_AT_LOAD - this.triesAtLoad));
    return passesWithFakes ? best(this.fakes) : [];
  }

  /** Undefined where the clock or chance had a hand in it. */
  get worthKeeping(): KnownStrength | undefined {
    const { objectedTo, incomplete, passesWithFakes } = this.measured;
    if (incomplete === 'unsteady' || incomplete === 'out-of-time') return undefined;
    return { objectedTo: objectedTo?.id, wasCutShort: incomplete === 'budget', passesWithFakes };
  }

  /** Takes what an earlier audit found, and returns whether that will do. `killed` has this audit's kills, by id. */
  adopt({ objectedTo, wasCutShort, passesWithFakes }: KnownStrength, killed: Map<string, Mutant>): boolean {
    if (objectedTo !== undefined && !killed.has(objectedTo)) return false;
    this.measured.objectedTo ??= killed.get(objectedTo ?? '');
    this.measured.incomplete = wasCutShort ? 'budget' : undefined;
    this.measured.passesWithFakes &&= passesWithFakes;
    return true;
  }

  /** Claims nothing that it has not yet seen. */
  giveUp(why: 'budget' | 'out-of-time'): void {
    if (this.own.size + this.atLoad.size > 0) this.measured.incomplete = why;
    if (this.fakes.size > 0) this.measured.passesWithFakes = false;
    for (const untried of [this.own, this.atLoad, this.fakes]) untried.clear();
  }

  note(candidate: Candidate, response: Response): void {
    const { measured } = this;
    const isOwn = this.own.delete(candidate);
    if (isOwn) this.budget -= this.cost;
    if (isOwn && response === 'doubtful') measured.incomplete = 'unsteady';
    if (this.atLoad.delete(candidate)) this.triesAtLoad++;
    this.fakes.delete(candidate);
    if (isFake(candidate) && response !== 'passed') measured.passesWithFakes = false;
    candidate.tries++;
    if (response === 'timeout') candidate.hangs++;
    if (response !== 'assertion' || !candidate.result) return;
    measured.objectedTo ??= candidate.mutant;
    candidate.objections++;
    candidate.families.add(this.family);
  }
}

export interface Allowance {
  /** These tests are measured to the end, while their time lasts. */
  inFull: ReadonlySet<TestProfile>;
  timeInFull: Budget;
  /** The others share this time and a number of runs, and what is left of them is not measured. */
  time: Budget;
  /** What an earlier audit found may have been cut short, so it will not do. */
  isExhaustive: boolean;
}

export async function measureStrength(
  context: TrialContext,
  results: Results,
  pool: Pool,
  { group, memory }: Ranked,
  { inFull, timeInFull, time, isExhaustive }: Allowance,
): Promise<Map<TestProfile, Measured>> {
  const candidates = candidatesIn(context, results, group);
  const measurements = begin(group, candidates);
  const killed = new Map(
    [...results].flatMap(([mutant, { outcome }]) => (outcome === 'killed' ? [[mutant.id, mutant] as const] : [])),
  );
  const unknown = [...measurements.values()].filter((each) => {
    const known = memory && !isExhaustive ? recallStrength(memory, each) : undefined;
    return !(known && each.adopt(known, killed));
  });
  const isInFull = (test: TestProfile): boolean => inFull.has(test) && !timeInFull.isSpent;
  let pending = unknown;
  let runsLeft = Math.max(LEAST_RUNS, Math.floor(RUNS_PER_MUTANT * candidates.size));
  for (let round = 0; pending.length > 0; round++) {
    if (context.budget.isSpent) {
      for (const each of pending) each.giveUp('out-of-time');
      break;
    }
    if (time.isSpent) runsLeft = 0;
    if (runsLeft === 0) for (const each of pending) if (!isInFull(each.test)) each.giveUp('budget');
    const planned = planRound(pending, round);
    pending = planned.pending;
    const isOwed = ([, tests]: Ask): boolean => tests.some(isInFull);
    const mostTestsFirst = planned.asks.filter((ask) => !isOwed(ask)).sort(([, a], [, b]) => b.length - a.length);
    const granted = mostTestsFirst.slice(0, runsLeft);
    runsLeft -= granted.length;
    const asked = [...planned.asks.filter(isOwed), ...granted];
    const answers = await Promise.all(
      asked.map(async ([candidate, tests]) => {
        const keys = tests.map(({ id }) => showTest(id));
        if (alwaysHangs(candidate)) return { candidate, responses: keys.map((key): Responses[0] => [key, 'timeout']) };
        const measure = async (worker: Worker): Promise<Responses | undefined> => {
          if (context.budget.isSpent || (time.isSpent && !isOwed([candidate, tests]))) return undefined;
          return responsesTo(candidate.number, candidate.reach, tests, { worker, group, language: context.language });
        };
        const ask = (): Promise<Responses | undefined> => pool.run(group.name, candidate.needsLoad ? 'later' : 'first', measure);
        const responses = await storedOr<Responses | undefined>(
          memory?.notebooks.others,
          [candidate.mutant.id, keys],
          settled,
          ask,
        );
        return { candidate, responses: responses ?? [] };
      }),
    );
    for (const { candidate, responses } of answers)
      for (const [id, response] of responses) measurements.get(id)?.note(candidate, response);
  }
  for (const each of unknown)
    if (memory && each.worthKeeping) rememberStrength(memory, each, each.worthKeeping, inFull.has(each.test));
  return new Map([...measurements.values()].map(({ test, measured }) => [test, measured]));
}

/** One run: a mutant, and the tests that are to meet it. */
type Ask = [Candidate, TestProfile[]];

/** The runs of one round, and the tests that are not yet measured. */
function planRound(measurements: Measurement[], round: number): { asks: Ask[]; pending: Measurement[] } {
  const width = Math.ceil(2 ** (round / 2 - 1));
  const asked = new Map<Candidate, TestProfile[]>();
  const scouted = new Set<string>();
  const pending = measurements.filter((measurement) => {
    // At first one row of a table finds out what works, and the others wait to follow it.
    const isScouting = round < SCOUTING_ROUNDS && measurement.isRow && !measurement.hasLead;
    if (isScouting && scouted.has(measurement.family)) return true;
    const next = measurement.next(width);
    if (isScouting && next.length > 0) scouted.add(measurement.family);
    for (const candidate of next)
      if ((asked.get(candidate)?.length ?? 0) < mostAtOnce(candidate)) append(asked, candidate, measurement.test);
    return next.length > 0;
  });
  return { asks: [...asked], pending };
}

function candidatesIn({ board }: TrialContext, results: Results, group: GroupProfile): Map<number, Candidate> {
  const candidates = new Map<number, Candidate>();
  for (const file of board.files) {
    for (const mutant of [...file.mutants, ...file.nonsenseFakes]) {
      const [number = 0, result] = [board.numberOf(mutant), results.get(mutant)];
      const reach = group.reach.get(number);
      const isJudged = !result || result.outcome === 'killed' || result.outcome === 'survived';
      if (reach && isJudged && !board.invalid.has(number))
        candidates.set(number, {
          mutant,
          number,
          reach,
          needsLoad: needsLoad(group, reach),
          result,
          tries: 0,
          objections: 0,
          families: new Set(),
          hangs: 0,
        });
    }
  }
  return candidates;
}

/** A measurement for each test that judges, by id, which starts from what the trial showed. */
function begin(group: GroupProfile, candidates: Map<number, Candidate>): Map<string, Measurement> {
  const tests = [...group.tests.values()].filter(judges);
  const isOneFile = new Set(tests.map(({ id }) => id.file)).size === 1;
  const atLoad = [...candidates.values()].filter(({ reach, result }) => reach.scope !== 'test' && result?.cause === 'assertion');
  const measurements = new Map(
    tests.map((test) => {
      const reached = [...test.reached].flatMap((number) => candidates.get(number) ?? []);
      const isNear = ({ result, mutant }: Candidate): boolean =>
        isOneFile ||
        group.tests.get(result?.killedBy?.[0] ?? '')?.id.file === test.id.file ||
        reached.some((each) => each.mutant.file === mutant.file);
      return [showTest(test.id), new Measurement(test, group, reached, atLoad.filter(isNear))];
    }),
  );
  for (const candidate of candidates.values()) {
    const { killedBy: [killer = ''] = [], cause } = candidate.result ?? {};
    if (cause) measurements.get(killer)?.note(candidate, cause);
  }
  return measurements;
}
