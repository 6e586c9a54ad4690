/** The third phase: takes each set of files through its trial. A set that cannot be run does not stop the others. */
import type { Jail } from '../jail/jail.ts';
import { withServices } from '../jail/templates.ts';
import type { Plan } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { dismissalsIn } from '../mutation/dismissals.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { fromDisk } from '../project/files.ts';
import type { Project } from '../project/project.ts';
import { isTestFile } from '../project/test-files.ts';
import { quoted } from '../report/wording.ts';
import { unique, without } from '../support/collections.ts';
import type { Budget } from '../trial/budget.ts';
import { closeTrial, runTrial, type Trial, type TrialSetup } from '../trial/trial.ts';
import { TypeCheck } from '../trial/type-check.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import type { TestId } from '../verdict/test-id.ts';
import type { Result, Reason } from '../verdict/verdict.ts';
import { advise } from './advice.ts';
import type { Cache } from './cache.ts';
import type { Emit } from './events.ts';
import type { FileSet } from './file-sets.ts';
import { jobsFor } from './jail.ts';
import type { Execution } from './request.ts';
import { type JudgedTests, judgeTests } from './tests.ts';

export interface Tried {
  /** The kind of jail that was used. */
  jail: string;
  /** Their workers have gone, but their jail is still open. */
  trials: (Trial & JudgedTests)[];
  refusals: Reason[];
}

export interface TryOptions {
  execution: Execution;
  budget?: Budget;
  cache?: Cache | undefined;
  /** Runs only these test files, as given here, and none of the others. */
  focus?: { files: Map<string, Buffer>; others: string[]; passedOver: TestId[] | undefined } | undefined;
  ignoresText?: boolean;
  checksPassedOver?: boolean;
  isGraded?: boolean;
  /** Measures the strength of every test, however many runs that takes. */
  isThorough?: boolean;
  /** By id: outcomes that still hold, so that those mutants are not tried again. */
  known?: Map<string, Result> | undefined;
  turns?: TrialSetup['turns'];
  /** A replay does neither. */
  measuresTests: boolean;
  dismisses: boolean;
}

/** For running only these test files, as the project has them. */
export function focusOn(testFiles: string[], project: Project, passedOver: TestId[] | undefined): TryOptions['focus'] {
  const sources = testFiles.flatMap((path) => fromDisk(project.root, project.unsaved)(path) ?? []);
  const all = unique([...project.files, ...project.snapshot().contents.keys()]).filter(
    (path) => languageOf(path) && isTestFile(path),
  );
  return { files: new Map(sources.map(({ path, bytes }) => [path, bytes])), others: without(all, testFiles), passedOver };
}

export async function tryAll(
  jail: Jail | Refusal | undefined,
  project: Project,
  sets: FileSet<PlantedFile>[],
  {
    execution: { settings, workers, cold = false },
    budget,
    cache,
    focus,
    ignoresText,
    checksPassedOver,
    isGraded,
    isThorough = false,
    known,
    turns,
    measuresTests,
    dismisses,
  }: TryOptions,
  emit: Emit,
): Promise<Tried> {
  if (!jail || jail instanceof Refusal) return { jail: 'unused', trials: [], refusals: jail ? [jail.reason] : [] };
  const tried: Tried = { jail: jail.kind, trials: [], refusals: [] };
  const say = (text: string): void => emit({ type: 'phase', text });
  const announce: TrialSetup['announce'] = (mutant, result, isProvisional) =>
    emit({ type: 'outcome', mutant, result, isProvisional });

  for (const { language, files, folder, ...set } of sets) {
    let plans: Plan[] = [];
    try {
      const { setup: setupCommand } = jail.services.plan;
      say(setupCommand === undefined ? 'Running the tests' : `Running the set-up command, ${quoted(setupCommand, Infinity)}`);
      plans = await set.plans();
      const [jobs, outcomes] = [jobsFor(jail, settings), await cache?.outcomesFor(plans)];
      const setup = {
        jail,
        jobs,
        budget,
        language,
        files,
        codeFiles: project.files,
        workers,
        outcomes,
        say,
        remark: (text: string) => emit({ type: 'remark', text }),
        announce,
        extraFiles: focus?.files,
        leftOut: focus?.others,
        passedOver: focus?.passedOver,
        checksPassedOver,
        ignoresText,
        isGraded,
        turns,
      };
      const settled = new Map<Mutant, Result>();
      for (const file of files) {
        for (const mutant of file.mutants) {
          const result = known?.get(mutant.id);
          if (result) settled.set(mutant, result);
        }
        for (const [mutant, reason] of dismisses ? dismissalsIn(file, project.config) : [])
          settled.set(mutant, { outcome: 'ignored', reason });
      }
      const began = performance.now();
      const types = dismisses ? new TypeCheck() : undefined;
      const trial = await withServices(jail, plans[0]?.toolchain, () => {
        if (setupCommand !== undefined && jail.hasNamespaces) say('Running the tests');
        return runTrial({ ...setup, types }, plans, settled, cold);
      });
      if (measuresTests) say('Measuring each test');
      const judging = measuresTests
        ? judgeTests(trial, isThorough, (performance.now() - began) / 1000)
        : Promise.resolve({ tests: [], unexercised: [] });
      const checking = types?.judgeSurvivors(trial) ?? Promise.resolve([]);
      const [tests, checked] = await Promise.all([judging.finally(() => closeTrial(trial)), checking]);
      for (const [mutant, result] of checked) {
        trial.tally.record(mutant, result);
        announce(mutant, result, false);
      }
      tried.trials.push({ ...trial, ...tests });
    } catch (error) {
      const reason = advise(refusalIn(error), jail, plans[0]);
      tried.refusals.push(
        folder === project.folder || folder === '.' ? reason : { ...reason, message: `In ${folder}: ${reason.message}` },
      );
    }
  }
  return tried;
}
