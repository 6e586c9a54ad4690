/** Tries mutants against one step of a plan, on the fastest path that passes its controls. */
import type { Step } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import type { Reason, Result } from '../verdict/verdict.ts';
import type { Kill } from './attempts.ts';
import { FailingTests } from './baseline.ts';
import type { Bench } from './bench.ts';
import { buildRunner } from './build.ts';
import { ColdPath, noTests } from './cold-path.ts';
import type { Tally } from './tally.ts';
import type { Unit } from './unit.ts';
import { type Case, WarmPath } from './warm-path.ts';

/** What a step showed, apart from its outcomes. */
export interface StepFindings {
  step: Step;
  /** Undefined where coverage could not be measured. */
  reached: Set<number> | undefined;
  loaded: Set<PlantedFile>;
  notes: Reason[];
  cold: ColdPath;
  /** Still open: whoever asked for the trial closes its pool. */
  warm?: WarmPath;
}

export async function tryStep(bench: Bench, step: Step, tally: Tally, coldOnly: boolean): Promise<StepFindings> {
  const cold = new ColdPath(bench, step);
  if (coldOnly || !step.runner) return tryCold(bench, step, cold, tally);
  const warm = new WarmPath(bench, step, step.runner);
  try {
    return await tryWarm(bench, step, warm, cold, tally);
  } catch (error) {
    await warm.pool.close();
    if (!(error instanceof Refusal) || error.reason.code === 'flaky-suite') throw error;
    // If the plain command fails too, the runner's account is the better one: it names the tests.
    await cold.control().catch((coldError: unknown) => {
      throw error instanceof FailingTests && coldError instanceof Refusal ? error : coldError;
    });
    if (error.reason.code === 'no-tests') throw error;
    tally.forgetStep();
    bench.say('Stepping down to the cold path, which is slower');
    const findings = await tryCold(bench, step, cold, tally);
    const why = error instanceof FailingTests ? 'tests fail on the switched code' : error.message;
    const message = `The warm path for ${step.runner.framework} could not be used (${why}), so every mutant was tried cold.`;
    return { ...findings, notes: [{ ...error.reason, code: 'stepped-down', message }] };
  }
}

async function tryCold(bench: Bench, step: Step, cold: ColdPath, tally: Tally): Promise<StepFindings> {
  const { board } = bench;
  // A compiler must first weed out the mutants that it rejects. If it cannot, the trace fails and all are tried.
  const weeded = buildRunner(bench, step).catch(refusalIn);
  const [, traced] = await Promise.all([cold.control(), weeded.then(() => cold.trace())]);
  const isTraced = (file: PlantedFile): boolean => traced?.has(board.switchesOf(file).loadProbe) ?? false;
  const untraced = board.files.filter((file) => !isTraced(file));
  // A file that the trace missed but whose breaking is noticed is used in a way that switches cannot see.
  const hidden = untraced.length > 0 && (await cold.noticesBroken(untraced));
  const seen = await Promise.all(board.files.map(async (file) => isTraced(file) || (hidden && (await cold.notices(file)))));
  const loaded = new Set(board.files.filter((_, index) => seen[index]));

  const results = await Promise.all(
    tally.open().map(async ([file, mutant]) => {
      const number = board.numberOf(mutant);
      const isUncovered = !loaded.has(file) || (isTraced(file) && number !== undefined && !traced?.has(number));
      const isInvalid = number !== undefined && board.invalid.has(number);
      const result: Result = isInvalid
        ? { outcome: 'invalid' }
        : isUncovered
          ? { outcome: 'uncovered' }
          : await cold.try(file, mutant);
      tally.record(mutant, result, loaded.has(file));
      return result;
    }),
  );
  if (results.some(({ outcome }) => outcome === 'killed')) await cold.checkSteady();
  return { step, reached: hidden ? undefined : traced, loaded, notes: [], cold };
}

