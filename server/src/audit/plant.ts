/** The second stage: plants the mutants that were asked for: all, some functions', a change's, or one shard's. */
import { grantsServer } from '../jail/bridges.ts';
import { usesSandbox } from '../jail/methods.ts';
import { widensAccess } from '../languages/access.ts';
import { keeping, plant, type PlantedFile, type Planting, within } from '../mutation/plant.ts';
import { shardOf } from '../mutation/shards.ts';
import type { UserSettings } from '../project/user.ts';
import { notesOnWithheld, variablesNamedBy } from '../project/variables.ts';
import { count } from '../report/wording.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { grantsIn } from './jail.ts';
import type { Execution, Scope } from './request.ts';
import { plantChanges } from './since.ts';
import type { Survey } from './survey.ts';

const SHARED_SERVER = {
  code: 'shared-server',
  message:
    'The tests met a server outside the jail, whose state all runs share, so there was one worker. A private service is faster and surer.',
};

export interface Planted extends Planting, Survey, Pick<Verdict, 'since' | 'shard' | 'notes'> {}

/** What a changed test reaches is found by running it. */
export async function plantAll(
  { project: surveyed, changes, objections }: Survey,
  { functions, shard, allFaults }: Pick<Scope, 'functions' | 'shard' | 'allFaults'>,
  execution: Execution,
): Promise<Planted> {
  const project = { ...surveyed, subjects: surveyed.subjects.map((each) => ({ ...each, plantsNoise: allFaults })) };
  const planting = await (changes ? plantChanges(project, changes, execution) : plant(project.subjects));
  const asked = planting.files.map((file) =>
    functions && !changes ? within(file, functions.get(file.source.path) ?? []) : file,
  );
  const { files, notes } = withheld(asked, wayOutOf(execution.settings));
  if (grantsServer(grantsIn(execution.settings))) notes.push(SHARED_SERVER);
  const provided = [...(execution.settings.passEnv ?? []), ...Object.keys(project.config.env ?? {})];
  notes.push(...notesOnWithheld(variablesNamedBy(project), provided));
  const passedOver = project.skipped.filter(({ path }) => changes?.files.some((change) => change.path === path) ?? true);
  const whole = {
    project,
    files,
    notes,
    objections,
    changes,
    skipped: [...passedOver, ...planting.skipped],
    since: changes?.base,
  };
  const mutants = files.flatMap((file) => file.mutants.map(({ id }) => id));
  return shard ? { ...whole, files: shardOf(files, shard), shard: { ...shard, mutants } } : whole;
}

/** What would let the tests reach a server outside the jail. A mount may hold a socket. */
export function wayOutOf({ jail, allowNetwork, allowPorts = [], mounts = [] }: UserSettings): string | undefined {
  if (allowPorts.length > 0) return 'a port granted';
  if (jail === 'none') return 'no jail';
  if (allowNetwork) return 'the network granted';
  if (mounts.length > 0) return 'a path granted';
  return usesSandbox(jail ?? 'auto') ? "a jail that shares this machine's loopback" : undefined;
}

function withheld(files: PlantedFile[], wayOut: string | undefined): Pick<Planted, 'files' | 'notes'> {
  const { length } = files.flatMap(({ mutants }) => mutants.filter(widensAccess));
  if (!wayOut || length === 0) return { files, notes: [] };
  const message = `With ${wayOut}, the tests could reach a real database, so Corral left out ${count(length, 'fault')} in SQL and authorization.`;
  return {
    files: files.map((file) => keeping(file, (mutant) => !widensAccess(mutant))),
    notes: [{ code: 'sql-withheld', message }],
  };
}
