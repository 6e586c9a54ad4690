/** Makes the runs that the ladder asks for, and notes in the profile what they show of the tests themselves. */
import type { Language } from '../languages/language.ts';
import { failuresIn, type TestResult } from '../runner/protocol.ts';
import type { Report, Worker } from '../runner/worker.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Failure, Run, RunResult } from './moves.ts';
import { carryOut, isSpotless, missedCode, reachesAll, type Wish } from './orders.ts';
import type { GroupProfile, TestProfile } from './profile.ts';

const INVESTIGATION = { mostRuns: 40, leastRuns: 4, ms: 4000 };

const isStall = ({ cause, runaway }: TestResult): boolean => cause === 'timeout' && !runaway;

export class GroupRuns {
  constructor(
    private readonly worker: Worker,
    private readonly group: GroupProfile,
    private readonly language: Language,
  ) {}

  async make(run: Run, mutant: number): Promise<RunResult> {
    if (run.purpose === 'control') return this.control(run);
    const wish = { ...run, mutants: [mutant], trace: run.detour !== undefined };
    const report = await this.run(wish);
    // What keeps a process alive would go on running beside later mutants.
    if (run.rung === 'reload' && run.tests?.length !== 1 && report.lingering > this.group.lingering) await this.worker.restart();
    return this.resultOf(wish, report, run.detour);
  }

  /** Only a test that fails with no mutant, and passes too, is flaky. */
  async investigate(test: TestProfile): Promise<void> {
    const { group } = this;
    test.investigated = true;
    if (test.exposure !== 'none' && test.rerunnable) return this.runAgainAndAgain(test);
    const runs = group.investigated ? 0 : INVESTIGATION.leastRuns;
    group.investigated = true;
    for (let run = 0; run < runs; run++) this.noteFlakes(await this.runUnhurried({ rung: 'clean', mutants: [], bail: false }));
  }

  /** State that wears out fails a test for good, so a flake is a failure between two passes. */
  private async runAgainAndAgain(test: TestProfile): Promise<void> {
    const { mostRuns, leastRuns, ms } = INVESTIGATION;
    const runs = Math.max(leastRuns, Math.min(mostRuns, ms / test.ms));
    let [hasPassed, complaint]: [boolean, string | undefined] = [false, undefined];
    // A timer that an earlier mutant left could fail one of these runs.
    if (this.group.state === 'shared') await this.worker.restart();
    for (let run = 0; run < (hasPassed ? runs : leastRuns) && test.flaky === undefined; run++) {
      const [failure] = failuresIn(await this.runUnhurried({ rung: 'warm', mutants: [], tests: [test] }));
      if (failure && hasPassed) complaint = failure.message ?? '';
      if (!failure && complaint !== undefined) test.flaky = complaint;
      hasPassed ||= !failure;
    }
  }

  private async control(run: Run): Promise<RunResult> {
    const { group, worker } = this;
    const [test] = run.tests ?? [];
    const isShared = group.state === 'shared';
    const wish = { ...run, mutants: [], trace: isShared || (test !== undefined && test.alone === undefined) };
    const report = await this.runUnhurried(wish);
    const result = this.resultOf(wish, report);
    if (run.rung === 'clean' && !run.tests) this.noteFlakes(report);

    const known = test?.alone === 'fails' ? undefined : test?.alone?.detour;
    const detour = known ?? (test ? (report.tests[0]?.reached ?? []).filter((number) => !test.reached.has(number)) : []);
    if (test && !isShared) test.alone = result.kind === 'passed' ? { detour } : 'fails';
    if (!isShared || run.rung === 'clean') return result.kind === 'passed' ? { ...result, detour } : result;

    const missedAtLoad = run.rung === 'reload' && !reachesAll(report.atLoad, group.atLoad);
    const missed = missedAtLoad || missedCode(group, report);
    if (result.kind !== 'passed' || missed) worker.forgetLoad(group.name);
    if (missedAtLoad || (result.kind !== 'passed' && !run.tests)) await this.checkReloads();
    return result.kind === 'passed' ? { ...result, detour, missedCode: missed } : result;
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
    for (const { id, message = '' } of failuresIn(report)) {
      const test = this.group.tests.get(showTest(id));
      if (test) test.flaky = message;
    }
  }

  private resultOf(wish: Wish, report: Report, detour: number[] = []): RunResult {
    const [failure] = failuresIn(report);
    const acted = wish.mutants.every((number) => report.acted.includes(number));
    if (!failure) return isSpotless(this.group, wish, report) ? { kind: 'passed', acted } : { kind: 'unclear' };
    const { id, cause = 'unknown', runaway, stuck: isStuck, reached } = failure;
    const test = this.group.tests.get(showTest(id));
    // A runner that lists the test files again can meet one that the user has made since the audit began.
    const isOfNewFile = !test && id.name !== '' && ![...this.group.tests.values()].some((each) => each.id.file === id.file);
    if (isOfNewFile) return { kind: 'unclear' };
    const stop: Failure['stop'] = runaway ? 'steps' : cause === 'timeout' ? 'clock' : report.died ? 'death' : undefined;
    const wasFirst = report.tests.find(({ status }) => status !== 'skipped') === failure;
    const keptDetour = report.died === true || reachesAll(reached, detour);
    return {
      kind: 'failed',
      acted,
      id,
      test,
      cause,
      stop,
      isStuck,
      quit: report.quit,
      wasFirst,
      keptDetour,
    };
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
