/** With `NODE_DEBUG=corral`, prints each run of tests with its purpose and its cost. The benchmark adds these lines up. */
import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { debuglog } from 'node:util';

export const debug = debuglog('corral');
const purposes = new AsyncLocalStorage<string>();

/** The runs that this work makes are logged under this purpose. */
export function spendOn<Value>(purpose: string, work: () => Value): Value {
  return debug.enabled ? purposes.run(purpose, work) : work();
}

/** For a task that waits in a queue, and would otherwise take the purpose of whoever starts it. */
export function keepingPurpose<Args extends unknown[], Value>(task: (...args: Args) => Value): (...args: Args) => Value {
  return debug.enabled ? AsyncResource.bind(task) : task;
}

export function logCost(began: number, what: string): void {
  debug('%s at %d: %d ms %s', purposes.getStore() ?? 'set-up', Math.round(began), Math.round(performance.now() - began), what);
}
