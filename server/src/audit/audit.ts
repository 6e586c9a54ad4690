/** An audit, from top to bottom: open, plant, try, prove, critique, grade, sign. The request is read here alone. */
import type { PlantedFile } from '../mutation/plant.ts';
import { rememberCode, rememberTestFiles } from '../project/changed-tests.ts';
import { compiledFolderOf } from '../project/compiled.ts';
import { asAudited } from '../project/contents.ts';
import type { ReadFile } from '../project/files.ts';
import type { Project } from '../project/project.ts';
import { secretsOf } from '../project/secrets.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { Redactor } from '../record/redaction.ts';
import { withGaps } from '../report/gaps.ts';
import { unique } from '../support/collections.ts';
import { giveWay } from '../support/turns.ts';
import { Budget } from '../trial/budget.ts';
import { rememberCalls } from '../trial/calls.ts';
import { evidenceIn } from '../trial/surroundings.ts';
import { withoutOldKills, DEFAULT_MIN_KILL_RATE } from '../verdict/grading.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { allowsCache, type Finished, Cache } from './cache.ts';
import { contextsIn } from './contexts.ts';
import { critiqueAll } from './critique.ts';
import type { Emit } from './events.ts';
import { type FileSet, fileSetsWithMutants } from './file-sets.ts';
import { gradeStopped, gradeAll, type Terms } from './grade.ts';
import { grantsIn, withJail } from './jail.ts';
import { openScope } from './open.ts';
import { stillPass, testsRunIn } from './passing.ts';
import { type Planted, plantAll } from './plant.ts';
import { proveAll } from './prove.ts';
import type { AuditRequest, Execution, Scope, SeatRequest } from './request.ts';
import { reviewChange } from './review.ts';
import { Seats } from './seats.ts';
import { findKey, signAudit, type Signing } from './sign.ts';
import { Overtime, SoFar } from './stopping.ts';
import { tryAll } from './try.ts';
import { watching } from './watch.ts';

export interface Audit extends Signing {
  root: string;
  files: PlantedFile[];
  settings: UserSettings;
  /** Reads a file as the audit met it. */
  read: ReadFile;
}

interface Options {
  execution: Execution;
  seating: SeatRequest;
  minKillRate: number | undefined;
  budget: Budget;
  overtime: Overtime;
  proves: boolean;
  isThorough: boolean;
  mayReuse: boolean;
}

/** What the phases work with, once the mutants are planted. */
interface Means {
  terms: Terms;
  seats: Seats;
  cache: Cache | undefined;
  redactor: Redactor;
}

/**
 * Throws a `UsageError` for a wrong request. A refusal is an inconclusive verdict. A cancellation gives a partial one once the
 * mutants are planted. Before that it throws the signal's reason.
 */
export async function audit(request: AuditRequest, emit: Emit): Promise<Audit> {
  const {
    cwd,
    paths,
    functions,
    functionNames,
    since,
    shard,
    allFaults,
    buffers,
    command,
    hints,
    cold,
    gentle,
    workers,
    signal,
  } = request;
  const { goal, cache, keys, lender, consent, minKillRate, prove, isDemo } = request;
  const [settings, budget] = [userSettings(request.settings), new Budget(request.budget)];
  const overtime = new Overtime(budget);
  const scope: Scope = { cwd, paths, functions, functionNames, since, shard, allFaults, buffers };
  const execution: Execution = { settings, command, hints, cold, gentle, workers, signal: overtime.signalWith(signal) };
  const mayReuse = cache !== false && allowsCache(settings) && !isDemo;
  const options: Options = {
    execution,
    seating: { goal, cache, keys, lender, consent },
    minKillRate,
    budget,
    overtime,
    proves: prove !== false,
    isThorough: request.thorough ?? isDemo ?? false,
    mayReuse,
  };
  const key = isDemo ? undefined : findKey();

  const planted = await plantAll(await openScope(scope), scope, { execution, budget, emit }).catch((error: unknown) => {
    if (!overtime.hasStruck) throw error;
    throw new Refusal(
      'out-of-time',
      'The time budget ran out while the tests of the merge base were running. Give a larger --budget.',
    );
  });
  const { project, files } = planted;
  const [found, changes] = await watching(project, emit, () => judge(planted, options, emit)).finally(() => overtime.callOff());
  const verdict = { ...found, notes: [...found.notes, ...changes] };
  await giveWay();
  const signer = key && { root: project.root, key, authority: settings.timestampAuthority, signal };
  const signing = signer ? await signAudit(verdict, project, signer) : { verdict, warnings: [] };
  return { root: project.root, files, settings, read: asAudited(project), ...signing };
}

