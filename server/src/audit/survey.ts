/** Opens the project and plants the mutants that were asked for: all, some functions', a change's, or one shard's. */
import { plant, type PlantedFile, within } from '../mutation/plant.ts';
import { shardOf } from '../mutation/shards.ts';
import { Changes } from '../project/changes.ts';
import { pinObjections } from '../project/pins.ts';
import { openProject, type Project } from '../project/project.ts';
import type { Reason, Skipped, Verdict } from '../verdict/verdict.ts';
import type { AuditRequest } from './audit.ts';
import { configAtBase, loosenings } from './rules.ts';
import { plantChanges } from './since.ts';

export interface Survey extends Pick<Verdict, 'since' | 'shard'> {
  project: Project;
  files: PlantedFile[];
  skipped: Skipped[];
  /** Reasons for review that do not come from the outcomes. */
  objections: Reason[];
}

async function ofProject(project: Project, { functions }: AuditRequest): Promise<Survey> {
  const { files, skipped } = await plant(project.subjects);
  return {
    project,
    files: files.map((file) => (functions ? within(file, functions.get(file.source.path) ?? []) : file)),
    skipped: [...project.skipped, ...skipped],
    objections: pinObjections(project.root, project.config),
  };
}

async function ofChange(current: Project, ref: string, request: AuditRequest): Promise<Survey> {
  const changes = await Changes.since(ref, current);
  const project = openProject(request.cwd, request.paths, request.buffers, await configAtBase(current, changes));
  const { files, skipped } = await plantChanges(project, changes, request);
  const changed = new Set(changes.files.map(({ path }) => path));
  return {
    project,
    files,
    skipped: [...project.skipped.filter(({ path }) => changed.has(path)), ...skipped],
    objections: [...(await loosenings(project, current.config, changes)), ...pinObjections(project.root, project.config)],
    since: changes.base,
  };
}

export async function survey(request: AuditRequest): Promise<Survey> {
  const { cwd, paths, buffers, since, shard } = request;
  const project = openProject(cwd, paths, buffers);
  const found = await (since === undefined ? ofProject(project, request) : ofChange(project, since, request));
  const mutants = found.files.flatMap((file) => file.mutants.map(({ id }) => id));
  return shard ? { ...found, files: shardOf(found.files, shard), shard: { ...shard, mutants } } : found;
}
