/** Chooses what a change puts in question: its own lines, and all that a test which it touches reaches or used to reach. */
import { posix } from 'node:path';
import { isInside } from '../jail/paths.ts';
import { functionAt, only, plant, type PlantedFile, type Planting } from '../mutation/plant.ts';
import type { Changes, FileChange } from '../project/changes.ts';
import type { Project, Subject } from '../project/project.ts';
import { isTestConfiguration, isTestMatter } from '../project/test-files.ts';
import type { Span } from '../syntax/source.ts';
import { type Reached, reachOfTests } from './reach.ts';
import type { Execution } from './request.ts';

/** A change of version numbers alone does not choose other tests. */
async function touchesTests(change: FileChange, changes: Changes): Promise<boolean> {
  const paths = [change.path, change.was].filter((path) => path !== undefined);
  if (paths.some(isTestMatter)) return true;
  return (
    paths.some(isTestConfiguration) &&
    (await changes.lines(change)).texts.some((line) => /\w/.test(line) && !/\d+\.\d+/.test(line))
  );
}

/** The project as it was. Files that have been added since are still there. */
export async function atBase(project: Project, changes: Changes): Promise<Project> {
  const unsaved = new Map<string, Buffer>();
  const subjects = new Map(project.subjects.map((subject): [string, Subject | undefined] => [subject.source.path, subject]));
  for (const { path = '', was } of changes.files) {
    const [source, subject] = [await changes.before(was), subjects.get(path)];
    if (source) unsaved.set(source.path, source.bytes);
    if (subject) subjects.set(path, source && { ...subject, source });
  }
  return { ...project, unsaved, subjects: [...subjects.values()].filter((each) => each !== undefined) };
}

/** The changes to tests, their helpers and their settings. */
export async function changesToTests(project: Project, changes: Changes): Promise<FileChange[]> {
  const sources = new Set(project.subjects.map(({ source }) => source.path));
  const touched: FileChange[] = [];
  for (const change of changes.files)
    if (!sources.has(change.path ?? '') && (await touchesTests(change, changes))) touched.push(change);
  return touched;
}

async function reachOfChangedTests(project: Project, changes: Changes, execution: Execution): Promise<Reached> {
  const touched = await changesToTests(project, changes);
  const [now, before] = [touched.flatMap(({ path }) => path ?? []), touched.flatMap(({ was }) => was ?? [])];
  const reached = await reachOfTests(project, now, execution);
  if (before.length === 0) return reached;
  const earlier = await reachOfTests(await atBase(project, changes), before, execution);
  for (const [was, names] of earlier.functions) {
    const path = changes.files.find((change) => change.was === was)?.path ?? was;
    reached.functions.set(path, [...(reached.functions.get(path) ?? []), ...names]);
  }
  return { functions: reached.functions, unknown: [...reached.unknown, ...earlier.unknown] };
}

export async function plantChanges(project: Project, changes: Changes, execution: Execution): Promise<Planting> {
  const { functions, unknown } = await reachOfChangedTests(project, changes, execution);
  const changeOf = new Map(changes.files.map((change) => [change.path, change]));
  // A helper, a fixture or a test whose reach cannot be measured may bear on anything that its suite tests.
  const isInDoubt = ({ source, language }: Subject): boolean =>
    unknown.some((path) => isInside(posix.dirname(path), language.homeOf(source.path, project.root)));
  const planting = await plant(
    project.subjects.filter((each) => changeOf.has(each.source.path) || functions.has(each.source.path) || isInDoubt(each)),
  );

  const files: PlantedFile[] = [];
  for (const file of planting.files) {
    const { source, outline } = file;
    const change = changeOf.get(source.path);
    const changed = change && (await changes.lines(change));
    const lines = [...(changed?.added ?? [])];
    const hasDeletion = changed !== undefined && changed.removed.size > 0;
    const isChosen = (span: Span): boolean => {
      const { start, end } = source.locate(span);
      const owner = functionAt(outline.functions, { start: span.start, end: Math.max(span.end, span.start + 1) })?.name ?? null;
      return (
        lines.some((line) => start.line <= line && line <= end.line) || (functions.get(source.path)?.includes(owner) ?? false)
      );
    };
    const chosen = isInDoubt(file) || file.mutants.every(({ fault }) => isChosen(fault)) ? file : only(file, isChosen);
    if (chosen.mutants.length > 0 || hasDeletion) files.push({ ...chosen, hasDeletion });
  }
  return { files, skipped: planting.skipped };
}
