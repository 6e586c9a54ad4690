/** Tries mutants through a step's runner: profiles each group, checks the controls, and has the schedule do the rest. */
import { HARMLESS } from '../languages/switches.ts';
import { changesWrites, type Mutant, type PlantedFile } from '../mutation/plant.ts';
import { type FastStep, openPool } from '../runner/open-pool.ts';
import type { Pool } from '../runner/pool.ts';
import { spendOn } from '../support/costs.ts';
import { isOutOfTime } from '../verdict/grading.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import type { Result } from '../verdict/verdict.ts';
import { UNCONFIRMED } from './budget.ts';
import type { Ranked, Case } from './climb.ts';
import type { ColdPath } from './cold-path.ts';
import type { TrialContext } from './context.ts';
import { QUITS_UNNOTICED } from './early-exit.ts';
import { FailingTests, noTests } from './failing-tests.ts';
import { filesNamedBy, nearAndFar, testFilesOf, thoseThatMayReach } from './nearness.ts';
import { notesOn } from './notes.ts';
import { resultSoFar, hasPassedAll, firstKill, outcomeOf } from './outcome.ts';
import { type GroupProfile, judges, type Part, type SetAside } from './profile.ts';
import { Profiler } from './profiler.ts';
import { readingAhead } from './read-ahead.ts';
import { Schedule } from './schedule.ts';
import type { StepResult } from './step-result.ts';
import { checkUnswitched, havePassedUnswitched, passesUnswitched } from './unswitched.ts';

export interface FastRequest {
  context: TrialContext;
  step: FastStep;
  cold: ColdPath;
  open: [PlantedFile, Mutant][];
  /** By the name of their group: tests that are known to fail under the runner alone. */
  setAside: Map<string, SetAside[]>;
}

export async function tryFast(request: FastRequest): Promise<StepResult> {
  const { context, step } = request;
  const key = JSON.stringify([
    step,
    context.board.files.map(({ source }) => source.path),
    [...(context.extraFiles?.keys() ?? [])],
  ]);
  const workers = step.runner.build || step.runner.isPrepared || context.jail.services.plan.setup ? undefined : context.workers;
  const pool = await openPool(context, step, context.jobs, workers?.take(key));
  try {
    const { groups, ...found } = await tryIn(pool, request);
    const close = async (): Promise<void> => (workers ? workers.keep(key, await pool.drain()) : pool.close());
    return { ...found, step, context, cold: request.cold, fast: { pool, groups, close } };
  } catch (error) {
    await pool.close();
    throw error;
  }
}

/** Under a budget, the first wave is searched while each group is loaded for its baseline, so it grows with their number. */
const FIRST_WAVE = { least: 40, forEachGroup: 4 };

/** The groups that were profiled, and those that the budget left out. */
interface Profiled {
  groups: Ranked[];
  leftOut: Part[];
  /** The searches in those groups, which are still under way. */
  searched: Promise<unknown>;
  /** The run of the tests on the code with no switches, which goes on beside the later stages. */
  unswitched: Promise<void>;
}

