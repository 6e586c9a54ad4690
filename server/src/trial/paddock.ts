/** Keeps a jail and its workers warm between an editor's audits, for as long as only the audited files change. */
import type { Jail } from '../jail/jail.ts';
import { FIRST_NUMBER } from '../languages/switches.ts';
import type { Worker } from './worker.ts';

const IDLE_MS = 120_000;

export class Paddock {
  /** Each audit numbers its switches past the last one's, so a runner that still holds old code gives itself away. */
  nextNumber = FIRST_NUMBER;
  private kept: { key: string; jail: Jail } | undefined;
  private readonly workers = new Map<string, Worker[]>();
  private timer: NodeJS.Timeout | undefined;
  private closing: Promise<void> | undefined;

  /** `key` stands for everything that a warm worker may have loaded, apart from the audited files. */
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

  keep(step: string, workers: Worker[]): void {
    this.workers.set(step, workers);
  }

  /** The audit is over. If no other comes soon, everything is let go. */
  rest(): void {
    this.timer = setTimeout(() => void this.release(), IDLE_MS).unref();
  }

  async release(): Promise<void> {
    const [jail, workers] = [this.kept?.jail, [...this.workers.values()].flat()];
    clearTimeout(this.timer);
    this.workers.clear();
    [this.kept, this.nextNumber] = [undefined, FIRST_NUMBER];
    if (jail) this.closing = Promise.all(workers.map((worker) => worker.stop())).then(() => jail.close());
    await this.closing;
  }
}
