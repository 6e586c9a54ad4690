/** Tries faults against the new tests that are in a pool, and credits each fault to a draft whose test is seen to catch it. */
import { type Mutant, changesWrites } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { Pool } from '../runner/pool.ts';
import type { TestResult } from '../runner/protocol.ts';
import { type Report, type Order, Worker } from '../runner/worker.ts';
import { without, groupBy } from '../support/collections.ts';
import { showTest } from '../verdict/test-id.ts';
import { CheckFindings } from './check-findings.ts';
import type { Draft } from './drafts.ts';

/** A draft whose tests pass on the unchanged code, and how to run them. */
export interface Runnable {
  draft: Draft;
  /** Runs its tests with no fault, and whatever they need beside them. */
  order: Order;
  /** The shown ids of its own tests. Undefined where it is the only draft in the pool, so that any failure is its doing. */
  own: string[] | undefined;
  /** Where it adds to a test that was there: the subtests that are its own. */
  subtests: string[];
  /** The switches that its tests reach, and those that loading them does. */
  reached: Set<number>;
  atLoad: Set<number>;
}

function statusesIn(report: Report, { own, subtests }: Pick<Runnable, 'own' | 'subtests'>): (TestResult['status'] | undefined)[] {
  if (!own) return report.tests.map(({ status }) => status).filter((status) => status !== 'skipped');
  const results = own.map((id) => report.tests.find((each) => showTest(each.id) === id));
  if (subtests.length === 0) return results.map((result) => result?.status);
  return subtests.map((name) => results.find((result) => result?.subtests?.[name])?.subtests?.[name]);
}

export function hasPassed(report: Report, tests: Pick<Runnable, 'own' | 'subtests'>): boolean {
  const statuses = statusesIn(report, tests);
  return statuses.length > 0 && statuses.every((status) => status === 'passed');
}

function hasFailed(report: Report, tests: Runnable): boolean {
  return report.acted.length > 0 && statusesIn(report, tests).includes('failed');
}

interface Fault {
  mutant: Mutant;
  number: number;
  /** It may change state that outlives a test, so a run with it starts from a new load. */
  writes: boolean;
}

class Claims {
  private readonly isShared: boolean;

  constructor(
    private readonly pool: Pool,
    private readonly runnables: Runnable[],
    private readonly findings: CheckFindings,
  ) {
    this.isShared = pool.ready.abilities.state === 'shared';
  }

  /** The drafts that claim the fault go first. A model's other tests then get a chance, all in one run. */
  async catcherOf(fault: Fault): Promise<Draft | undefined> {
    const { mutant, number } = fault;
    const reaches = ({ reached, atLoad }: Runnable): boolean => reached.has(number) || atLoad.has(number);
    const claimants = this.runnables.filter(({ draft }) => draft.claims.has(mutant));
    for (const each of claimants) {
      if (reaches(each) && (await this.catches(each, fault))) return each.draft;
      this.findings.noteMiss(each.draft, mutant, reaches(each) ? 'passed' : 'not-reached');
    }
    const others = without(this.runnables, claimants).filter((each) => each.draft.test.insertions && reaches(each));
    for (const together of groupBy(others, ({ order }) => `${order.group} ${order.files?.join()}`).values())
      for (const each of await this.suspectsAmong(together, fault)) if (await this.catches(each, fault)) return each.draft;
    return undefined;
  }

  private orderWith({ order, atLoad }: Runnable, { number, writes }: Fault): Order {
    const needsLoad = atLoad.has(number) || (this.isShared && writes);
    return { ...order, mutants: [number], rung: needsLoad ? 'reload' : order.rung, actsAfterLoad: !atLoad.has(number) };
  }

  private async suspectsAmong(runnables: Runnable[], fault: Fault): Promise<Runnable[]> {
    const [first] = runnables;
    if (!first) return [];
    const chosen = new Map(runnables.flatMap(({ order }) => order.tests ?? []).map((id) => [showTest(id), id]));
    const order = { ...this.orderWith(first, fault), tests: first.order.tests && [...chosen.values()] };
    const report = await this.pool.run(order.group, 'later', (worker) => worker.run(order));
    return runnables.filter((each) => hasFailed(report, each));
  }

  /** As in an audit, the test must fail twice, and pass in between with the fault off if runs share their state. */
  private catches(runnable: Runnable, fault: Fault): Promise<boolean> {
    const failsTwice = async (worker: Worker, order: Order): Promise<boolean> => {
      if (!hasFailed(await worker.run(order), runnable)) return false;
      if (this.isShared && !hasPassed(await worker.run({ ...order, mutants: [] }), runnable)) return false;
      return hasFailed(await worker.run(order), runnable);
    };
    const order = this.orderWith(runnable, fault);
    return this.pool.run(order.group, order.rung === 'warm' ? 'first' : 'later', async (worker) => {
      if (await failsTwice(worker, order)) return true;
      // What earlier runs left, such as a filled cache, may have hidden the fault.
      return this.isShared && order.rung === 'warm' && failsTwice(worker, { ...order, rung: 'reload' });
    });
  }
}

/** For each of the mutants that a test catches, the draft that has that test. The earlier of two drafts is preferred. */
export async function catchersOf(
  mutants: Mutant[],
  runnables: Runnable[],
  { pool, board, findings }: { pool: Pool; board: Switchboard; findings: CheckFindings },
): Promise<Map<Mutant, Draft>> {
  const claims = new Claims(pool, runnables, findings);
  const found = mutants.map(async (mutant): Promise<[Mutant, Draft][]> => {
    const number = board.numberOf(mutant);
    const file = board.files.find(({ source }) => source.path === mutant.file);
    if (number === undefined || !file) return [];
    const draft = await claims.catcherOf({ mutant, number, writes: changesWrites(file, mutant) });
    return draft ? [[mutant, draft]] : [];
  });
  return new Map((await Promise.all(found)).flat());
}
