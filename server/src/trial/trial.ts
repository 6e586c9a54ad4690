/** Tries a group of files against their tests, taking the next plan where one does not reach them. */
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Jail } from '../jail/jail.ts';
import { isInside } from '../jail/paths.ts';
import type { Language, Plan } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Reason, Result } from '../verdict/verdict.ts';
import { FailingTests } from './baseline.ts';
import type { Bench } from './bench.ts';
import { type ColdPath, noTests } from './cold-path.ts';
import type { Paddock } from './paddock.ts';
import type { Recall } from './recall.ts';
import { type StepFindings, tryStep } from './step-trial.ts';
import { Tally } from './tally.ts';

const MOST_COPIES_TRIED = 4;

export interface TrialRequest {
  jail: Jail;
  jobs: number;
  language: Language;
  files: PlantedFile[];
  plans: Plan[];
  dismissed: Map<Mutant, string>;
  coldOnly: boolean;
  paddock?: Paddock | undefined;
  recall?: Recall | undefined;
  say(text: string): void;
  announce(mutant: Mutant, result: Result): void;
}

export interface Trial {
  bench: Bench;
  plan: Plan;
  tally: Tally;
  steps: StepFindings[];
  notes: Reason[];
}

/** The trial's workers stay warm until `closeTrial`. */
export async function runTrial(request: TrialRequest): Promise<Trial> {
  const board = new Switchboard(request.files, request.paddock?.nextNumber);
  if (request.paddock) request.paddock.nextNumber = board.next;
  for (const plan of request.plans) {
    const isLast = plan === request.plans.at(-1);
    const trial: Trial = {
      bench: { ...request, board, toolchain: plan.toolchain },
      plan,
      tally: new Tally(request.files, request.announce),
      steps: [],
      notes: [],
    };
    for (const [mutant, reason] of request.dismissed) trial.tally.record(mutant, { outcome: 'ignored', reason });
    try {
      for (const step of plan.steps) {
        trial.tally.beginStep();
        trial.steps.push(await tryStep(trial.bench, step, trial.tally, request.coldOnly));
      }
      const unloaded = request.files.filter((file) => !trial.steps.some(({ loaded }) => loaded.has(file)));
      if (isLast || unloaded.length === 0) {
        trial.notes = [...trial.steps.flatMap((step) => step.notes), ...(await explainUnloaded(trial, unloaded))];
        return trial;
      }
    } catch (error) {
      if (isLast || !(error instanceof Refusal)) {
        await closeTrial(trial);
        throw error;
      }
    }
    await closeTrial(trial);
  }
  throw new Error('A language gave no plan.');
}

export async function closeTrial({ steps }: Trial): Promise<void> {
  for (const { warm } of steps) await warm?.close();
}

/** "No test loads this file" is said only once the other explanations are ruled out. */
async function explainUnloaded({ bench, plan, steps, tally }: Trial, files: PlantedFile[]): Promise<Reason[]> {
  const unloaded = new Set(files.filter((file) => file.mutants.length > 0));
  if (unloaded.size === 0) return [];
  const nothingLoaded = steps.every(({ loaded }) => loaded.size === 0);
  for (const { step, cold, warm } of steps) {
    const setAside = warm?.units.flatMap((unit) => [...unit.setAside].map(([id, message]) => ({ id, message }))) ?? [];
    const unloadable = setAside.filter(({ id }) => id.endsWith('::(loading)'));
    if (nothingLoaded && unloadable.length > 0) throw new FailingTests(unloadable);
    if (setAside.length > 0) continue;

    await checkForCopies(bench, plan, cold, [...unloaded], nothingLoaded);
    if (warm && (await cold.noticesBroken([...unloaded]))) {
      for (const file of unloaded) {
        if (!(await cold.notices(file))) continue;
        unloaded.delete(file);
        await Promise.all(
          [...file.mutants, ...file.failingFakes].map(async (mutant) => tally.record(mutant, await cold.try(file, mutant))),
        );
      }
    }
    if (!warm && nothingLoaded && !(await cold.showsTests())) throw noTests(step);
  }
  return [...unloaded].map(({ source }) => ({ code: 'not-loaded', message: `No test loads ${source.path}.` }));
}

/** A copy inside the project is broken, to see whether the tests mind. One outside it cannot be, so it is blamed only if nothing else loads. */
async function checkForCopies(
  { jail, language, board }: Bench,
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
      new Map(some.map(({ copy }) => [copy, Buffer.from(language.cold.broken(readFileSync(join(jail.root, copy), 'utf8'), 0))])),
    );

  let loaded = nothingLoaded ? copies.find(({ copy }) => !isInside(copy, jail.root)) : undefined;
  for (const each of inside.length > 0 && (await areLoaded(inside)) ? inside : [])
    loaded ??= (await areLoaded([each])) ? each : undefined;
  if (!loaded) return;
  const message = `The tests load ${loaded.copy}, a copy of ${loaded.source.path}, so they never meet its mutants. Point them at the source, as with an editable install, or add the build step: corral audit -- "BUILD && TEST"`;
  throw new Refusal('other-copy', message);
}