/** Profiles the near groups, and then the far ones unless the near ones kill every mutant. Each group's search starts at once. */
async function searchNearThenFar(profiler: Profiler, schedule: Schedule, pool: Pool, request: FastRequest): Promise<Profiled> {
  const { context, step, open } = request;
  const { near, far } = nearAndFar(profiler.groups, pool.ready.abilities, step.folder, context);
  const searches: Promise<void>[] = [];
  const leftOut: Part[] = [];
  const take = async (part: Part): Promise<void> => {
    const rank = schedule.rankOf(part);
    const group = await profiler.profile(part);
    if (!group && !part.files) leftOut.push(part);
    const search = group && schedule.search(group, rank);
    // Its failure is met below.
    search?.catch(() => undefined);
    if (search) searches.push(search);
  };

  // A run with no switches has a process of its own, but takes a worker's turn so as to stay within the jobs.
  const inTurn = <Value>(task: () => Promise<Value>): Promise<Value> => spendOn('unswitched', () => pool.run('', 'first', task));
  let passedUnswitched = await havePassedUnswitched(context, step);
  /** While one worker takes the baseline of a whole suite, the others have nothing to do but that run. */
  const takeWhileIdle = async (parts: Part[]): Promise<void> => {
    const suite = profiler.groups.length === 1 ? parts.find(({ path, files }) => path === undefined && !files) : undefined;
    const baselines = Promise.all(parts.map(take));
    if (suite && context.isGraded && !passedUnswitched && context.jobs > 1 && request.setAside.size === 0)
      [passedUnswitched] = await Promise.all([inTurn(() => passesUnswitched(context, step, suite.name)), baselines]);
    await baselines;
  };

  await readingAhead(takeWhileIdle(near), context.isGraded ? testFilesOf(near, step.folder, context) : [], context.declarations);
  const areAllSwitched = open.length > 0 && open.every(([, mutant]) => schedule.holds(mutant) || isInvalid(mutant, context));
  const isOver = far.length === 0 || (areAllSwitched && (await schedule.killsAll(searches)));
  // A grade also needs every test that reaches the code to pass.
  const needed = !isOver ? far : context.isGraded && far.length > 0 ? thoseThatMayReach(far, near, step.folder, context) : [];
  await (isOver ? takeWhileIdle(needed) : Promise.all(needed.map(take)));

  const groups = await schedule.ranked();
  const profiles = groups.map(({ group }) => group);
  const isOwed = context.isGraded && leftOut.length === 0 && !passedUnswitched;
  const unswitched = isOwed ? inTurn(() => checkUnswitched(context, step, profiles)) : Promise.resolve();
  const searched = Promise.all(searches);
  // A failure is met by whoever waits for it.
  for (const each of [unswitched, searched]) each.catch(() => undefined);
  return { groups, leftOut, searched, unswitched };
}

function isInvalid(mutant: Mutant, { board }: TrialContext): boolean {
  return board.invalid.has(board.numberOf(mutant) ?? 0);
}

