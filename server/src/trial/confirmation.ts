/** Confirms survivors in batches: many on at once, in a clean process, against every test that can meet them, to the end of the run. */
import type { Pool } from '../runner/pool.ts';
import type { Report, Worker } from '../runner/worker.ts';
import { groupBy, unique } from '../support/collections.ts';
import { formBatches, type RunTogether, settleBatch } from './batches.ts';
import type { TrialContext } from './context.ts';
import { actsBeyondItsTests } from './ladder.ts';
import { carryOut, isSpotless, notePasses, orderFor, type Wish } from './orders.ts';
import { nearTestsOf, type GroupProfile, judges, waitsLong } from './profile.ts';

/** A runner holds only so many groups at once. */
const MOST_REHEARSED = 8;

export interface Member {
  number: number;
  writes: boolean;
  /** The groups in which it waits for its batch. */
  waitsIn: GroupProfile[];
  /** The number that shows a group to load its file. */
  loadProbe: number;
}

export class Confirmation<Own extends Member> {
  /** The `cohort` is the groups that share one clean process. */
  constructor(
    private readonly pool: Pool,
    private readonly context: Pick<TrialContext, 'language' | 'budget'>,
    private readonly cohort: GroupProfile[],
    private readonly onConfirmed: (member: Own) => void,
  ) {}

  /** Returns the members that could not be confirmed, even alone. Those that the budget leaves out are neither returned nor confirmed. */
  async confirm(members: Own[]): Promise<Own[]> {
    if (members.length > 0) await this.pool.expectCleanRuns();
    // The far files of a suite need to meet only the members that act beyond their tests, so those get batches of their own.
    const hasFarFiles = this.cohort.some(({ nearFiles }) => nearFiles);
    const kinds = groupBy(members, (member) => hasFarFiles && this.isWide(member));
    return (await Promise.all([...kinds.values()].map((own) => this.confirmKind(own)))).flat();
  }

  private async confirmKind(members: Own[]): Promise<Own[]> {
    const home = members[0]?.waitsIn[0]?.name ?? '';
    const run: RunTogether<Own> = (batch) => this.pool.run(home, 'clean', (worker) => this.runClean(worker, batch));
    if (!this.isWorthRehearsing(members)) return settleBatch(members, run);
    const settling: Promise<Own[]>[] = [];
    await this.pool.run(home, 'first', async (worker) => {
      for await (const batch of formBatches(members, (some) => this.rehearse(worker, some))) {
        const unsettled = settleBatch(batch, run);
        // Its failure is met below.
        unsettled.catch(() => undefined);
        settling.push(unsettled);
      }
    });
    return (await Promise.all(settling)).flat();
  }

  /** Whether it may do more than the tests that reach it show, when they are run again on what is loaded. */
  private isWide({ number, writes, waitsIn }: Own): boolean {
    const reaches = waitsIn.flatMap(({ reach }) => reach.get(number) ?? []);
    return reaches.some((reach) => actsBeyondItsTests({ reach, writes }) || reach.tests.some(({ rerunnable }) => !rerunnable));
  }

  /** A rehearsal finds out cheaply which members can share a run. It is no cheaper where it needs a new process itself. */
  private isWorthRehearsing(members: Own[]): boolean {
    const { pool } = this;
    const isCheap = (group: GroupProfile): boolean =>
      group.state === 'shared'
        ? group.reloads !== false && (pool.ready.abilities.restarts || pool.holds(group.name))
        : group.nearFiles !== undefined || group.jumps === true || 2 * this.reaching(group, members).length < group.tests.size;
    return this.cohort.some(isCheap) && !members.some(({ waitsIn }) => waitsIn.some(waitsLong));
  }

  private reaching(group: GroupProfile, members: Own[]): NonNullable<Wish['tests']> {
    return unique(members.flatMap(({ number }) => group.reach.get(number)?.tests ?? [])).filter(judges);
  }

  private async rehearse(worker: Worker, members: Own[]): Promise<Own[] | undefined> {
    if (this.context.budget.isSpent) return members;
    const isWide = members.some((member) => this.isWide(member));
    const mutants = members.map(({ number }) => number);
    const reports = new Map<GroupProfile, Report>();
    for (const group of unique(members.flatMap(({ waitsIn }) => waitsIn)).slice(0, MOST_REHEARSED)) {
      const wish: Wish = isWide
        ? { rung: group.reloads === false ? 'clean' : 'reload', mutants, patient: false, tests: nearTestsOf(group) }
        : { rung: 'warm', mutants, patient: false, tests: this.reaching(group, members) };
      const report = await carryOut(worker, group, this.context.language, wish);
      if (!isSpotless(group, wish, report)) return void worker.forgetLoad(group.name);
      reports.set(group, report);
    }
    return actedIn(reports, members);
  }

  /** A group that does not reach a mutant runs as it did without it, unless it meets what another group wrote. */
  private async runClean(worker: Worker, batch: Own[]): Promise<Own[] | undefined> {
    if (this.context.budget.isSpent) return batch;
    const isWide = batch.some((member) => this.isWide(member));
    const mutants = batch.map(({ number }) => number);
    const wishFor = ({ nearFiles }: GroupProfile): Wish => ({ rung: 'clean', mutants, files: isWide ? undefined : nearFiles });
    const groups = this.cohort.filter((group) =>
      batch.some(({ waitsIn, writes, loadProbe }) => waitsIn.includes(group) || (writes && group.reach.has(loadProbe))),
    );
    const all = await worker.runClean(groups.map((group) => orderFor(group, this.context.language, wishFor(group))));
    const reports = new Map<GroupProfile, Report>();
    for (const [index, group] of groups.entries()) {
      const report = all[index];
      if (!report || !isSpotless(group, wishFor(group), notePasses(group, report))) return undefined;
      reports.set(group, report);
    }
    const acted = actedIn(reports, batch);
    for (const member of acted) this.onConfirmed(member);
    return acted;
  }
}

function actedIn<Own extends Member>(reports: Map<GroupProfile, Report>, members: Own[]): Own[] {
  return members.filter(({ number, waitsIn }) => waitsIn.every((group) => reports.get(group)?.acted.includes(number) ?? true));
}
