/** Tries a set of files against their tests, taking the next plan where one does not reach them. */
import type { Jail } from '../jail/jail.ts';
import type { Language, Plan } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Result, Reason } from '../verdict/verdict.ts';
import { UNTRIED, Budget } from './budget.ts';
import type { TrialContext } from './context.ts';
import { Declarations } from './declarations.ts';
import { explainEarlyExits } from './early-exit.ts';
import { Exposures } from './exposure.ts';
import { notesOnLeftOut } from './notes.ts';
import type { StepResult } from './step-result.ts';
import { tryStep } from './step-trial.ts';
import { Tally } from './tally.ts';
import { TypeCheck } from './type-check.ts';
import { explainUnloaded } from './unloaded.ts';

export interface TrialSetup
  extends
    Pick<TrialContext, 'jobs' | 'workers' | 'outcomes'>,
    Partial<Pick<TrialContext, 'say' | 'remark' | 'announce' | 'budget'>> {
  jail: Jail;
  language: Language;
  files: PlantedFile[];
  /** Every code file of the project. */
  codeFiles: string[];
  /** It is asked about the missed mutants while they are being confirmed. */
  types?: TypeCheck | undefined;
  /** The place of each mutant in the order in which they are to be tried. */
  turns?: Map<Mutant, number> | undefined;
}

export interface Trial {
  context: TrialContext;
  plan: Plan;
  tally: Tally;
  steps: StepResult[];
  notes: Reason[];
}

export function contextFor({ files, codeFiles, budget = new Budget(), ...setup }: TrialSetup, { toolchain }: Plan): TrialContext {
  const declarations = new Declarations(setup.jail, setup.language);
  const exposures = new Exposures(setup.language, declarations, codeFiles, files);
  const silent = (): void => undefined;
  return {
    say: silent,
    remark: silent,
    announce: silent,
    ...setup,
    budget,
    codeFiles,
    board: new Switchboard(files),
    toolchain,
    declarations,
    exposures,
  };
}

function inTurn(open: [PlantedFile, Mutant][], turns: TrialSetup['turns'], budget: Budget): [PlantedFile, Mutant][] {
  if (!turns) return budget.inOrder(open, ([, mutant]) => mutant);
  return open.toSorted(([, a], [, b]) => (turns.get(a) ?? 0) - (turns.get(b) ?? 0));
}

/** The `known` mutants are not tried. The trial's workers stay warm until `closeTrial`. */
export async function runTrial(setup: TrialSetup, plans: Plan[], known: Map<Mutant, Result>, coldOnly: boolean): Promise<Trial> {
  const { files } = setup;
  const unlisted = new Set(files.flatMap(({ failingFakes }) => failingFakes));
  for (const [index, plan] of plans.entries()) {
    const next = plans[index + 1];
    const trial: Trial = { context: contextFor(setup, plan), plan, tally: new Tally(files), steps: [], notes: [] };
    const { context, tally, steps } = trial;
    for (const [mutant, result] of known) {
      tally.record(mutant, result);
      context.announce(mutant, result, false);
    }
    const shownAsMissed = new Set<Mutant>();
    try {
      for (const step of plan.steps) {
        const announce: TrialContext['announce'] = (mutant, result, isProvisional) => {
          const awaitsStep = step !== plan.steps.at(-1) && result.outcome !== 'killed' && result.outcome !== 'invalid';
          if (result.outcome === 'survived') shownAsMissed.add(mutant);
          if (!unlisted.has(mutant)) context.announce(mutant, tally.with(mutant, result), isProvisional || awaitsStep);
        };
        const open = inTurn(
          tally.open().filter(([, mutant]) => !known.has(mutant)),
          setup.turns,
          context.budget,
        );
        const beforeConfirming = (missed: Mutant[]): void => setup.types?.startOn(missed, trial);
        const found = await tryStep({ ...context, announce, beforeConfirming }, step, open, coldOnly);
        steps.push(found);
        await explainEarlyExits({ ...found, failsOn: (file, text) => found.cold.failsOn(file, text) });
        for (const [mutant, result] of found.results)
          tally.record(
            mutant,
            result === UNTRIED && shownAsMissed.has(mutant) ? { ...UNTRIED, provisional: 'survived' } : result,
          );
      }
      const unloaded = files.filter((file) => !steps.some(({ loaded }) => loaded.has(file)));
      if (!next || next.answers || unloaded.length === 0) {
        trial.notes = [
          ...notesOnLeftOut(plan.steps),
          ...steps.flatMap(({ notes }) => notes),
          ...(await explainUnloaded(plan, steps, tally, unloaded)),
        ];
        return trial;
      }
    } catch (error) {
      if (!next || !(error instanceof Refusal) || next.answers?.(error.reason) === false) {
        await closeTrial(trial);
        throw error;
      }
    }
    await closeTrial(trial);
  }
  throw new Error('A language gave no plan.');
}

export async function closeTrial({ steps }: Trial): Promise<void> {
  for (const { fast } of steps) await fast?.close();
}
