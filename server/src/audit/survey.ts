/** The first stage: opens the project, under the rules that are to judge it. */
import { Changes } from '../project/changes.ts';
import { pinReasons } from '../project/pins.ts';
import { openProject, type Project } from '../project/project.ts';
import type { Reason } from '../verdict/verdict.ts';
import type { Scope } from './request.ts';
import { configAtBase, loosenings } from './rules.ts';

export interface Survey {
  project: Project;
  /** Where only a change is audited. */
  changes?: Changes;
  /** Reasons for review that do not come from the outcomes. */
  objections: Reason[];
}

export async function survey({ cwd, paths, buffers, since }: Scope): Promise<Survey> {
  const current = openProject(cwd, paths, buffers);
  if (since === undefined) return { project: current, objections: pinReasons(current.root, current.config) };
  const changes = await Changes.since(since, current);
  const project = openProject(cwd, paths, buffers, await configAtBase(current, changes));
  const objections = [...(await loosenings(project, current.config, changes)), ...pinReasons(project.root, project.config)];
  return { project, changes, objections };
}
