/** Finds out whether the audited code leaves files that its next run would meet. One under a random name is never met again. */
import { type Request, SABOTAGE } from './protocol.ts';
import type { Unit } from './unit.ts';
import type { Worker } from './worker.ts';

export interface Litter {
  atLoad: boolean;
  inTests: boolean;
}

export async function findLitter(unit: Unit, worker: Worker): Promise<Litter> {
  const { caches, state } = unit.runner;
  const countAdded = async (options: Partial<Request>): Promise<number> => {
    const before = worker.cell.leftovers(caches);
    await unit.run(worker, options);
    return [...worker.cell.leftovers(caches).keys()].filter((path) => !before.has(path)).length;
  };
  const addsLessAgain = async (options: Partial<Request>): Promise<boolean> =>
    (await countAdded(options)) > (await countAdded(options));
  const load = { fresh: true, tests: [] };

  await worker.stop();
  await worker.ready();
  const atLoad = await addsLessAgain(load);
  // What appears even when the audited code only throws is the tests' own doing.
  await unit.run(worker, { mutant: SABOTAGE, bail: false });
  if (state === 'shared') await unit.run(worker, load);
  await worker.ready();
  const inTests = await addsLessAgain({ bail: false });
  await worker.stop();
  return { atLoad, inTests };
}
