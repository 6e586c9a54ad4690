/** Gives each group of a step its profile: the baseline, the checks that the runner sees a failure, and the shortcuts. */
import { posix } from 'node:path';
import type { Pool } from '../runner/pool.ts';
import { failuresIn, SABOTAGE, type Group, type TestResult } from '../runner/protocol.ts';
import type { Worker } from '../runner/worker.ts';
import { spendOn } from '../support/costs.ts';
import { refusalIn, Refusal } from '../verdict/refusal.ts';
import type { TestId } from '../verdict/test-id.ts';
import { type Baseline, takeBaseline } from './baseline.ts';
import { BlindSpots } from './blind-spots.ts';
import type { TrialContext } from './context.ts';
import { carryOut, isSpotless, orderFor, type Wish } from './orders.ts';
import type { StepMemory } from './outcome-cache.ts';
import { recallProfile, rememberProfile } from './profile-memory.ts';
import { leftOut, markFlaky, spareUninfected, type GroupProfile, type Part, type SetAside } from './profile.ts';
import { runAgain } from './second-pass.ts';
import { runsAsIn, tryJumpingClock, trySuiteShortcuts } from './shortcuts.ts';

const unrelated = (id: TestId): SetAside => ({ id, why: 'unrelated', message: '' });

function mayHold({ path }: Group, file: string): boolean {
  return path === undefined || path === file || path === posix.dirname(file);
}

/** Whether there is nothing to tell the user of it. */
function isUneventful(group: GroupProfile): boolean {
  return leftOut(group).length === 0 && group.needsCold === undefined && group.note === undefined;
}

export class Profiler {
  readonly spots: BlindSpots;
  /** Whether some group has failed on the planted certain failure. */
  sawSabotage = false;
  /** The groups and files that have passed in place of a baseline. */
  private readonly havePassed = new Set<string>();

  /** `setAside` has, by the name of their group, the tests that are known to fail under the runner alone. */
  constructor(
    private readonly context: TrialContext,
    private readonly pool: Pool,
    private readonly setAside: Map<string, SetAside[]>,
    private readonly memory: StepMemory | undefined,
  ) {
    this.spots = new BlindSpots(context, pool.ready);
  }

  /** The groups that the trial is to run. */
  get groups(): Group[] {
    const { leftOut, extraFiles } = this.context;
    const isWanted = (group: Group): boolean =>
      !leftOut || group.path === undefined || [...(extraFiles?.keys() ?? [])].some((file) => mayHold(group, file));
    return this.pool.ready.groups.filter(isWanted);
  }

  /** Undefined once the budget is spent, and for some files of a suite if they do not pass without the others. */
  async profile(part: Part): Promise<GroupProfile | undefined> {
    const { context, pool } = this;
    const { abilities, groups } = pool.ready;
    const group = recallProfile(this.memory?.ofLoads(part)) ?? (await this.recallOrMeasure(part));
    if (!group) return undefined;

    group.meetsServer = context.jail.meetsServer;
    // Only another group could mind a file that this one leaves, and only if it does not run in the same clean process.
    if (abilities.restarts || groups.length === 1) group.leftovers = Infinity;
    if (group.reach.size > 0)
      for (const test of group.tests.values()) test.exposure = await context.exposures.of(test, context.board);
    spareUninfected(group, context.board.gates);
    pool.noteLoadTime(group.name, group.state === 'shared' ? group.ms.load : 0);
    return group;
  }

  /** The profile that an earlier audit took of the same code will do, if the tests that reach that code still pass. */
  private async recallOrMeasure(part: Part): Promise<GroupProfile | undefined> {
    const known = recallProfile(this.memory?.ofBaseline(part));
    if (!known) return this.measurePart(part);
    const run = JSON.stringify([part.name, known.nearFiles ?? known.files]);
    if (this.havePassed.has(run) && this.sawSabotage) return known;

    const { passes, failures } = await this.onWorker(part, (worker) => this.runOnce(worker, known));
    if (passes) {
      this.havePassed.add(run);
      return known;
    }
    const group = await this.measurePart(part);
    // A test that passes in that baseline has now done both. One overrun may be the machine's doing, though.
    for (const { id, message = '', cause } of failures) if (group && cause !== 'timeout') markFlaky(group, id, message);
    return group;
  }

  private async runOnce(worker: Worker, group: GroupProfile): Promise<{ passes: boolean; failures: TestResult[] }> {
    if (this.context.budget.isSpent) return { passes: false, failures: [] };
    const rung = this.pool.ready.abilities.restarts ? 'reload' : 'clean';
    const wish: Wish = { rung, mutants: [], files: group.nearFiles ?? group.files };
    const report = await carryOut(worker, group, this.context.language, wish);
    const passes = isSpotless(group, wish, report);
    if (passes) await this.trySabotage(worker, group);
    else await worker.restart();
    return { passes, failures: failuresIn(report) };
  }