/** The verdict on what was planted: from the cache, from the phases, or as far as they got. */
async function judge(planted: Planted, options: Options, emit: Emit): Promise<Verdict> {
  const { project, files, shard, objections, skipped, notes, since } = planted;
  const { execution, seating, proves } = options;
  const { settings, signal } = execution;
  const sets = fileSetsWithMutants(project, files, execution);
  // One shard's advice is enough.
  const seated = shard && shard.index > 1 ? { ...settings, criticModel: 'off' } : settings;
  const secrets = await secretsOf(project);
  const seats = await Seats.open(seating, seated, unique(files.map(({ language }) => language.name)), secrets, signal);
  const cache = options.mayReuse && sets.length > 0 ? await Cache.open(project, settings) : undefined;
  const terms = termsOf(project, options, cache);
  rememberCode(project);
  const texts = files.map(({ source }) => source.text);
  const redactor = new Redactor(project.root, terms.grants.passEnv, texts, seating.keys, secrets);
  // What a compiler makes of a file has that file's secrets in it.
  const compiling = { ...execution, compiled: cache && secrets.isEmpty ? compiledFolderOf(project.root) : undefined };
  emit({ type: 'planted', root: project.root, files });

  const soFar = new SoFar();
  const follow: Emit = (event) => {
    soFar.note(event);
    emit(event);
  };
  let finished: Finished | undefined;
  try {
    const ids = files.map(({ source, mutants, isPartial, lines }) => [
      source.path,
      isPartial,
      lines,
      mutants.map(({ id }) => id),
    ]);
    const asked = [
      ids,
      objections,
      planted.base?.objections,
      planted.base?.notes,
      planted.base?.caught.map(({ mutants }) => mutants.map(({ id }) => id)),
      skipped,
      notes,
      since,
      shard,
      project.config,
      terms,
      proves,
      options.isThorough,
      execution.cold ?? false,
    ];
    const known = seats.isIdle ? await cache?.verdictFor(sets, asked) : undefined;
    if (known && (await stillPass(known.testsRun, project, sets, compiling, follow))) return known.verdict;
    if (known) cache?.forgetVerdict();
    finished = await runPhases(planted, sets, { ...options, execution: compiling, terms, seats, cache, redactor }, follow);
    const reaching = finished.verdict.tests.filter(({ why }) => why !== 'no-mutant').map(({ file }) => file);
    rememberTestFiles(project, reaching, secrets);
    return finished.verdict;
  } catch (error) {
    if (!signal?.aborted) throw error;
    const stopped = await gradeStopped(planted, soFar, terms, options.overtime.hasStruck ? soFar.phase : undefined);
    return withGaps(redactor.verdict(stopped, files));
  } finally {
    seats.close();
    await cache?.close(options.budget.isSpent ? undefined : finished);
  }
}

async function runPhases(
  planted: Planted,
  sets: FileSet<PlantedFile>[],
  { execution, budget, overtime, proves, isThorough, terms, seats, cache, redactor }: Options & Means,
  emit: Emit,
): Promise<Finished> {
  const { project, files } = planted;
  const began = performance.now();
  const proposalsFor = seats.startGenerating(files, project);

  const findings = await withJail(project, sets, execution, async (jail) => {
    const tried = await tryAll(
      jail,
      project,
      sets,
      { execution, budget, cache, measuresTests: true, dismisses: true, isGraded: true, isThorough },
      emit,
    );
    overtime.callOff();
    const advice = critiqueAll(tried, seats, project);
    // The critic works beside the proofs, and its failure is met below.
    advice.catch(() => undefined);
    const searchSeconds = isThorough ? Infinity : (performance.now() - began) / 1000;
    const proven = await proveAll(tried, { proves, seats, proposalsFor, redactor, project, searchSeconds }, emit);
    const critic = seats.filled['test-critic'];
    if (critic) emit({ type: 'phase', text: `Waiting for the advice of ${critic.model.name}` });
    return { tried, proven, contexts: await contextsIn(tried.trials.map(evidenceIn)), critique: await advice };
  });
  seats.close();
  const { changes, base, shard } = planted;
  const review = changes && base && (await reviewChange(project, changes, base, findings.tried, execution));
  const whole = gradeAll(planted, { ...findings, ...(await seats.account()), review }, terms);
  for (const { context, steps } of findings.tried.trials) rememberCalls(whole.run.code, context.board.files, steps);
  const verdict = shard ? whole : withoutOldKills(whole);
  // A refusal is only shown, and its advice needs this machine's paths.
  const isRefused = verdict.status === 'inconclusive' && !verdict.partial;
  const redacted = isRefused ? redactor.withoutSecrets(verdict, files) : redactor.verdict(verdict, files);
  return { verdict: withGaps(redacted), testsRun: testsRunIn(findings.tried.trials) };
}

function termsOf({ folder, config }: Project, { execution, minKillRate }: Options, cache: Cache | undefined): Terms {
  const configured = config.testCommand === undefined ? undefined : { command: config.testCommand, folder: config.folder };
  return {
    minKillRate: minKillRate ?? config.minKillRate ?? DEFAULT_MIN_KILL_RATE,
    grants: grantsIn(execution.settings),
    given: execution.command === undefined ? configured : { command: execution.command, folder },
    isReused: (id) => cache?.isReused(id) ?? false,
  };
}
