/** Shares tasks among workers. Loading a group costs far more than a trial, so a worker stays with its group while it can. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Parents, parentsNow, sleeps } from '../jail/sleepers.ts';
import { keepingPurpose } from '../support/costs.ts';
import type { Ready } from './protocol.ts';
import type { Worker } from './worker.ts';

/**
 * Warm runs go `first`: each reload would otherwise force a second one to undo it. So do the shared runs of survivors, whose rounds
 * wait for each other. A long task that others wait for goes `next`, ahead of those. Any worker does a `clean` run as quickly.
 */
export type Urgency = 'next' | 'first' | 'later' | 'clean';

/** How often the busy workers are looked at, and how long one must have been at a request to be taken as waiting. */
const [LOOK_MS, LEAST_WAIT_MS] = [100, 30];
/** A worker seems to wait for a moment whenever one of its processes hands over to another. One more costs a start and its memory. */
const LOOKS_BEFORE_GROWING = 3;

/** More workers, for as long as others only wait. */
export interface Reserve {
  most: number;
  create(): Worker;
}

interface Task {
  run(worker: Worker): Promise<void>;
  fail(error: unknown): void;
}

interface Queue {
  group: string;
  first: Task[];
  later: Task[];
  clean: Task[];
  /** The cost of loading the group, and a moving mean of the cost of its tasks. */
  loadMs: number;
  taskMs: number;
}

const backlogOf = (queue: Queue | undefined): number => (queue ? queue.first.length + queue.later.length : 0);

export class Pool {
  private readonly busy = new Map<Worker, Queue>();
  private readonly queues = new Map<string, Queue>();
  private scheduled = false;
  private failure: { error: unknown } | undefined;
  private drained: (() => void) | undefined;

  private readonly jobs: number;
  private readonly looks: NodeJS.Timeout | undefined;
  private parents: Parents = new Map();
  private waiting = new Set<Worker>();
  /** It rises with each look that finds a worker waiting, and falls with each that finds none. */
  private looksWaited = 0;

  /** `ready` is what the workers' runner said of itself. */
  constructor(
    private readonly workers: Worker[],
    readonly ready: Ready,
    reserve?: Reserve,
  ) {
    this.jobs = workers.length;
    this.looks = reserve && setInterval(() => void this.findWaiting(reserve), LOOK_MS).unref();
  }

