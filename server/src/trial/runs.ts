/** Makes the runs that the ladder asks for, and notes in the profile what they show of the tests themselves. */
import type { Language } from '../languages/language.ts';
import { failuresIn, type TestResult } from '../runner/protocol.ts';
import type { Report, Worker } from '../runner/worker.ts';
import { showTest } from '../verdict/test-id.ts';
import { Budget } from './budget.ts';
import type { Failure, Run, RunResult } from './moves.ts';
import { carryOut, isSpotless, missedCode, reachesAll, type Wish } from './orders.ts';
import { type Control, type GroupProfile, markFlaky, type TestProfile } from './profile.ts';
import { isControlled, failuresNeeded } from './repeats.ts';

const INVESTIGATION = { mostRuns: 40, leastRuns: 4, ms: 2000 };

const isStall = ({ cause, runaway }: TestResult): boolean => cause === 'timeout' && !runaway;

/** What a test reached that it did not reach in the baseline. */
function detourOf(test: TestProfile, { reached = [] }: Pick<TestResult, 'reached'>): number[] {
  return reached.filter((number) => !test.reached.has(number));
}

export class GroupRuns {
  /** The mutant's failure has been seen to leave state behind that fails the test with no mutant too. */
  private leavesDamage = false;

  constructor(
    private readonly worker: Worker,
    private readonly group: GroupProfile,
    private readonly language: Language,
  ) {}

  async make(run: Run, mutant: number): Promise<RunResult> {
    if (run.purpose === 'control') return { kind: 'control', control: await this.control(run) };
    const { group, worker } = this;
    const isWarmSearch = run.purpose === 'search' && run.rung === 'warm';
    const wish = { ...run, mutants: [mutant], retests: isWarmSearch, trace: run.purpose === 'repeat' };
    const report = await this.run(wish);
    const result = this.resultOf(wish, report);
    if (result.kind === 'failed' && group.state === 'shared') {
      this.leavesDamage ||= report.retests.length > 0 && !result.isRetested;
      if (this.leavesDamage) worker.forgetLoad(group.name);
    }
    return result;
  }

  /** Only a test that fails with no mutant, and passes too, is flaky. */
  async investigate(test: TestProfile, isAlone: boolean): Promise<void> {
    const { group } = this;
    test.investigated = true;
    if (test.rerunnable) await this.runAgainAndAgain(test);
    if (isAlone || test.flaky !== undefined || group.investigated) return;
    group.investigated = true;
    for (let run = 0; run < INVESTIGATION.leastRuns; run++)
      this.noteFlakes(await this.runUnhurried({ rung: 'clean', mutants: [], bail: false }));
  }

  /** State that wears out fails a test for good, so a flake is a failure between two passes. */
  private async runAgainAndAgain(test: TestProfile): Promise<void> {
    const { mostRuns, leastRuns, ms } = INVESTIGATION;
    const time = new Budget(ms / 1000);
    let hasPassed = false;
    let complaint: string | undefined;
    // A timer that an earlier mutant left could fail one of these runs.
    if (this.group.state === 'shared') await this.worker.restart();
    for (let run = 0; run < (hasPassed && !time.isSpent ? mostRuns : leastRuns) && test.flaky === undefined; run++) {
      const [failure] = failuresIn(await this.runUnhurried({ rung: 'warm', mutants: [], tests: [test] }));
      if (failure && hasPassed) complaint = failure.message ?? '';
      if (!failure && complaint !== undefined) markFlaky(this.group, test.id, complaint);
      hasPassed ||= !failure;
    }
    if (!hasPassed) test.rerunnable = false;
  }

