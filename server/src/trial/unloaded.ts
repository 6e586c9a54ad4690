/** "No test loads this file" is said only once the other explanations are ruled out. */
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isInside } from '../jail/paths.ts';
import type { Plan } from '../languages/language.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Reason } from '../verdict/verdict.ts';
import { UNCONFIRMED } from './budget.ts';
import type { ColdPath } from './cold-path.ts';
import type { TrialContext } from './context.ts';
import { FailingTests, noTests } from './failing-tests.ts';
import type { StepResult } from './step-result.ts';
import type { Tally } from './tally.ts';

const MOST_COPIES_TRIED = 4;

export async function explainUnloaded(plan: Plan, steps: StepResult[], tally: Tally, files: PlantedFile[]): Promise<Reason[]> {
  const unloaded = new Set(files.filter((file) => file.mutants.length > 0));
  if (unloaded.size === 0) return [];
  const nothingLoaded = steps.every(({ loaded }) => loaded.size === 0);
  for (const { step, context, cold, fast } of steps) {
    if (context.budget.isSpent && !nothingLoaded) {
      const open = [...unloaded]
        .flatMap(({ mutants }) => mutants)
        .filter((each) => tally.results.get(each)?.outcome === 'uncovered');
      for (const mutant of open) tally.record(mutant, { ...UNCONFIRMED, provisional: 'uncovered' });
      break;
    }
    const setAside = fast?.groups.flatMap(({ group }) => group.setAside) ?? [];
    const unloadable = setAside.filter(({ id }) => id.name === '');
    if (nothingLoaded && unloadable.length > 0) throw new FailingTests(unloadable);
    if (setAside.length > 0) continue;

    await checkForCopies(context, plan, cold, [...unloaded], nothingLoaded);
    for (const file of fast && (await cold.noticesBroken([...unloaded])) ? unloaded : []) {
      if (!(await cold.notices(file))) continue;
      unloaded.delete(file);
      const mutants = [...file.mutants, ...file.failingFakes];
      await Promise.all(mutants.map(async (mutant) => tally.record(mutant, await cold.try(file, mutant))));
      await cold.checkKills();
    }
    if (!fast && nothingLoaded && !(await cold.showsTests())) throw noTests(step);
  }
  return [...unloaded].map(({ source }) => ({ code: 'not-loaded', message: `No test loads ${source.path}.` }));
}

/** A copy inside the project is broken, to see whether the tests mind. One outside it cannot be, so it is blamed only if nothing else loads. */
async function checkForCopies(
  { jail, language, board }: TrialContext,
  plan: Plan,
  cold: ColdPath,
  files: PlantedFile[],
  nothingLoaded: boolean,
): Promise<void> {
  const audited = new Set(board.files.map(({ source }) => join(jail.root, source.path)));
  const copies = files.flatMap(({ source }) =>
    (plan.copiesOf?.(source.path) ?? [])
      .filter((copy) => !audited.has(copy))
      .slice(0, MOST_COPIES_TRIED)
      .map((copy) => ({ copy, source })),
  );
  const inside = copies
    .filter(({ copy }) => isInside(copy, jail.root))
    .map(({ copy, source }) => ({ copy: relative(jail.root, copy), source }));
  const areLoaded = (some: typeof inside): Promise<boolean> =>
    cold.fails(
      new Map(
        some.map(({ copy }) => [copy, Buffer.from(language.cold.broken(readFileSync(join(jail.root, copy), 'utf8'), 0, copy))]),
      ),
    );

  let loaded = nothingLoaded ? copies.find(({ copy }) => !isInside(copy, jail.root)) : undefined;
  for (const each of inside.length > 0 && (await areLoaded(inside)) ? inside : [])
    loaded ??= (await areLoaded([each])) ? each : undefined;
  if (!loaded) return;
  const message = `The tests load ${loaded.copy}, a copy of ${loaded.source.path}, so they never meet its mutants. Point them at the source, as with an editable install, or add the build step: corral audit -- "BUILD && TEST"`;
  throw new Refusal('other-copy', message);
}
