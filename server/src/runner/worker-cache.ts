/** Keeps a jail, and workers that are started but unused, between an editor's audits, while only the audited files change. */
import type { Jail } from '../jail/jail.ts';
import type { Worker } from './worker.ts';

const IDLE_MS = 120_000;

export class WorkerCache {
  private kept: { key: string; jail: Jail } | undefined;
  private readonly workers = new Map<string, Worker[]>();
  private timer: NodeJS.Timeout | undefined;
  private closing: Promise<void> | undefined;

  /** `key` stands for everything that a runner may have read as it started. */
  async jail(key: string, open: () => Promise<Jail>): Promise<Jail> {
    clearTimeout(this.timer);
    if (this.kept?.key !== key) await this.release();
    await this.closing;
    return (this.kept ??= { key, jail: await open() }).jail;
  }

  take(step: string): Worker[] {
    const workers = this.workers.get(step) ?? [];
    this.workers.delete(step);
    return workers;
  }

  async keep(step: string, workers: Worker[]): Promise<void> {
    this.workers.set(step, workers);
    await Promise.all(workers.map((worker) => worker.rest()));
  }

  /** The audit is over. If no other comes soon, everything is let go. */
  rest(): void {
    this.timer = setTimeout(() => void this.release(), IDLE_MS).unref();
  }

  async release(): Promise<void> {
    const [jail, workers] = [this.kept?.jail, [...this.workers.values()].flat()];
    clearTimeout(this.timer);
    this.workers.clear();
    this.kept = undefined;
    if (jail) this.closing = Promise.all(workers.map((worker) => worker.release())).then(() => jail.close());
    await this.closing;
  }
}
