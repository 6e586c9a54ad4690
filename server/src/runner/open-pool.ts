/** Builds what a step's runner needs, and starts a pool of workers on it. */
import { posix } from 'node:path';
import type { Runner, Step } from '../languages/language.ts';
import { buildRunner, switchedFilesIn, type SwitchedProject } from './build.ts';
import { mostWorkers } from './limits.ts';
import { Pool } from './pool.ts';
import type { LaunchIn } from './process.ts';
import type { Group } from './protocol.ts';
import { Worker } from './worker.ts';

export type FastStep = Step & { runner: Runner };

export function hasRunner(step: Step): step is FastStep {
  return step.runner !== undefined;
}

/** `kept` are workers from an earlier audit of the same step. */
export async function openPool(project: SwitchedProject, step: FastStep, jobs: number, kept: Worker[] = []): Promise<Pool> {
  const { runner, folder } = step;
  const built = await buildRunner(project, step);
  const toolchain = { ...project.toolchain, readOnly: [...project.toolchain.readOnly, ...(built ? [built] : [])] };
  const env = { ...step.env, ...runner.env, ...(built && { CORRAL_BUILD: built }) };
  const writtenAt = Date.now();
  const launchIn: LaunchIn = (cell) => ({
    writtenAt,
    command: runner.command,
    sharesCache: runner.sharesCache,
    env,
    folder,
    toolchain,
    files: switchedFilesIn(cell, project),
  });
  await Promise.all(kept.map((worker) => worker.renew(launchIn)));
  const create = (): Worker => new Worker(project.jail, launchIn, runner.caches);
  const workers = [kept[0] ?? create(), ...Array.from({ length: jobs - 1 }, (_, index) => kept[index + 1] ?? create())] as const;
  try {
    const [ready] = await Promise.all([workers[0].ready(), ...workers.slice(1).map((worker) => worker.ready())]);
    return new Pool([...workers], ready, { most: mostWorkers(project.jail, jobs), create });
  } catch (error) {
    await Promise.all(workers.map((worker) => worker.release()));
    throw error;
  }
}

export async function withPool<Value>(
  project: SwitchedProject,
  step: FastStep,
  jobs: number,
  work: (pool: Pool) => Promise<Value>,
): Promise<Value> {
  const pool = await openPool(project, step, jobs);
  try {
    return await work(pool);
  } finally {
    await pool.close();
  }
}

export function groupHolding({ ready: { groups } }: Pool, file: string): Group | undefined {
  const at = (path: string | undefined): Group | undefined => groups.find((group) => group.path === path && !group.isVariant);
  return at(file) ?? groups.find(({ path }) => path === file) ?? at(posix.dirname(file)) ?? at(undefined);
}
