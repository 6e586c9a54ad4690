/** Shares tasks among workers. Loading a group costs far more than a trial, so a worker stays with its group while it can. */
import type { Ready } from './protocol.ts';
import type { Worker } from './worker.ts';

/** Warm runs go first: each reload would otherwise force a second one to undo it. Any worker does a `clean` run as quickly. */
export type Urgency = 'first' | 'later' | 'clean';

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

export class Pool {
  private readonly busy = new Map<Worker, Queue>();
  private readonly queues = new Map<string, Queue>();
  private scheduled = false;
  private failure: { error: unknown } | undefined;
  private drained: (() => void) | undefined;

  /** `ready` is what the workers' runner said of itself. */
  constructor(
    private readonly workers: Worker[],
    readonly ready: Ready,
  ) {}

  /** Groups are preferred in the order in which they were first named. */
  run<Value>(group: string, urgency: Urgency, task: (worker: Worker) => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.queueOf(group)[urgency].push({ run: async (worker) => resolve(await task(worker)), fail: reject });
      this.schedule();
    });
  }

  /** Lets each worker that has nothing to do get ready for a clean run. */
  async expectCleanRuns(): Promise<void> {
    await Promise.all(this.workers.filter((worker) => !this.busy.has(worker)).map((worker) => worker.prepareCleanRun()));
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
    await new Promise<void>((resolve) => {
      this.drained = resolve;
      this.schedule();
    });
    return this.workers.splice(0);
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
      else for (const worker of this.workers) if (!this.busy.has(worker)) this.dispatch(worker);
    });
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
        this.schedule();
      });
  }

  private choose(worker: Worker): Queue | undefined {
    const backlog = ({ first, later }: Queue): number => first.length + later.length;
    const own = worker.group === undefined ? undefined : this.queues.get(worker.group);
    if (own && backlog(own) > 0) return own;
    const holders = (queue: Queue): number =>
      this.workers.filter((other) => (this.busy.get(other)?.group ?? other.group) === queue.group).length;
    const waiting = [...this.queues.values()].filter((queue) => backlog(queue) > 0);
    const free = waiting.filter((queue) => holders(queue) === 0);
    return (
      free.find((queue) => queue.first.length > 0 && worker.visited.has(queue.group)) ??
      free.find((queue) => queue.first.length > 0) ??
      free.find((queue) => worker.visited.has(queue.group)) ??
      free[0] ??
      waiting.find((queue) => (backlog(queue) * queue.taskMs) / holders(queue) > queue.loadMs) ??
      [own, ...this.queues.values()].find((queue) => queue?.clean.length)
    );
  }
}
