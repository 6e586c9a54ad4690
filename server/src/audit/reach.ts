/** Finds the functions that one test file reaches, by running it. */
import { dirname, relative } from 'node:path';
import { realPathOf } from '../jail/paths.ts';
import { languageOf } from '../languages/registry.ts';
import { functionAt, narrowed, plant } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { openProject } from '../project/project.ts';
import { userSettings } from '../project/user.ts';
import { unitHolding } from '../proof/checker.ts';
import type { Bench } from '../trial/bench.ts';
import { countsOf } from '../trial/unit.ts';
import { WarmPath } from '../trial/warm-path.ts';
import type { Step } from '../languages/language.ts';
import { unique } from '../verdict/collections.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { AuditRequest } from './audit.ts';
import { groupFiles, openJail } from './setting.ts';

async function reachedIn(bench: Bench, step: Step, testFile: string): Promise<number[]> {
  if (!step.runner) return [];
  const warm = new WarmPath(bench, step, step.runner);
  try {
    const unit = unitHolding((await warm.start()).flat(), testFile);
    const options = { fresh: true, bail: false, trace: true, files: [testFile] };
    const reply = unit && (await warm.pool.run(unit.name, 'first', (worker) => unit.run(worker, options)));
    return [...(reply?.tests.map(({ hits }) => hits) ?? []), reply?.outside].flatMap((hits) => [...countsOf(hits).keys()]);
  } finally {
    await warm.pool.close();
  }
}

/** The names of the functions, by the path of their file from the root. */
export async function functionsReachedBy(
  testPath: string,
  request: Pick<AuditRequest, 'settings' | 'hints' | 'signal' | 'buffers'>,
): Promise<{ root: string; functions: Map<string, string[]> }> {
  const project = openProject(dirname(testPath), [], request.buffers);
  const { root } = project;
  const testFile = relative(root, realPathOf(testPath) ?? testPath);
  const { files } = await plant(project.subjects.filter(({ language }) => language === languageOf(testFile)));
  const functions = new Map<string, string[]>();
  const jail = await openJail(project, userSettings(request.settings), request.signal);
  try {
    for (const group of groupFiles(
      project,
      files.map((file) => narrowed(file, () => false)),
      request,
    )) {
      const [plan] = await group.plans();
      const board = new Switchboard(group.files);
      const reached = new Set<number>();
      for (const step of plan?.steps ?? []) {
        const bench = plan && { jail, jobs: 1, language: group.language, board, toolchain: plan.toolchain, say: () => undefined };
        for (const number of bench ? await reachedIn(bench, step, testFile) : []) reached.add(number);
      }
      for (const file of group.files) {
        const ran = board.switchesOf(file).sites.filter(({ probe = 0 }) => reached.has(probe));
        const names = ran.flatMap(
          ({ site: { start } }) => functionAt(file.outline.functions, { start, end: start + 1 })?.name ?? [],
        );
        if (names.length > 0) functions.set(file.source.path, unique(names));
      }
    }
  } finally {
    await jail.close();
  }
  if (functions.size > 0) return { root, functions };
  throw new Refusal(
    'reaches-nothing',
    `${testFile} was not seen to reach any function of this project. Audit a source file instead.`,
  );
}
