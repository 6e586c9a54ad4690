/** One mutant against one unit: the quick attempt that can only kill, and the reload that decides. */
import type { Switchboard } from '../mutation/switchboard.ts';
import { sum, unique } from '../support/collections.ts';
import type { Cause } from '../verdict/verdict.ts';
import { stress } from './baseline.ts';
import { fileOfTest, type Reply, type Request, type Selection, type TestResult } from './protocol.ts';
import {
  countsOf,
  failuresIn,
  isClean,
  type KnownTest,
  passesIn,
  type Reach,
  sameHits,
  stepLimitFor,
  type Unit,
} from './unit.ts';
import type { Worker } from './worker.ts';

/** How many times a test must pass with no mutant before its kills count. */
const TRUSTED_AFTER = 6;
/** A mutant can leave state that fails a test which never reaches it. Only a unit slower than this is spared the whole run. */
const LONGEST_WHOLE_RUN_MS = 5000;

export interface Kill {
  test: string;
  cause: Cause;
}

/** `undecided` leaves the mutant to the cold path. */
export type Decision = Kill | 'survived' | 'undecided';

type Run = (options: Partial<Request>) => Promise<Reply>;

function killBy({ id, cause = 'unknown' }: TestResult): Kill {
  return { test: id, cause };
}

function fails(reply: Reply, id: string): boolean {
  return failuresIn(reply)[0]?.id === id;
}

function reachedOnlyBy(hits: number[] | undefined, others: number[]): number[] {
  const known = countsOf(others);
  return [...countsOf(hits).keys()].filter((number) => !known.has(number));
}

export class Attempts {
  private readonly unit: Unit;
  private readonly lasting: ReadonlySet<number>;
  private readonly holders: ReadonlyMap<number, number>;
  private readonly due = new Map<string, number[]>();
  private readonly stressed = new Set<string>();
  private readonly passAlone = new Set<KnownTest>();
  /** What each killer reaches by itself, but not in the suite. */
  private readonly detours = new Map<KnownTest, number[]>();
  private readonly needOthers = new Set<KnownTest>();

  constructor(unit: Unit, { lasting, holders }: Switchboard) {
    this.unit = unit;
    this.lasting = new Set([...(unit.runner.reloadsInPart ? lasting : []), ...unit.outliving]);
    this.holders = holders;
  }

  /**
   * Runs the tests that reach the mutant, with nothing reloaded. A failure is a kill only if that test
   * fails again by itself, then passes with the mutant off by the route that it took in the baseline.
   */
  async warm(worker: Worker, mutant: number, reaching: KnownTest[]): Promise<Kill | 'passed' | 'doubtful'> {
    const { unit } = this;
    const tests = reaching.filter((test) => !this.needOthers.has(test));
    if (tests.length === 0) return 'passed';
    const shared = unit.runner.state === 'shared';
    const stepLimit = stepLimitFor(sum(tests.map(({ steps }) => steps)));
    const run: Run = async (options) => {
      if (shared && worker.stale.has(unit.name)) await unit.run(worker, { fresh: true, tests: [] });
      return unit.run(worker, { ...options, stepLimit });
    };
    const reply = await run({ mutant, tests: tests.map(({ id }) => id) });
    const [failure] = failuresIn(reply);
    if (!failure) return reply.hit && isClean(reply) && passesIn(reply) === tests.length ? 'passed' : 'doubtful';
    const killer = unit.tests.get(failure.id);
    const alone = { tests: [failure.id] };
    const needsRepeat = failure.cause !== 'timeout' && (shared || reply.tests.length > 1 || reply.died !== undefined);

    if (killer && reply.hit && (!needsRepeat || fails(await run({ ...alone, mutant }), failure.id))) {
      const passes = async (): Promise<boolean> => {
        const control = await run({ ...alone, trace: shared || !this.detours.has(killer) });
        const hits = control.tests[0]?.hits;
        if (!isClean(control) || passesIn(control) !== 1) return false;
        if (!this.detours.has(killer)) this.detours.set(killer, reachedOnlyBy(hits, killer.hits));
        return !shared || sameHits(hits, killer.hits);
      };
      // By itself a test may need more steps than it did in the suite, so a timeout always gets its control.
      const isTrusted = failure.cause !== 'timeout' && this.detours.has(killer) && this.isTrusted(worker, killer);
      if (isTrusted || (await this.keepsPassing(killer, passes, true)))
        return (await this.takesDetour(run, mutant, killer)) ? killBy(failure) : 'doubtful';
    }
    worker.stale.add(unit.name);
    if (!killer || !shared || isClean(await run(alone))) return 'doubtful';
    // It fails by itself on freshly loaded code, so it needs the tests before it, and would spoil every attempt.
    this.needOthers.add(killer);
    worker.stale.add(unit.name);
    return tests.includes(killer) ? this.warm(worker, mutant, tests) : 'doubtful';
  }

