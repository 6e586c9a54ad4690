/** Adds up the delays of the timers that fire. They are what a test asked to wait, so the sum is the same on any machine. */
import { createHook } from 'node:async_hooks';

export class Waits {
  total = 0;
  private readonly delays = new Map<number, number>();
  private readonly hook = createHook({
    init: (id, type, _trigger, timer: { _idleTimeout?: number }) => {
      if (type === 'Timeout') this.delays.set(id, timer._idleTimeout ?? 0);
    },
    before: (id) => {
      this.total += this.delays.get(id) ?? 0;
    },
  }).enable();

  /** Timers from before a test, such as a framework's or a pool's, are not its waits. */
  restart(): void {
    this.total = 0;
    this.delays.clear();
  }

  stop(): void {
    this.hook.disable();
  }
}