async function tryIn(
  pool: Pool,
  request: FastRequest,
): Promise<Pick<StepResult, 'results' | 'reached' | 'loaded' | 'notes' | 'cutShort'> & { groups: Ranked[] }> {
  const { context, step, cold, open, setAside } = request;
  const { board, passedOver = [] } = context;
  const { startup } = pool.ready;
  const cases = new Map<Mutant, Case>();
  for (const [file, mutant] of open) {
    const number = board.numberOf(mutant);
    if (number === undefined || board.invalid.has(number) || startup.includes(number)) continue;
    cases.set(mutant, {
      mutant,
      number,
      loadProbe: board.loadProbeOf(file),
      writes: changesWrites(file, mutant),
      standings: [],
      passedTests: [],
    });
  }
  const memory = await context.outcomes?.ofStep(step, pool.ready.groups, context);
  const schedule = new Schedule(context, pool, [...cases.values()], memory);
  const profiler = new Profiler(context, pool, setAside, memory);
  const waves = context.budget.wavesOf(open, Math.max(FIRST_WAVE.least, FIRST_WAVE.forEachGroup * profiler.groups.length));
  const firstWave = waves.next().value ?? [];
  schedule.admit(firstWave.map(([, mutant]) => mutant));
  const { groups, leftOut, searched, unswitched } = await searchNearThenFar(profiler, schedule, pool, request);

  const { spots, sawSabotage } = profiler;
  const profiles = groups.map(({ group }) => group);
  const reached = new Set([...startup, ...spots.reachedAtEnd, ...profiles.flatMap(({ reach }) => [...reach.keys()])]);
  if (!sawSabotage && profiles.some(({ reach }) => reach.size > 0))
    throw new Refusal('control-failed', 'the tests passed on code that was made to fail');
  if (leftOut.length > 0) {
    await searched;
    // The tests that were left out might reach or kill any mutant.
    schedule.voidFlakyKills();
    const results = new Map(open.map(([, mutant]) => [mutant, resultSoFar(cases.get(mutant)?.standings ?? [])]));
    const unloaded = board.files.filter((file) => !reached.has(board.loadProbeOf(file)));
    const cutShort = { reached, awaited: new Set([...filesNamedBy(leftOut, context), ...unloaded]) };
    return { results, reached: undefined, cutShort, loaded: new Set(board.files), groups, notes: notesOn(step, profiles) };
  }
  if (passedOver.length === 0) checkThatTestsRan(step, profiles);

  const loaded = new Set(board.files.filter((file) => reached.has(board.loadProbeOf(file)) || spots.mayLoad(file)));
  const results = new Map<Mutant, Result>();
  const settle = (file: PlantedFile, mutant: Mutant, result: Result): void => {
    results.set(mutant, result);
    // A later plan may yet load the file.
    if (loaded.has(file) && !isOutOfTime(result)) context.announce(mutant, result, false);
  };
  const tryCold = async (file: PlantedFile, mutant: Mutant): Promise<void> => {
    const result = await cold.try(file, mutant).catch(unmeasured);
    const number = board.numberOf(mutant);
    const neverRan = result.outcome === 'survived' && number !== undefined && !reached.has(number) && spots.tracesAll(file);
    settle(file, mutant, neverRan ? { outcome: 'uncovered' } : result);
  };

  for (const [file, mutant] of open) {
    const each = cases.get(mutant);
    if (each && spots.hides(file, each.number)) each.needsCold = true;
    if (isInvalid(mutant, context)) settle(file, mutant, { outcome: 'invalid' });
    else if (!loaded.has(file) || (each && !each.needsCold && !reached.has(each.number)))
      settle(file, mutant, { outcome: 'uncovered' });
  }
  // Code that no test runs has been shown by now, since that takes no search.
  await searched;
  cold.profiled = profiles.flatMap(({ tests }) => [...tests.values()].filter(judges));
  const undecided = [...cases.values()].filter(({ mutant, standings }) => !results.has(mutant) && !firstKill(standings));
  for (const { needsCold, reach } of profiles)
    if (needsCold) await cold.warn(`${needsCold}.`, undecided.filter(({ number }) => reach.has(number)).length, { atMost: true });
  const [blindSpot] = spots.notes();
  if (blindSpot) await cold.warn(blindSpot.message, undecided.filter(({ needsCold }) => needsCold).length, { atMost: true });

  const conclude = async ([file, mutant]: [PlantedFile, Mutant]): Promise<void> => {
    const each = cases.get(mutant);
    if (!each) return;
    const { standings, needsCold } = each;
    const result = outcomeOf(standings);
    // Only the command's output tells a model's unknown name from a crash that the tests have earned.
    const mayBeNonsense = mutant.origin === 'model' && typeof result === 'object' && result.cause === 'crash';
    if (firstKill(standings)?.quit) settle(file, mutant, afterQuitting(await cold.try(file, mutant).catch(unmeasured), result));
    else if (typeof result === 'object' && !mayBeNonsense && (result.outcome === 'killed' || !needsCold))
      settle(file, mutant, result);
    else if (context.budget.isSpent && hasPassedAll(standings)) settle(file, mutant, UNCONFIRMED);
    else await tryCold(file, mutant);
  };
  for (let wave: FastRequest['open'] | undefined = firstWave; wave; wave = waves.next().value) {
    schedule.admit(wave.map(([, mutant]) => mutant));
    const due = wave.filter(([, mutant]) => !results.has(mutant));
    const switchless = due.filter(([, mutant]) => !cases.has(mutant));
    await Promise.all([schedule.finish(unswitched), ...switchless.map(([file, mutant]) => tryCold(file, mutant))]);
    // A test that has proved flaky in this wave has lost its kills of earlier ones too.
    const retried = open.filter(([, mutant]) => results.get(mutant)?.killedBy?.some((id) => isFlaky(id, profiles)));
    await Promise.all([...due, ...retried].map(conclude));
  }
  await cold.checkKills();
  reached.delete(HARMLESS);
  return { results, reached, loaded, groups, notes: [...spots.notes(), ...notesOn(step, profiles)] };
}

function isFlaky(id: string, groups: GroupProfile[]): boolean {
  return groups.some(({ tests }) => tests.get(id)?.flaky !== undefined);
}

/** Frameworks differ in what they make of a process that ends with 0 in mid-test, so the project's own command decides. */
function afterQuitting(plain: Result, fast: Result | string | undefined): Result {
  if (plain.outcome === 'survived') return QUITS_UNNOTICED;
  return plain.outcome === 'killed' && typeof fast === 'object' ? fast : plain;
}

function unmeasured(error: unknown): Result {
  return { outcome: 'unmeasured', reason: `it can be tried only with the whole test command, but ${refusalIn(error).message}` };
}

function checkThatTestsRan(step: FastStep, groups: GroupProfile[]): void {
  if (groups.some(({ tests }) => [...tests.values()].some(({ skipped }) => !skipped))) return;
  const failures = groups.flatMap(({ setAside }) => setAside);
  throw failures.length > 0 ? new FailingTests(failures) : noTests(step);
}
