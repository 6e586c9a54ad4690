/** Tries mutants through a step's runner: profiles each group, checks the controls, and has the schedule do the rest. */
import { posix } from 'node:path';
import { textOrNothing } from '../jail/paths.ts';
import { HARMLESS } from '../languages/switches.ts';
import { changesWrites, type Mutant, type PlantedFile } from '../mutation/plant.ts';
import { type FastStep, openPool } from '../runner/open-pool.ts';
import type { Pool } from '../runner/pool.ts';
import { failuresIn, type Group, SABOTAGE } from '../runner/protocol.ts';
import type { Worker } from '../runner/worker.ts';
import { compareText } from '../support/collections.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import type { TestId } from '../verdict/test-id.ts';
import type { Result } from '../verdict/verdict.ts';
import { recallAloof, rememberAloof } from './aloof.ts';
import { takeBaseline } from './baseline.ts';
import { BlindSpots } from './blind-spots.ts';
import { UNTRIED } from './budget.ts';
import type { ColdPath } from './cold-path.ts';
import type { TrialContext } from './context.ts';
import { QUITS_UNNOTICED } from './early-exit.ts';
import { FailingTests, noTests } from './failing-tests.ts';
import { notesOn } from './notes.ts';
import { orderFor } from './orders.ts';
import { firstKill, killIn, outcomeOf } from './outcome.ts';
import { type GroupProfile, judges, type SetAside, spareUninfected } from './profile.ts';
import { type Case, type Ranked, Schedule } from './schedule.ts';
import { findShortcuts } from './shortcuts.ts';
import type { StepResult } from './step-result.ts';
import { checkUnswitched } from './unswitched.ts';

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

async function tryIn(
  pool: Pool,
  { context, step, cold, open, setAside }: FastRequest,
): Promise<Pick<StepResult, 'results' | 'reached' | 'loaded' | 'notes'> & { groups: Ranked[] }> {
  const { board } = context;
  const { abilities, startup } = pool.ready;
  const spots = new BlindSpots(context, pool.ready);
  const cases = new Map<Mutant, Case>();
  for (const [file, mutant] of open) {
    const number = board.numberOf(mutant);
    if (number === undefined || board.invalid.has(number) || startup.includes(number)) continue;
    cases.set(mutant, { mutant, number, loadProbe: board.loadProbeOf(file), writes: changesWrites(file, mutant), standings: [] });
  }
  const schedule = new Schedule(context, pool, [...cases.values()]);
  const notebooks = context.outcomes?.ofGroups(step, pool.ready.groups, context);
  let sawSabotage = false;
  const { leftOut = [], passedOver = [], extraFiles } = context;
  const isWanted = ({ path }: Group): boolean =>
    !context.leftOut ||
    path === undefined ||
    [...(extraFiles?.keys() ?? [])].some((file) => path === file || path === posix.dirname(file));
  const unrelated = (id: TestId): SetAside => ({ id, why: 'unrelated', message: '' });
  const unwanted = leftOut.map((file) => unrelated({ file, name: '' }));

  const profiling = inOrder(pool.ready.groups.filter(isWanted), context).map(async (each, rank) => {
    const loads = notebooks?.ofLoads(each);
    const group =
      recallAloof(loads, each, abilities) ??
      (await pool.run(each.name, 'first', async (worker) => {
        if (context.budget.isSpent) return undefined;
        const { profile, report } = await takeBaseline(worker, each, abilities, [
          ...(setAside.get(each.name) ?? []),
          ...(each.path === undefined ? unwanted : []),
          ...passedOver.map(unrelated),
        ]);
        if (!sawSabotage && profile.reach.size > 0 && (await seesSabotage(worker, profile, context))) sawSabotage = true;
        await spots.note(profile, report, worker);
        await findShortcuts(worker, profile, report, context);
        if (spots.isAloof(profile, report)) rememberAloof(loads, profile);
        return profile;
      }));
    if (!group) return [];
    group.meetsServer = context.jail.meetsServer;
    // Only another group could mind a file that this one leaves, and only if it does not run in the same clean process.
    if (abilities.restarts || pool.ready.groups.length === 1) group.leftovers = Infinity;
    if (group.reach.size > 0) for (const test of group.tests.values()) test.exposure = await context.exposures.of(test, board);
    spareUninfected(group, board.gates);
    pool.noteLoadTime(group.name, group.state === 'shared' ? group.ms.load : 0);
    return [{ group, rank, notebook: notebooks?.ofOutcomes(group) }];
  });
  const searching = profiling.map(async (profiled) => {
    for (const ranked of await profiled) await schedule.search(ranked);
  });
  const checking = Promise.all(profiling).then(async (profiled) => {
    const profiles = profiled.flat().map(({ group }) => group);
    // It has a process of its own, but takes a worker's turn so as to stay within the jobs.
    if (context.isGraded) await pool.run('', 'first', () => checkUnswitched(context, step, profiles));
    return { groups: profiled.flat(), profiles };
  });
  const [{ groups, profiles }] = await Promise.all([checking, ...searching]);
  const reached = new Set([...startup, ...spots.reachedAtEnd, ...profiles.flatMap(({ reach }) => [...reach.keys()])]);
  if (!sawSabotage && profiles.some(({ reach }) => reach.size > 0))
    throw new Refusal('control-failed', 'a planted failure was not seen');
  if (groups.length < profiling.length) {
    // The tests that were left out might reach or kill any mutant.
    schedule.voidFlakyKills();
    const results = new Map(open.map(([, mutant]) => [mutant, killIn(cases.get(mutant)?.standings ?? []) ?? UNTRIED]));
    return { results, reached: undefined, loaded: new Set(board.files), groups, notes: notesOn(step, profiles) };
  }
  if (passedOver.length === 0) checkThatTestsRan(step, profiles);
  cold.profiled = profiles.flatMap(({ tests }) => [...tests.values()].filter(judges));

  const loaded = new Set(board.files.filter((file) => reached.has(board.loadProbeOf(file)) || spots.mayLoad(file)));
  const results = new Map<Mutant, Result>();
  const settle = (file: PlantedFile, mutant: Mutant, result: Result): void => {
    results.set(mutant, result);
    // A later plan may yet load the file.
    if (loaded.has(file)) context.announce(mutant, result, false);
  };
  const tryCold = async (file: PlantedFile, mutant: Mutant): Promise<void> => {
    const result = await cold.try(file, mutant).catch(unmeasured);
    const number = board.numberOf(mutant);
    const neverRan = result.outcome === 'survived' && number !== undefined && !reached.has(number) && spots.tracesAll(file);
    settle(file, mutant, neverRan ? { outcome: 'uncovered' } : result);
  };

  const early: Promise<void>[] = [];
  for (const [file, mutant] of open) {
    const [number, each] = [board.numberOf(mutant), cases.get(mutant)];
    if (each && spots.hides(file, each.number)) each.needsCold = true;
    if (number !== undefined && board.invalid.has(number)) settle(file, mutant, { outcome: 'invalid' });
    else if (!loaded.has(file) || (each && !each.needsCold && !reached.has(each.number)))
      settle(file, mutant, { outcome: 'uncovered' });
    else if (!each) early.push(tryCold(file, mutant));
  }
  await Promise.all([schedule.finish(), ...early]);
  const late = open.map(async ([file, mutant]) => {
    const each = results.has(mutant) ? undefined : cases.get(mutant);
    const result = each && outcomeOf(each.standings);
    // Only the command's output tells a model's unknown name from a crash that the tests have earned.
    const mayBeNonsense = mutant.origin === 'model' && typeof result === 'object' && result.cause === 'crash';
    if (each && firstKill(each.standings)?.quit)
      settle(file, mutant, afterQuitting(await cold.try(file, mutant).catch(unmeasured), result));
    else if (typeof result === 'object' && !mayBeNonsense && (result.outcome === 'killed' || !each?.needsCold))
      settle(file, mutant, result);
    else if (result) await tryCold(file, mutant);
  });
  await Promise.all(late);
  await cold.checkKills();
  reached.delete(HARMLESS);
  return { results, reached, loaded, groups, notes: [...spots.notes(), ...notesOn(step, profiles)] };
}

