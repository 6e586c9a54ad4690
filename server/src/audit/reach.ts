/** Finds the functions that some test files reach, by running them. */
import { dirname, relative } from 'node:path';
import type { Jail } from '../jail/jail.ts';
import { realPathOf } from '../jail/paths.ts';
import { withServices } from '../jail/templates.ts';
import { languageOf } from '../languages/registry.ts';
import { functionAt, narrowed, plant, type PlantedFile } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { fromDisk } from '../project/files.ts';
import { Mentions } from '../project/mentions.ts';
import { openProject, type Project } from '../project/project.ts';
import { userSettings } from '../project/user.ts';
import { groupHolding, hasRunner, withPool } from '../runner/open-pool.ts';
import { failuresIn } from '../runner/protocol.ts';
import { type Report, unhurried } from '../runner/worker.ts';
import { unique } from '../support/collections.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import type { TestId } from '../verdict/test-id.ts';
import { type FileSet, fileSetsOf } from './file-sets.ts';
import { jobsFor, openJail } from './jail.ts';
import type { Execution, Scope } from './request.ts';

export interface Reached {
  /** The names of the functions, by the path of their file. Null stands for a file's top level. */
  functions: Map<string, (string | null)[]>;
  /** The files whose tests could not be traced, or did not all pass. */
  unknown: string[];
  /** The tests that ran, and were not asked about. */
  untouched: TestId[];
  /** Why, where the tests could not be run at all. */
  refusal?: Refusal | undefined;
}

async function traceEach(
  jail: Jail,
  board: Switchboard,
  set: FileSet<PlantedFile>,
  files: string[],
  jobs: number,
): Promise<[string, Report | undefined][]> {
  const reports: [string, Report | undefined][] = [];
  for (const { steps, toolchain } of (await set.plans()).slice(0, 1))
    for (const step of steps.filter(hasRunner))
      await withPool({ jail, board, toolchain }, step, Math.min(files.length, jobs), async (pool) => {
        const tracing = files.map(async (file) => {
          const group = groupHolding(pool, file)?.name;
          // The command does not take it for a file of tests.
          if (group === undefined) return void reports.push([file, undefined]);
          const order = unhurried(group, { rung: 'reload', files: [file] });
          reports.push([file, await pool.run(group, 'first', (worker) => worker.run(order))]);
        });
        await Promise.all(tracing);
      });
  return reports;
}

/** What runs as a file loads counts only if the tests call into that file, or name it. */
function namesReached(
  file: PlantedFile,
  board: Switchboard,
  inTests: Set<number>,
  atLoad: Set<number>,
  isNamed: boolean,
): (string | null)[] {
  const { sites, loadProbe } = board.switchesOf(file);
  const isCalled = sites.some(({ probe = -1 }) => inTests.has(probe));
  if (!isCalled && !isNamed) return [];
  const isReached = (number: number): boolean => inTests.has(number) || atLoad.has(number);
  const ran = sites.filter(({ probe = -1 }) => isReached(probe));
  const names = ran.map(({ site: { start } }) => functionAt(file.outline.functions, { start, end: start + 1 })?.name ?? null);
  return unique([...names, ...(isReached(loadProbe) ? [null] : [])]);
}

/** `isAsked` chooses among the tests of those files. */
export async function reachOfTests(
  project: Project,
  testFiles: string[],
  execution: Execution,
  isAsked: (id: TestId) => boolean = () => true,
): Promise<Reached> {
  const untouched: TestId[] = [];
  const [functions, unknown] = [new Map<string, (string | null)[]>(), new Set(testFiles)];
  const languages = new Set(testFiles.map(languageOf));
  const { files } = await plant(project.subjects.filter(({ language }) => languages.has(language)));
  if (files.length === 0) return { functions, untouched, unknown: testFiles };
  const { settings, signal } = execution;
  const jail = await openJail(project, settings, signal).catch(refusalIn);
  if (jail instanceof Refusal) return { functions, untouched, unknown: testFiles, refusal: jail };
  const read = fromDisk(project.root, project.unsaved);
  const mentions = new Mentions(
    files.map(({ source }) => source.path),
    (path) => read(path)?.text ?? '',
  );
  const named = new Set(testFiles.flatMap((path) => mentions.namedBy(path)));
  let refusal: Refusal | undefined;
  try {
    const probed = files.map((file) => narrowed(file, () => false));
    for (const set of fileSetsOf(project, probed, execution)) {
      const [board, own] = [new Switchboard(set.files), testFiles.filter((path) => languageOf(path) === set.language)];
      const toolchain = (await set.plans().catch(() => []))[0]?.toolchain;
      const traced = await withServices(jail, toolchain, () => traceEach(jail, board, set, own, jobsFor(jail, settings))).catch(
        refusalIn,
      );
      if (traced instanceof Refusal) refusal = traced;
      const reports = traced instanceof Refusal ? [] : traced;
      for (const [file, report] of reports) if (!report || failuresIn(report).length === 0) unknown.delete(file);
      const all = reports.flatMap(([, report]) => report ?? []);
      const tests = all.flatMap((report) => report.tests);
      untouched.push(...tests.map(({ id }) => id).filter((id) => !isAsked(id)));
      const inTests = new Set([
        ...tests.flatMap(({ id, reached = [] }) => (isAsked(id) ? reached : [])),
        ...all.flatMap(({ outside, elsewhere }) => [...outside, ...elsewhere]),
      ]);
      const atLoad = new Set(all.flatMap((report) => report.atLoad ?? []));
      for (const file of set.files) {
        const names = namesReached(file, board, inTests, atLoad, named.has(file.source.path));
        if (names.length > 0) functions.set(file.source.path, names);
      }
    }
  } finally {
    await jail.close();
  }
  return { functions, untouched, unknown: [...unknown], refusal };
}

/** The names of the functions, by the path of their file from the root. */
export async function functionsReachedBy(
  testPath: string,
  { buffers, ...execution }: Execution & Pick<Scope, 'buffers'>,
): Promise<Map<string, string[]>> {
  const project = openProject(dirname(testPath), [], buffers);
  const testFile = relative(project.root, realPathOf(testPath) ?? testPath);
  const { functions, refusal } = await reachOfTests(project, [testFile], {
    ...execution,
    settings: userSettings(execution.settings),
  });
  const named = [...functions]
    .map(([path, names]) => [path, names.filter((name) => name !== null)] as const)
    .filter(([, names]) => names.length > 0);
  if (named.length > 0) return new Map(named);
  throw (
    refusal ??
    new Refusal('reaches-nothing', `${testFile} was not seen to reach any function of this project. Audit a source file instead.`)
  );
}