  private measurePart(part: Part): Promise<GroupProfile | undefined> {
    const { passedOver = [], checksPassedOver } = this.context;
    if (part.files) return this.onWorker(part, (worker) => this.measureFirstLook(worker, part));
    if (checksPassedOver && passedOver.some(({ file }) => mayHold(part, file))) return this.measureChangedTests(part, passedOver);
    return this.onWorker(part, (worker) => this.measure(worker, part, passedOver));
  }

  private onWorker<Value>({ name }: Part, task: (worker: Worker) => Promise<Value>): Promise<Value> {
    return spendOn('baseline', () => this.pool.run(name, 'next', task));
  }

  /**
   * A test may do more, or fail, without those before it. So another worker runs the whole group meanwhile, and the tests
   * stay passed over only if each of the rest reaches the same code in both runs.
   */
  private async measureChangedTests(part: Part, passedOver: TestId[]): Promise<GroupProfile | undefined> {
    const measureChanged = async (worker: Worker): Promise<GroupProfile | undefined> => {
      const group = await this.measure(worker, part, passedOver).catch(refusalIn);
      if (!(group instanceof Refusal)) return group;
      await worker.restart();
      return undefined;
    };
    const [changed, { profile: whole }] = await Promise.all([
      this.onWorker(part, measureChanged),
      this.onWorker(part, (worker) => this.baselineOf(worker, part, [])),
    ]);
    if (changed && runsAsIn(changed, whole)) return changed;
    return this.onWorker(part, (worker) => this.measure(worker, part, []));
  }

  /** Whatever is wrong with these files, the whole suite's baseline will tell. */
  private async measureFirstLook(worker: Worker, part: Part): Promise<GroupProfile | undefined> {
    const group = await this.measure(worker, part, []).catch(refusalIn);
    const isSound =
      group && !(group instanceof Refusal) && group.reach.size > 0 && !group.needsCold && leftOut(group).length === 0;
    if (isSound) return group;
    await worker.restart();
    return undefined;
  }

  private baselineOf(worker: Worker, part: Part, passedOver: TestId[]): Promise<Baseline> {
    const { leftOut = [] } = this.context;
    return takeBaseline(worker, part, this.pool.ready.abilities, [
      ...(this.setAside.get(part.name) ?? []),
      ...(part.path === undefined ? leftOut.map((file) => unrelated({ file, name: '' })) : []),
      ...passedOver.map(unrelated),
    ]);
  }

  private async measure(worker: Worker, part: Part, passedOver: TestId[]): Promise<GroupProfile | undefined> {
    const { context, spots } = this;
    if (context.budget.isSpent) return undefined;
    const baseline = await this.baselineOf(worker, part, passedOver);
    const { profile, report } = baseline;
    if (profile.reach.size > 0) {
      await tryJumpingClock(worker, profile, context);
      if (profile.state === 'shared') await runAgain(worker, baseline);
      await trySuiteShortcuts(worker, profile, report, context);
      await this.trySabotage(worker, profile);
    }
    if (!part.files) await spots.note(profile, report, worker);
    if (isUneventful(profile) && !spots.mayArise(profile, report)) this.remember(part, profile);
    return profile;
  }

  /** A group that has nothing to do with the audited files need not run again, whatever becomes of those. */
  private remember(part: Part, profile: GroupProfile): void {
    if (profile.reach.size === 0 && !part.files) rememberProfile(this.memory?.ofLoads(part), profile);
    else if (profile.reach.size > 0) rememberProfile(this.memory?.ofBaseline(part), profile);
  }

  /** One group that sees it is enough. */
  private async trySabotage(worker: Worker, group: GroupProfile): Promise<void> {
    if (!this.sawSabotage) group.seesSabotage ||= await this.seesSabotage(worker, group);
    if (group.seesSabotage) this.sawSabotage = true;
  }

  /** Tests that swallow every error still cannot swallow one that is thrown as the code loads. */
  private async seesSabotage(worker: Worker, group: GroupProfile): Promise<boolean> {
    const rung = group.state === 'shared' ? 'reload' : 'clean';
    const order = orderFor(group, this.context.language, { rung, mutants: [SABOTAGE], files: group.nearFiles ?? group.files });
    const isSeen = async (actsAfterLoad: boolean): Promise<boolean> =>
      failuresIn(await worker.run({ ...order, actsAfterLoad })).length > 0;
    const hasTests = group.state === 'forked' && [...group.reach.values()].some(({ scope }) => scope === 'test');
    return (hasTests && (await isSeen(true))) || isSeen(false);
  }
}