  /**
   * By itself a test may have to do what an earlier test does in the suite, such as fill a cache. If the mutant keeps
   * it from that, its failure says nothing about the suite.
   */
  private async takesDetour(run: Run, mutant: number, killer: KnownTest): Promise<boolean> {
    const detour = this.detours.get(killer) ?? [];
    if (detour.length === 0) return true;
    const reached = countsOf((await run({ tests: [killer.id], mutant, trace: true })).tests[0]?.hits);
    return detour.every((number) => reached.has(number));
  }

  /** Loads the code afresh with the mutant on, and runs whole test files. Failing that, does so in new processes. */
  async decide(worker: Worker, mutant: number, reach: Reach): Promise<Decision> {
    const { unit } = this;
    const fresh = unit.runner.state !== 'forked' || reach.needsReload;
    const whole = reach.remembered || unit.runner.state === 'fresh' || (unit.firstPass?.ms ?? 0) <= LONGEST_WHOLE_RUN_MS;
    const files = whole ? undefined : unique(reach.tests.map(({ id }) => fileOfTest(id)));
    if (unit.reloads && !reach.sticky) {
      const decision = await this.decideByReload(worker, mutant, fresh, files);
      if (decision !== 'doubtful') return decision;
      const key = String(files);
      if (!this.stressed.has(key)) await stress(unit, worker);
      this.stressed.add(key);
    }
    for (let tries = 0; tries < 2; tries++) {
      const decision = await this.decideBy(worker, (options) => unit.runAnew(worker, options), mutant, {});
      if (decision !== 'doubtful') return decision;
      if (!(await stress(unit, worker, 3))) break;
    }
    return 'undecided';
  }

  /**
   * A mutant that changes or skips a lasting statement may pass only because an earlier run left that statement's
   * effect behind. Such a survivor is confirmed in a new process.
   */
  private async decideByReload(
    worker: Worker,
    mutant: number,
    fresh: boolean,
    files: string[] | undefined,
  ): Promise<Decision | 'doubtful'> {
    const { unit } = this;
    const skipped = new Set(this.lastingIn(files));
    let trace = skipped.size > 0;
    const reload: Run = async (options) => {
      const reply = await unit.run(worker, { fresh, trace, pooled: true, ...options });
      trace = false;
      for (const hits of [reply.outside, ...reply.tests.map((test) => test.hits)])
        for (const number of countsOf(hits).keys()) skipped.delete(number);
      return reply;
    };
    const decision = await this.decideBy(worker, reload, mutant, { files });
    const mayLean = decision === 'survived' && (this.lasting.has(this.holders.get(mutant) ?? mutant) || skipped.size > 0);
    return mayLean ? this.decideBy(worker, (options) => unit.runAnew(worker, options), mutant, {}) : decision;
  }

  /** The lasting statements that these test files, or all, reach with no mutant. */
  private lastingIn(files: string[] | undefined): number[] {
    const { reach } = this.unit;
    const isDue = (number: number): boolean | undefined =>
      files ? reach.get(number)?.tests.some(({ id }) => files.includes(fileOfTest(id))) : reach.has(number);
    const due = this.due.get(String(files)) ?? [...this.lasting].filter(isDue);
    this.due.set(String(files), due);
    return due;
  }

  private async decideBy(worker: Worker, run: Run, mutant: number, selection: Selection): Promise<Decision | 'doubtful'> {
    const reply = await run({ ...selection, mutant });
    const [failure] = failuresIn(reply);
    if (!failure && (reply.lingering ?? 0) > this.unit.lingering) return worker.stop().then(() => 'undecided');
    if (!failure)
      return reply.hit && isClean(reply) && passesIn(reply) >= this.unit.expectedIn(selection.files) ? 'survived' : 'undecided';

    const killer = this.unit.tests.get(failure.id);
    const narrow = killer ? { tests: [failure.id] } : { files: [fileOfTest(failure.id)] };
    // The killer alone is the cheap check. One that needs the tests before it gets the whole selection.
    for (const each of [narrow, selection]) {
      const isRepeatable = failure.cause === 'timeout' || (!killer && reply.died === undefined);
      if (!isRepeatable && !fails(await run({ ...each, mutant }), failure.id)) continue;
      const passes = async (): Promise<boolean> => {
        const control = await run(each);
        return isClean(control) && passesIn(control) > 0;
      };
      const isTrusted = each === narrow && this.isTrusted(worker, killer);
      if (reply.hit && (isTrusted || (await this.keepsPassing(killer, passes, each === narrow)))) return killBy(failure);
    }
    return 'doubtful';
  }

  /** Where no state is shared and no file has changed, a control that has passed would only pass again. */
  private isTrusted(worker: Worker, killer: KnownTest | undefined): boolean {
    const { state, caches } = this.unit.runner;
    return state !== 'shared' && killer !== undefined && this.passAlone.has(killer) && worker.cell.isUntouched(caches);
  }

  private async keepsPassing(killer: KnownTest | undefined, passes: () => Promise<boolean>, alone: boolean): Promise<boolean> {
    for (let left = Math.max(1, TRUSTED_AFTER - (killer?.passes ?? TRUSTED_AFTER)); left > 0; left--)
      if (!(await passes())) return false;
    if (killer && alone) this.passAlone.add(killer);
    return true;
  }
}