  private async control(run: Run): Promise<Control> {
    const { group, worker } = this;
    const wish = { ...run, mutants: [], trace: true };
    const report = await this.runUnhurried(wish);
    const passes = isSpotless(group, wish, report);
    if (run.rung === 'clean' && !run.tests) this.noteFlakes(report);
    const test = run.tests?.length === 1 ? run.tests[0] : undefined;
    const takesDetour = test !== undefined && detourOf(test, report.tests[0] ?? {}).length > 0;

    if (group.state !== 'shared') {
      const control = !passes ? 'fails' : takesDetour ? 'differs' : 'passes';
      if (test) test.alone = control;
      return control;
    }
    if (run.rung === 'clean') return passes ? 'passes' : 'fails';
    const missedAtLoad = run.rung === 'reload' && !reachesAll(report.atLoad, group.atLoad);
    const missed = missedAtLoad || missedCode(group, report);
    if (!passes || missed) worker.forgetLoad(group.name);
    if (missedAtLoad || (!passes && !run.tests)) await this.checkReloads();
    if (!passes) return 'fails';
    return missed || (takesDetour && run.rung === 'warm') ? 'differs' : 'passes';
  }

  /** An earlier mutant may be to blame, so only a new process shows whether the group can be loaded twice. */
  private async checkReloads(): Promise<void> {
    await this.worker.restart();
    if (this.group.reloads !== undefined) return;
    const wish: Wish = { rung: 'reload', mutants: [], trace: true };
    await this.run(wish);
    const again = await this.runUnhurried(wish);
    this.group.reloads = isSpotless(this.group, wish, again) && reachesAll(again.atLoad, this.group.atLoad);
  }

  private noteFlakes(report: Report): void {
    for (const { id, message = '' } of failuresIn(report)) markFlaky(this.group, id, message);
  }

  private resultOf(wish: Wish, report: Report): RunResult {
    const { tests } = this.group;
    const [failure] = failuresIn(report);
    const acted = wish.mutants.every((number) => report.acted.includes(number));
    if (!failure) return isSpotless(this.group, wish, report) ? { kind: 'passed', acted } : { kind: 'unclear' };

    const { id, cause = 'unknown', runaway, stuck: isStuck } = failure;
    const test = tests.get(showTest(id));
    // A runner that lists the test files again can meet one that the user has made since the audit began.
    const isOfNewFile = !test && id.name !== '' && ![...tests.values()].some((each) => each.id.file === id.file);
    if (isOfNewFile) return { kind: 'unclear' };

    const stop: Failure['stop'] = runaway ? 'steps' : cause === 'timeout' ? 'clock' : report.died ? 'death' : undefined;
    const isRetested = test !== undefined && this.confirms(test, report.retests);
    const lastRetest = report.retests.length > 1 || test?.alone === 'passes' ? report.retests.at(-1) : undefined;
    const isInconsistent = lastRetest?.status === 'passed';
    const traced = (isRetested ? report.retests.at(-1) : failure)?.reached;
    const reached = traced && [...traced, ...report.tests.flatMap((each) => [...(tests.get(showTest(each.id))?.reached ?? [])])];
    return { kind: 'failed', acted, id, test, cause, stop, isStuck, quit: report.quit, isRetested, isInconsistent, reached };
  }

  /** Whether the runner's retests make a kill of the failure. */
  private confirms(test: TestProfile, retests: TestResult[]): boolean {
    const { state } = this.group;
    const control = retests[0]?.status === 'passed' ? retests[0] : undefined;
    const repeats = control ? retests.slice(1) : retests;
    if (!control && !isControlled(test, this.group)) return false;
    if (1 + repeats.length < failuresNeeded({ test }) || repeats.some(({ status }) => status !== 'failed')) return false;
    if (!control) return true;

    // A control that is spared some work, by state that a run has left, vouches for nothing.
    if (state === 'shared' && !reachesAll(control.reached, test.reached)) return false;
    // By itself a test may have to do what an earlier one does in the suite. A mutant that keeps it from that shows nothing.
    const detour = detourOf(test, control);
    if (state === 'new' && detour.length === 0) test.alone = 'passes';
    return repeats.every(({ reached }) => reachesAll(reached, detour));
  }

  /** With no mutant on, one overrun says more about the machine than about a test. */
  private async runUnhurried(wish: Wish): Promise<Report> {
    const report = await this.run(wish);
    return failuresIn(report).some(isStall) ? this.run(wish) : report;
  }

  private run(wish: Wish): Promise<Report> {
    return carryOut(this.worker, this.group, this.language, wish);
  }
}
