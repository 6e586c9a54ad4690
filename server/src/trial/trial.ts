/** Tries a group of files against their tests, taking the next plan where one does not reach them. */
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import type { Jail } from '../jail/jail.ts';
import { isInside } from '../jail/paths.ts';
import type { Language, Plan } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Reason, Result } from '../verdict/verdict.ts';
import { FailingTests } from './baseline.ts';
import type { Bench } from './bench.ts';
import { noTests } from './cold-path.ts';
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
  const board = new Switchboard(request.files);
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
  for (const { warm } of steps) await warm?.pool.close();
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

    for (const file of unloaded) {
      for (const copy of plan.copiesOf?.(file.source.path).slice(0, MOST_COPIES_TRIED) ?? []) {
        // A copy inside the project is broken to see whether the tests mind. One outside it cannot be.
        const path = isInside(copy, bench.jail.root) ? relative(bench.jail.root, copy) : copy;
        const broken = Buffer.from(bench.language.cold.broken(readFileSync(copy, 'utf8'), 0));
        if (!(path === copy ? nothingLoaded : await cold.fails(new Map([[path, broken]])))) continue;
        const message = `The tests load ${path}, a copy of ${file.source.path}, so they never meet its mutants. Point them at the source, as with an editable install, or add the build step: corral audit -- "BUILD && TEST"`;
        throw new Refusal('other-copy', message);
      }
    }
    if (warm && (await cold.noticesBroken([...unloaded]))) {
      for (const file of unloaded) {
        if (!(await cold.notices(file))) continue;
        unloaded.delete(file);
        await Promise.all(file.mutants.map(async (mutant) => tally.record(mutant, await cold.try(file, mutant))));
      }
    }
    if (!warm && nothingLoaded && !(await cold.showsTests())) throw noTests(step);
  }
  return [...unloaded].map(({ source }) => ({ code: 'not-loaded', message: `No test loads ${source.path}.` }));
}