async function tryWarm(bench: Bench, step: Step, warm: WarmPath, cold: ColdPath, tally: Tally): Promise<StepFindings> {
  const { board } = bench;
  const waves = await warm.start();
  const triedCold = new Set<Mutant>();
  const isLoaded = (file: PlantedFile, reached: Set<number>): boolean => reached.has(board.switchesOf(file).loadProbe);

  async function tryAll(entries: [PlantedFile, Mutant][], units: Unit[], isLast: boolean): Promise<void> {
    const open = entries.filter(([, mutant]) => !triedCold.has(mutant));
    const cases = new Map<Mutant, Case>();
    for (const [, mutant] of open) {
      const number = board.numberOf(mutant);
      const onKill = ({ cause }: Kill): void => tally.announce(mutant, { outcome: 'killed', cause });
      if (number !== undefined) cases.set(mutant, { id: mutant.id, number, survivedIn: new Set(), onKill });
    }
    await warm.attempt(units, [...cases.values()]);
    const loading = warm.units.filter((unit) => unit.reach.size > 0);
    if (loading.length > 0 && !loading.some((unit) => unit.seesSabotage))
      throw new Refusal('control-failed', 'a planted failure was not seen');
    if (isLast) checkThatTestsRan(step, warm.units);

    const reached = warm.reached();
    await Promise.all(
      open.map(async ([file, mutant]) => {
        const each = cases.get(mutant);
        const unswitched: Result | undefined = isLoaded(file, reached) ? undefined : { outcome: 'uncovered' };
        let result = each ? await warm.decide(units, each) : unswitched;
        if (!result) {
          triedCold.add(mutant);
          result = await cold.try(file, mutant).catch(unmeasured);
        }
        tally.record(mutant, result, result.outcome !== 'uncovered' || (isLast && isLoaded(file, reached)));
      }),
    );
  }

  for (const wave of waves) await tryAll(tally.open(), wave, wave === waves.at(-1));
  checkThatTestsRan(step, warm.units);
  const isFlaky = (id: string): boolean => warm.units.some((unit) => unit.flaky.has(id));
  for (let voided = tally.voidKillsBy(isFlaky); voided.length > 0; voided = tally.voidKillsBy(isFlaky))
    await tryAll(voided, warm.units, true);
  if ([...triedCold].some((mutant) => tally.resultOf(mutant)?.outcome === 'killed')) await cold.checkSteady();

  const reached = warm.reached();
  const loaded = new Set(board.files.filter((file) => isLoaded(file, reached)));
  return { step, reached, loaded, notes: notesOn(step, warm.units), cold, warm };
}

function unmeasured(error: unknown): Result {
  return { outcome: 'unmeasured', reason: `it needs the cold path, but ${refusalIn(error).message}` };
}

function checkThatTestsRan(step: Step, units: Unit[]): void {
  if (units.some((unit) => unit.expectedIn(undefined) > 0)) return;
  const failures = units.flatMap((unit) => [...unit.setAside].map(([id, message]) => ({ id, message })));
  throw failures.length > 0 ? new FailingTests(failures) : noTests(step);
}

function notesOn(step: Step, units: Unit[]): Reason[] {
  const restarted = units.filter((unit) => !unit.reloads).map((unit) => unit.name);
  const slower = `Under \`${step.command}\`, ${restarted.join(', ')} cannot be run twice in one place, so each survivor was confirmed in a new jail.`;
  return [
    ...units.flatMap((unit) => [
      ...(unit.note ? [{ code: 'stepped-down', message: unit.note }] : []),
      ...[...unit.flaky].map(([id, output]) => ({ code: 'flaky-test', message: `${id} is flaky, so it earns no kill.`, output })),
      ...[...unit.setAside].map(([id, output]) => ({
        code: 'set-aside',
        message: `${id} fails, ${unit.starved.has(id) ? 'since no example gets through its filters' : 'but never loads the audited code'}. It was set aside.`,
        output,
      })),
    ]),
    ...(restarted.length > 0 ? [{ code: 'no-reload', message: slower }] : []),
  ];
}