/** Those that name an audited file go first. A variant, such as a file in a second environment, seldom kills more. */
function inOrder(groups: Group[], { board, jail }: TrialContext): Group[] {
  const stems = board.files.map(({ source }) => `/${posix.parse(source.path).name}`);
  const rankOf = ({ path = '', isVariant }: Group): number => {
    const text = `/${path}\n${textOrNothing(posix.join(jail.root, path))}`;
    return Number(!stems.some((stem) => text.includes(stem))) + 2 * Number(isVariant ?? false);
  };
  const ranks = new Map(groups.map((group) => [group, rankOf(group)]));
  return groups.toSorted((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0) || compareText(a.name, b.name));
}

/** Tests that swallow every error still cannot swallow one that is thrown as the code loads. */
async function seesSabotage(worker: Worker, group: GroupProfile, { language }: TrialContext): Promise<boolean> {
  const order = orderFor(group, language, { rung: group.state === 'shared' ? 'reload' : 'clean', mutants: [SABOTAGE] });
  const isSeen = async (actsAfterLoad: boolean): Promise<boolean> =>
    failuresIn(await worker.run({ ...order, actsAfterLoad })).length > 0;
  const hasTests = group.state === 'forked' && [...group.reach.values()].some(({ scope }) => scope === 'test');
  return (hasTests && (await isSeen(true))) || isSeen(false);
}

/** Frameworks differ in what they make of a process that ends with 0 in mid-test, so the project's own command decides. */
function afterQuitting(plain: Result, fast: Result | string | undefined): Result {
  if (plain.outcome === 'survived') return QUITS_UNNOTICED;
  return plain.outcome === 'killed' && typeof fast === 'object' ? fast : plain;
}

function unmeasured(error: unknown): Result {
  return { outcome: 'unmeasured', reason: `it needs the cold path, but ${refusalIn(error).message}` };
}

function checkThatTestsRan(step: FastStep, groups: GroupProfile[]): void {
  if (groups.some(({ tests }) => [...tests.values()].some(({ skipped }) => !skipped))) return;
  const failures = groups.flatMap(({ setAside }) => setAside);
  throw failures.length > 0 ? new FailingTests(failures) : noTests(step);
}
