/** The second phase: plants the mutants that were asked for: all, some functions', a change's, or one shard's. */
import { grantsServer } from '../jail/bridges.ts';
import { widensAccess } from '../languages/access.ts';
import { keeping, type PlantedFile, type Planting } from '../mutation/plant.ts';
import { shardOf } from '../mutation/shards.ts';
import { notesOnWithheld, variablesNamedBy } from '../project/variables.ts';
import { count } from '../report/wording.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { type Base, type Running, askBase, withOldFaults } from './base.ts';
import { plantChosen } from './choose.ts';
import { wayOutOf, grantsIn } from './jail.ts';
import type { OpenedScope } from './open.ts';
import type { Scope } from './request.ts';

const SHARED_SERVER = {
  code: 'shared-server',
  message:
    'The tests met a server outside the jail, whose state all runs share, so there was one worker. A private service is faster and surer.',
};

export interface Planted extends Planting, OpenedScope, Pick<Verdict, 'since' | 'shard' | 'notes'> {
  /** For a change. */
  base?: Base | undefined;
}

/** For a change to existing tests, this runs those of the merge base to see what they caught. */
export async function plantAll(opened: OpenedScope, scope: Scope, running: Running): Promise<Planted> {
  const { project, changes } = opened;
  const { shard } = scope;
  const { execution } = running;
  const chosen = await plantChosen(opened, scope);
  const base = changes && (await askBase(project, changes, chosen.files, running));
  const { files, notes } = withheld(base ? withOldFaults(chosen.files, base) : chosen.files, wayOutOf(execution.settings));
  if (grantsServer(grantsIn(execution.settings))) notes.push(SHARED_SERVER);
  const provided = [...(execution.settings.passEnv ?? []), ...Object.keys(project.config.env ?? {})];
  notes.push(...notesOnWithheld(variablesNamedBy(project), provided));
  const whole = { ...opened, files, notes, base, skipped: chosen.skipped, since: changes?.base };
  const mutants = files.flatMap((file) => file.mutants.map(({ id }) => id));
  return shard ? { ...whole, files: shardOf(files, shard), shard: { ...shard, mutants } } : whole;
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
