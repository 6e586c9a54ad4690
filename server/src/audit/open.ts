/** The first phase: opens the project, under the rules that are to judge it. */
import { existsSync } from 'node:fs';
import { resolve, relative } from 'node:path';
import { isFolder, realPathOf, isInside } from '../jail/paths.ts';
import type { LineRange } from '../mutation/on-lines.ts';
import { Changes } from '../project/changes.ts';
import type { Config } from '../project/config.ts';
import { pinReasons } from '../project/pins.ts';
import { type Project, openProject } from '../project/project.ts';
import { count } from '../report/wording.ts';
import { append } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { UsageError } from '../verdict/refusal.ts';
import type { Reason } from '../verdict/verdict.ts';
import type { Scope } from './request.ts';
import { configAtBase, loosenings } from './rules.ts';

const WITH_LINES = /^(.+):(\d+)(?:-(\d+))?$/;

export interface OpenedScope {
  project: Project;
  /** Where only a change is audited. */
  changes?: Changes;
  /** The lines that were asked for, by the path of their file from the root. A file that is not here is wanted whole. */
  ranges: Map<string, LineRange[]>;
  /** Reasons for review that do not come from the outcomes. */
  objections: Reason[];
}

/** Reads `src/cart.ts:10-40`, unless a file has that very name. */
function targetIn(given: string, cwd: string): { path: string; range?: LineRange } {
  const [, path, first, last = first] = WITH_LINES.exec(given) ?? [];
  if (path === undefined || existsSync(resolve(cwd, given))) return { path: given };
  const range: LineRange = [Number(first), Number(last)];
  if (range[0] < 1 || range[1] < range[0])
    throw new UsageError(`${given} is no range of lines. Give FILE:FIRST-LAST, counted from 1.`);
  if (isFolder(resolve(cwd, path))) throw new UsageError(`${path} is a folder, so it has no lines. Name a file.`);
  return { path, range };
}

function rangesIn(targets: ReturnType<typeof targetIn>[], cwd: string, { root, subjects }: Project): OpenedScope['ranges'] {
  const fromRoot = (path: string): string => relative(root, realPathOf(resolve(cwd, path)) ?? path) || '.';
  const wantedWhole = targets.filter(({ range }) => !range).map(({ path }) => fromRoot(path));
  const ranges: OpenedScope['ranges'] = new Map();
  for (const { path: given, range } of targets) {
    const path = fromRoot(given);
    const subject = subjects.find(({ source }) => source.path === path);
    if (!range || !subject || wantedWhole.some((folder) => isInside(path, folder))) continue;
    const { length } = linesOf(subject.source.text.trimEnd());
    if (range[0] > length) throw new UsageError(`${given} has only ${count(length, 'line')}.`);
    append(ranges, path, [range[0], Math.min(range[1], length)]);
  }
  return ranges;
}

export async function openScope({ cwd, paths: given, buffers, since, allFaults }: Scope): Promise<OpenedScope> {
  const targets = given.map((each) => targetIn(each, cwd));
  const paths = targets.map(({ path }) => path);
  const open = (rules?: Config): Project => {
    const project = openProject(cwd, paths, buffers, rules);
    return { ...project, subjects: project.subjects.map((each) => ({ ...each, plantsNoise: allFaults })) };
  };
  const current = open();
  const ranges = rangesIn(targets, cwd, current);
  if (since === undefined) return { project: current, ranges, objections: pinReasons(current.root, current.config) };
  const changes = await Changes.since(since, current);
  const project = open(await configAtBase(current, changes));
  const objections = [...(await loosenings(project, current.config, changes)), ...pinReasons(project.root, project.config)];
  return { project, changes, ranges, objections };
}
