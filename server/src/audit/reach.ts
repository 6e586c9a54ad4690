/** Finds the functions that some test files reach, by running them. */
import { dirname, relative } from 'node:path';
import { realPathOf } from '../jail/paths.ts';
import type { Step } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { functionAt, narrowed, plant, type PlantedFile } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { openProject, type Project } from '../project/project.ts';
import { userSettings } from '../project/user.ts';
import { unitHolding } from '../proof/checker.ts';
import type { Bench } from '../trial/bench.ts';
import { fileOfTest, type Reply } from '../trial/protocol.ts';
import { countsOf } from '../trial/unit.ts';
import { WarmPath } from '../trial/warm-path.ts';
import { unique } from '../support/collections.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import type { AuditRequest } from './audit.ts';
import { groupFiles, jobsFor, openJail } from './setting.ts';

export type ReachRequest = Pick<AuditRequest, 'settings' | 'hints' | 'signal' | 'buffers' | 'command'>;

export interface Reached {
  /** The names of the functions, by the path of their file. Null stands for a file's top level. */
  functions: Map<string, (string | null)[]>;
  /** The files that ran no test, or not all of theirs. */
  unknown: string[];
  /** Why, where the tests could not be run at all. */
  refusal?: Refusal | undefined;
}

async function runEach(bench: Bench, step: Step, testFiles: string[]): Promise<Map<string, Reply>> {
  const replies = new Map<string, Reply>();
  if (!step.runner) return replies;
  const warm = new WarmPath(bench, step, step.runner);
  try {
    const units = (await warm.start()).flat();
    const running = testFiles.map(async (file) => {
      const unit = unitHolding(units, file);
      const options = { fresh: true, bail: false, trace: true, files: [file] };
      if (unit) replies.set(file, await warm.pool.run(unit.name, 'first', (worker) => unit.run(worker, options)));
    });
    await Promise.all(running);
    return replies;
  } finally {
    await warm.pool.close();
  }
}

function namesReached(file: PlantedFile, board: Switchboard, replies: Reply[]): (string | null)[] {
  const hits = replies.flatMap(({ tests, outside }) => [...tests.map((test) => test.hits), outside]);
  const reached = new Set([
    ...hits.flatMap((each) => [...countsOf(each).keys()]),
    ...replies.flatMap(({ elsewhere }) => elsewhere),
  ]);
  const { sites, loadProbe } = board.switchesOf(file);
  const ran = sites.filter(({ probe = -1 }) => reached.has(probe));
  const names = ran.map(({ site: { start } }) => functionAt(file.outline.functions, { start, end: start + 1 })?.name ?? null);
  return unique([...names, ...(reached.has(loadProbe) ? [null] : [])]);
}

export async function reachOfTests(project: Project, testFiles: string[], request: ReachRequest): Promise<Reached> {
  const [functions, unknown] = [new Map<string, (string | null)[]>(), new Set(testFiles)];
  const languages = new Set(testFiles.map(languageOf));
  const { files } = await plant(project.subjects.filter(({ language }) => languages.has(language)));
  if (files.length === 0) return { functions, unknown: testFiles };
  const settings = userSettings(request.settings);
  const jail = await openJail(project, settings, request.signal).catch(refusalIn);
  if (jail instanceof Refusal) return { functions, unknown: testFiles, refusal: jail };
  let refusal: Refusal | undefined;
  try {
    for (const group of groupFiles(
      project,
      files.map((file) => narrowed(file, () => false)),
      request,
    )) {
      const { language } = group;
      const own = testFiles.filter((path) => languageOf(path) === language);
      const [board, replies] = [new Switchboard(group.files), [] as Reply[]];
      try {
        for (const { steps, toolchain } of (await group.plans()).slice(0, 1)) {
          const bench = {
            jail,
            jobs: Math.min(own.length, jobsFor(jail, settings)),
            language,
            board,
            toolchain,
            say: () => undefined,
          };
          for (const step of steps)
            for (const [file, reply] of await runEach(bench, step, own)) {
              replies.push(reply);
              if (reply.tests.some(({ id }) => fileOfTest(id) === file) && !reply.tests.some(({ status }) => status === 'failed'))
                unknown.delete(file);
            }
        }
      } catch (error) {
        refusal = refusalIn(error);
      }
      for (const file of group.files) {
        const names = namesReached(file, board, replies);
        if (names.length > 0) functions.set(file.source.path, names);
      }
    }
  } finally {
    await jail.close();
  }
  return { functions, unknown: [...unknown], refusal };
}

/** The names of the functions, by the path of their file from the root. */
export async function functionsReachedBy(testPath: string, request: ReachRequest): Promise<Map<string, string[]>> {
  const project = openProject(dirname(testPath), [], request.buffers);
  const testFile = relative(project.root, realPathOf(testPath) ?? testPath);
  const { functions, refusal } = await reachOfTests(project, [testFile], request);
  const named = [...functions]
    .map(([path, names]) => [path, names.filter((name) => name !== null)] as const)
    .filter(([, names]) => names.length > 0);
  if (named.length > 0) return new Map(named);
  throw (
    refusal ??
    new Refusal('reaches-nothing', `${testFile} was not seen to reach any function of this project. Audit a source file instead.`)
  );
}
