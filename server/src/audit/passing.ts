/** Before a verdict from the cache is signed again, its tests must still pass. They may not: a date in a fixture can expire. */
import * as z from 'zod';
import { Jail } from '../jail/jail.ts';
import { withServices } from '../jail/templates.ts';
import type { Step } from '../languages/language.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import type { Project } from '../project/project.ts';
import { BASELINE_DEADLINE_MS } from '../runner/limits.ts';
import { hasRunner } from '../runner/open-pool.ts';
import type { Trial } from '../trial/trial.ts';
import { reachingTestsSchema, reachingTestsOf, runUnswitched } from '../trial/unswitched.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import type { Emit } from './events.ts';
import type { FileSet } from './file-sets.ts';
import { withJail } from './jail.ts';
import type { Execution } from './request.ts';

/** The tests that reach the audited code, under one test command. With no `groups`, the command itself is run. */
export const testsRunSchema = z.array(
  z.object({ folder: z.string(), command: z.string(), groups: reachingTestsSchema.optional() }),
);
export type TestsRun = z.infer<typeof testsRunSchema>;

export function testsRunIn(trials: Trial[]): TestsRun {
  return trials
    .flatMap(({ steps }) => steps)
    .map(({ step: { folder, command }, fast }) => ({
      folder,
      command,
      groups: fast && reachingTestsOf(fast.groups.map(({ group }) => group)),
    }));
}

export function stillPass(
  testsRun: TestsRun,
  project: Project,
  sets: FileSet<PlantedFile>[],
  execution: Execution,
  emit: Emit,
): Promise<boolean> {
  emit({ type: 'phase', text: 'Nothing has changed. Checking that the tests still pass' });
  return withJail(project, sets, execution, async (jail) => {
    if (!jail || jail instanceof Refusal) return false;
    for (const set of sets) {
      const passes = await setPasses(jail, set, testsRun).catch(refusalIn);
      if (passes !== true) return false;
    }
    return true;
  });
}

async function setPasses(jail: Jail, set: FileSet<PlantedFile>, testsRun: TestsRun): Promise<boolean> {
  const entryFor = (step: Step): TestsRun[number] | undefined =>
    testsRun.find(({ folder, command }) => folder === step.folder && command === step.command);
  const plan = (await set.plans()).find(({ steps }) => steps.every(entryFor));
  if (!plan) return false;
  const { toolchain } = plan;
  return withServices(jail, toolchain, async () => {
    for (const step of plan.steps) {
      const groups = entryFor(step)?.groups;
      if (groups && hasRunner(step)) {
        if ((await runUnswitched({ jail, toolchain, files: set.files }, step, groups)).length > 0) return false;
      } else if ((await jail.run({ ...step, toolchain }, BASELINE_DEADLINE_MS)).code !== 0) return false;
    }
    return true;
  });
}
