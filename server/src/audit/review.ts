/** What a change has lost since its merge base: faults that the tests used to catch, guards, and files that the tests need. */
import { join } from 'node:path';
import { isFolder } from '../jail/paths.ts';
import { withServices } from '../jail/templates.ts';
import { NO_TOOLCHAIN } from '../jail/toolchain.ts';
import { languageOf } from '../languages/registry.ts';
import type { Mutant } from '../mutation/plant.ts';
import { Changes } from '../project/changes.ts';
import { type Project, type Subject, reasonToLeaveOut } from '../project/project.ts';
import { isTestMatter } from '../project/test-files.ts';
import { missedIn } from '../proof/context.ts';
import { listOf, describeChange, count } from '../report/wording.ts';
import { BASELINE_DEADLINE_MS } from '../runner/limits.ts';
import { mapInTurns } from '../support/turns.ts';
import { ranNothing } from '../trial/command-output.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import type { Reason } from '../verdict/verdict.ts';
import type { Base } from './base.ts';
import { fileSetsOf } from './file-sets.ts';
import { withJail } from './jail.ts';
import type { Execution } from './request.ts';
import type { Tried } from './try.ts';

const MOST_NAMED = 3;

export interface Review {
  /** The ids of the mutants that were caught at the merge base, and are missed now. */
  weakened: string[];
  objections: Reason[];
  notes: Reason[];
  refusals: Reason[];
}

/** A deleted file has no switches to show which tests load it, so the project's own command runs. */
async function failuresAfterDeletedFiles(project: Project, changes: Changes, execution: Execution): Promise<Reason[]> {
  const gone = await mapInTurns(changes.files, async ({ path, was = '' }): Promise<Subject[]> => {
    const language = languageOf(was);
    const isProductCode = path === undefined && language && !isTestMatter(was) && !reasonToLeaveOut(project, was);
    const source = isProductCode ? await changes.before(was) : undefined;
    return source && language ? [{ source, language }] : [];
  });
  const sets = fileSetsOf(project, gone.flat(), execution).filter(({ folder }) => isFolder(join(project.root, folder)));
  return withJail(project, sets, { ...execution, workers: undefined }, async (jail) => {
    if (!jail || jail instanceof Refusal) return jail ? [jail.reason] : [];
    const failures: Reason[] = [];
    for (const set of sets) {
      const plans = await set.plans().catch(refusalIn);
      const [plan] = plans instanceof Refusal ? [] : plans;
      for (const step of plan?.steps ?? []) {
        const toolchain = plan?.toolchain ?? NO_TOOLCHAIN;
        const { code, output } = await withServices(jail, toolchain, () =>
          jail.run({ ...step, toolchain }, BASELINE_DEADLINE_MS),
        );
        const message = `This change deletes ${listOf(set.files.map(({ source }) => source.path))}, and \`${step.command}\` fails.`;
        if (code !== 0 && !ranNothing(output)) failures.push({ code: 'failing-tests', message, output });
      }
    }
    return failures;
  });
}

function weakeningOf(mutants: Mutant[]): Reason {
  const named = mutants.slice(0, MOST_NAMED).map((each) => `${each.file}:${each.location.start.line} (${describeChange(each)})`);
  const more = mutants.length > named.length ? [`${mutants.length - named.length} more`] : [];
  const message = `This change weakened the tests. They caught ${count(mutants.length, 'fault')} at the merge base that they now miss: ${listOf([...named, ...more])}.`;
  return { code: 'tests-weakened', message };
}

export async function reviewChange(
  project: Project,
  changes: Changes,
  base: Base,
  { trials, refusals }: Tried,
  execution: Execution,
): Promise<Review> {
  const wasCaught = new Set(base.caught.flatMap(({ mutants }) => mutants.map(({ id }) => id)));
  const weakened = trials.flatMap(missedIn).filter(({ id }) => wasCaught.has(id));
  return {
    weakened: weakened.map(({ id }) => id),
    objections: [...base.objections, ...(weakened.length > 0 ? [weakeningOf(weakened)] : [])],
    notes: base.notes,
    refusals: refusals.length > 0 ? [] : await failuresAfterDeletedFiles(project, changes, execution),
  };
}
