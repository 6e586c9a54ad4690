/** The second stage: plants the mutants that were asked for: all, some functions', a change's, or one shard's. */
import { plant, type Planting, within } from '../mutation/plant.ts';
import { shardOf } from '../mutation/shards.ts';
import type { Verdict } from '../verdict/verdict.ts';
import type { Execution, Scope } from './request.ts';
import { plantChanges } from './since.ts';
import type { Survey } from './survey.ts';

export interface Planted extends Planting, Omit<Survey, 'changes'>, Pick<Verdict, 'since' | 'shard'> {}

/** What a changed test reaches is found by running it. */
export async function plantAll(
  { project, changes, objections }: Survey,
  { functions, shard }: Pick<Scope, 'functions' | 'shard'>,
  execution: Execution,
): Promise<Planted> {
  const planting = await (changes ? plantChanges(project, changes, execution) : plant(project.subjects));
  const files = planting.files.map((file) =>
    functions && !changes ? within(file, functions.get(file.source.path) ?? []) : file,
  );
  const passedOver = project.skipped.filter(({ path }) => changes?.files.some((change) => change.path === path) ?? true);
  const whole = { project, files, objections, skipped: [...passedOver, ...planting.skipped], since: changes?.base };
  const mutants = files.flatMap((file) => file.mutants.map(({ id }) => id));
  return shard ? { ...whole, files: shardOf(files, shard), shard: { ...shard, mutants } } : whole;
}