  /** Groups are preferred in the order in which they were first named. */
  run<Value>(group: string, urgency: Urgency, task: (worker: Worker) => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const queued: Task = { run: keepingPurpose(async (worker) => resolve(await task(worker))), fail: reject };
      if (urgency === 'next') this.queueOf(group).first.unshift(queued);
      else this.queueOf(group)[urgency].push(queued);
      this.schedule();
    });
  }

  /** Lets each worker that has nothing to do get ready for a clean run. */
  async expectCleanRuns(): Promise<void> {
    const idle = this.workers.slice(0, this.jobs).filter((worker) => !this.busy.has(worker));
    await Promise.all(idle.map((worker) => worker.prepareCleanRun()));
  }

  /** Whether some worker has this group loaded now. */
  holds(group: string): boolean {
    return this.workers.some((worker) => worker.group === group);
  }

  noteLoadTime(group: string, ms: number): void {
    Object.assign(this.queueOf(group), { loadMs: ms, taskMs: 2 });
  }

  /** Fails what is still waiting, and ends the workers once the running tasks are over. */
  async close(): Promise<void> {
    await Promise.all((await this.drain()).map((worker) => worker.release()));
  }

  /** The same, but hands the workers over, still running. */
  async drain(): Promise<Worker[]> {
    this.failure ??= { error: new Error('The pool is closed.') };
    clearInterval(this.looks);
    await new Promise<void>((resolve) => {
      this.drained = resolve;
      this.schedule();
    });
    await Promise.all(this.workers.splice(this.jobs).map((worker) => worker.release()));
    return this.workers.splice(0);
  }

  /** A worker whose processes all sleep does not count against the jobs. */
  private async findWaiting(reserve: Reserve): Promise<void> {
    const hasBacklog = [...this.queues.values()].some((queue) => backlogOf(queue) + queue.clean.length > 0);
    const slow = [...this.busy.keys()].filter(({ asked }) => hasBacklog && asked && performance.now() - asked.at > LEAST_WAIT_MS);
    if (slow.length > 0) this.parents = parentsNow(this.parents);
    const asleep = slow
      .filter(({ asked }) => sleeps(asked?.pid ?? 0, this.parents))
      .map((worker) => ({ worker, asked: worker.asked }));
    // One that sleeps because it has just answered is told apart once that answer is read.
    await nextTurn();
    this.waiting = new Set(asleep.filter(({ worker, asked }) => worker.asked === asked).map(({ worker }) => worker));
    this.looksWaited = Math.max(0, this.looksWaited + (this.waiting.size > 0 ? 1 : -1));
    if (this.waiting.size === 0) return;
    const isShort = this.hasRoom && this.busy.size === this.workers.length && this.workers.length < reserve.most;
    if (isShort && this.looksWaited >= LOOKS_BEFORE_GROWING) {
      this.workers.push(reserve.create());
      this.looksWaited = 0;
    }
    this.schedule();
  }

  private get hasRoom(): boolean {
    return this.busy.size - this.waiting.size < this.jobs;
  }

  private queueOf(group: string): Queue {
    const queue = this.queues.get(group) ?? { group, first: [], later: [], clean: [], loadMs: 0, taskMs: 1 };
    this.queues.set(group, queue);
    return queue;
  }

  /** Waits a turn, so that whoever just got a result can queue its next task first. */
  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      if (this.failure) this.abandon(this.failure.error);
      else for (const worker of this.idleInTurn()) if (this.hasRoom) this.dispatch(worker);
    });
  }

  /** There may not be room for all, so those go first that have work for what they hold. */
  private idleInTurn(): Worker[] {
    const hasOwn = ({ group = '' }: Worker): number => Number(backlogOf(this.queues.get(group)) > 0);
    return this.workers.filter((worker) => !this.busy.has(worker)).sort((a, b) => hasOwn(b) - hasOwn(a));
  }

  private abandon(error: unknown): void {
    for (const { first, later, clean } of this.queues.values())
      for (const task of [...first.splice(0), ...later.splice(0), ...clean.splice(0)]) task.fail(error);
    if (this.busy.size === 0) this.drained?.();
  }

  private dispatch(worker: Worker): void {
    const queue = this.choose(worker);
    const task = queue?.first.shift() ?? queue?.later.shift() ?? queue?.clean.shift();
    if (!queue || !task) return;
    const began = worker.group === queue.group ? performance.now() : undefined;
    this.busy.set(worker, queue);
    void task
      .run(worker)
      .catch((error: unknown) => {
        this.failure ??= { error };
        task.fail(error);
      })
      .finally(() => {
        if (began !== undefined) queue.taskMs += (performance.now() - began - queue.taskMs) / 8;
        this.busy.delete(worker);
        this.waiting.delete(worker);
        this.schedule();
      });
  }

  private choose(worker: Worker): Queue | undefined {
    const own = worker.group === undefined ? undefined : this.queues.get(worker.group);
    if (own && backlogOf(own) > 0) return own;
    const holders = (queue: Queue): number =>
      this.workers.filter((other) => (this.busy.get(other)?.group ?? other.group) === queue.group).length;
    const waiting = [...this.queues.values()].filter((queue) => backlogOf(queue) > 0);
    const free = waiting.filter((queue) => holders(queue) === 0);
    return (
      free.find((queue) => queue.first.length > 0 && worker.visited.has(queue.group)) ??
      free.find((queue) => queue.first.length > 0) ??
      free.find((queue) => worker.visited.has(queue.group)) ??
      free[0] ??
      waiting.find((queue) => (backlogOf(queue) * queue.taskMs) / holders(queue) > queue.loadMs) ??
      [own, ...this.queues.values()].find((queue) => queue?.clean.length)
    );
  }
}
