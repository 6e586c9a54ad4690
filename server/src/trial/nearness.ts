/** Guesses from names alone which tests are near the audited files. The near ones run first, and the rest only if something is missed. */
import { posix } from 'node:path';
import { isInside } from '../jail/paths.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { Mentions } from '../project/mentions.ts';
import { holdsTests } from '../project/test-files.ts';
import type { Abilities, Group } from '../runner/protocol.ts';
import { compareScores, compareText, without, sum } from '../support/collections.ts';
import type { TrialContext } from './context.ts';
import type { Part } from './profile.ts';

/** Such a file is loaded by the name of its folder or its package, or by no name at all, as in `require('..')`. */
const ENTRY_POINT = /(^|\/)(index|__init__|main)\.\w+$/;
/** A first look at part of a suite saves little where that part is more than this share of the tests' text. */
const MOST_TEXT_NEAR = 1 / 2;

/** Whether a test file stands beside an audited file, names one, or caught one of its faults at the merge base. */
export function namesAuditedFile({ board, declarations }: TrialContext): (path: string) => boolean {
  const killers = new Set(board.files.flatMap(({ mutants }) => mutants.map(({ earlierKiller }) => earlierKiller?.file)));
  const audited = board.files
    .filter(({ mutants }) => mutants.length === 0 || mutants.some(({ earlierKiller }) => !earlierKiller))
    .map(({ source }) => source.path);
  // Every project has many an `index`, so such a file goes by its folder's name.
  const names = audited.map((path) => (ENTRY_POINT.test(path) && path.includes('/') ? posix.dirname(path) : path));
  const mentions = new Mentions(names, (path) => `${path}\n${declarations.sourceOf(path)?.text ?? ''}`);
  return (path) => killers.has(path) || mentions.namedBy(path).length > 0;
}

/** The audited files that these groups name. A whole suite, or a folder of tests, is taken to name all that is in it. */
export function filesNamedBy(groups: Group[], { board, declarations }: TrialContext): PlantedFile[] {
  const paths = board.files.map(({ source }) => source.path);
  const mentions = new Mentions(paths, (path) => `${path}\n${declarations.sourceOf(path)?.text ?? ''}`);
  const named = new Set(groups.flatMap(({ path }) => (path === undefined ? paths : mentions.namedBy(path))));
  return board.files.filter(
    ({ source }) => named.has(source.path) || groups.some(({ path }) => path === posix.dirname(source.path)),
  );
}

/** The nearest come first. Where names say nothing, all are near. */
export function nearAndFar(
  groups: Group[],
  { state }: Abilities,
  folder: string,
  context: TrialContext,
): { near: Part[]; far: Part[] } {
  const isNear = namesAuditedFile(context);
  const [first] = groups;
  if (first && groups.length === 1 && first.path === undefined) {
    const files = state === 'new' || context.leftOut ? undefined : nearFilesOfSuite(folder, isNear, context);
    return files ? { near: [{ ...first, files }], far: groups } : { near: groups, far: [] };
  }
  const stems = context.board.files.map(({ source }) => posix.parse(source.path).name);
  const isNamesake = (path: string): boolean => stems.some((stem) => posix.basename(path).includes(stem));
  const importsOne = (path: string): boolean =>
    stems.some((stem) => context.declarations.sourceOf(path)?.text.includes(`/${stem}`));
  // A variant, such as a file in a second environment, seldom kills more.
  const scoreOf = ({ path = '', isVariant = false }: Group): number[] => [
    Number(isVariant),
    Number(!isNamesake(path)),
    Number(!importsOne(path)),
  ];
  const sorted = groups.toSorted((a, b) => compareScores(scoreOf(a), scoreOf(b)) || compareText(a.name, b.name));
  const folders = context.board.files.map(({ source }) => posix.dirname(source.path));
  const near = sorted.filter(({ path = '' }) => isNear(path) || folders.includes(path));
  return near.length > 0 ? { near, far: without(sorted, near) } : { near: sorted, far: [] };
}

function testFilesIn(folder: string, { codeFiles, declarations }: TrialContext): string[] {
  return codeFiles.filter((path) => isInside(path, folder) && holdsTests(path) && declarations.sourceOf(path));
}

/** As far as their names tell. A whole suite gives all of its files, with those of a first look first. */
export function testFilesOf(parts: Part[], folder: string, context: TrialContext): string[] {
  return parts.flatMap(({ path, files = [] }) => path ?? [...files, ...testFilesIn(folder, context)]);
}

function nearFilesOfSuite(folder: string, isNear: (path: string) => boolean, context: TrialContext): string[] | undefined {
  const all = testFilesIn(folder, context);
  const near = all.filter(isNear);
  const sizeOf = (paths: string[]): number => sum(paths.map((path) => context.declarations.sourceOf(path)?.bytes.length ?? 0));
  return near.length > 0 && sizeOf(near) <= MOST_TEXT_NEAR * sizeOf(all) ? near.sort() : undefined;
}

/** Those of the far groups that might reach an audited file, through any chain of files that name each other. */
export function thoseThatMayReach(far: Part[], near: Part[], folder: string, context: TrialContext): Part[] {
  const { board, codeFiles, declarations } = context;
  const mentions = new Mentions(codeFiles, (path) => declarations.sourceOf(path)?.text ?? '');
  const leading = mentions.leadingTo(
    board.files.map(({ source }) => source.path),
    codeFiles,
  );
  const isLoadedUnnamed = (path: string): boolean => ENTRY_POINT.test(path) || /conftest|helper|setup|config/i.test(path);
  if ([...leading].some(isLoadedUnnamed)) return far;
  const farFilesOfSuite = without(testFilesIn(folder, context), near[0]?.files ?? []);
  const mayReach = (path: string): boolean => leading.has(path) || !declarations.sourceOf(path);
  return far.filter(({ path }) => (path === undefined ? farFilesOfSuite : [path]).some(mayReach));
}
