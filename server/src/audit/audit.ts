/** An audit, from top to bottom: survey, plant, try, prove, critique, grade, sign. The request is read here alone. */
import { grantsServer } from '../jail/bridges.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { rememberCode } from '../project/changed-tests.ts';
import { compiledFolderOf } from '../project/compiled.ts';
import { asAudited } from '../project/contents.ts';
import type { ReadFile } from '../project/files.ts';
import type { Project } from '../project/project.ts';
import { Secrets, secretsOf } from '../project/secrets.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { Redactor } from '../record/redaction.ts';
import { withGaps } from '../report/gaps.ts';
import { unique } from '../support/collections.ts';
import { Budget } from '../trial/budget.ts';
import { DEFAULT_MIN_KILL_RATE, INTERRUPTED } from '../verdict/grading.ts';
import type { Result, Verdict } from '../verdict/verdict.ts';
import { type Finished, Cache } from './cache.ts';
import { contextsIn } from './contexts.ts';
import { critiqueAll } from './critique.ts';
import type { Emit } from './events.ts';
import { type FileSet, fileSetsWithMutants } from './file-sets.ts';
import { gradeAll, gradeInterrupted, type Terms } from './grade.ts';
import { grantsIn, withJail } from './jail.ts';
import { stillPass, testsRunIn } from './passing.ts';
import { type Planted, plantAll } from './plant.ts';
import { proveAll } from './prove.ts';
import type { AuditRequest, Execution, Scope, SeatRequest } from './request.ts';
import { reviewChange } from './review.ts';
import { Seats } from './seats.ts';
import { findKey, signAudit, type Signing } from './sign.ts';
import { survey } from './survey.ts';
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
  proves: boolean;
  isThorough: boolean;
  mayReuse: boolean;
}

/** What the stages work with, once the mutants are planted. */
interface Means {
  terms: Terms;
  seats: Seats;
  cache: Cache | undefined;
  secrets: Secrets;
}

/**
 * Throws a `UsageError` for a wrong request. A refusal is an inconclusive verdict, and so is a cancellation once the
 * mutants are planted. Before that it throws the signal's reason.
 */
export async function audit(request: AuditRequest, emit: Emit): Promise<Audit> {
  const { cwd, paths, functions, since, shard, allFaults, buffers, command, hints, cold, gentle, workers, signal } = request;
  const { goal, cache, keys, lender, consent, minKillRate, prove, isDemo } = request;
  const [settings, budget] = [userSettings(request.settings), new Budget(request.budget)];
  const scope: Scope = { cwd, paths, functions, since, shard, allFaults, buffers };
  const execution: Execution = { settings, command, hints, cold, gentle, workers, signal };
  // What the network answers cannot be fingerprinted. An editor's audit of a few functions is quicker than the fingerprint.
  const mayReuse = cache !== false && !settings.allowNetwork && !grantsServer(grantsIn(settings)) && !functions && !isDemo;
  const options: Options = {
    execution,
    seating: { goal, cache, keys, lender, consent },
    minKillRate,
    budget,
    proves: prove !== false,
    isThorough: request.thorough ?? isDemo ?? false,
    mayReuse,
  };
  const key = isDemo ? undefined : findKey();

  const planted = await plantAll(await survey(scope), scope, execution);
  const { project, files } = planted;
  const [found, changes] = await watching(project, emit, () => judge(planted, options, emit));
  const verdict = { ...found, notes: [...found.notes, ...changes] };
  const signer = key && { root: project.root, key, authority: settings.timestampAuthority, signal };
  const signing = signer ? await signAudit(verdict, project, signer) : { verdict, warnings: [] };
  return { root: project.root, files, settings, read: asAudited(project), ...signing };
}

/** The verdict on what was planted: from the cache, from the stages, or as far as they got. */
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
  if (cache) rememberCode(project);
  // What a compiler makes of a file has that file's secrets in it.
  const compiling = { ...execution, compiled: cache && secrets.isEmpty ? compiledFolderOf(project.root) : undefined };
  emit({ type: 'planted', root: project.root, files });

  const decided = new Map<string, Result>();
  const follow: Emit = (event) => {
    if (event.type === 'outcome' && !event.isProvisional) decided.set(event.mutant.id, event.result);
    emit(event);
  };
  let finished: Finished | undefined;
  try {
    const ids = files.map(({ source, mutants, isPartial }) => [source.path, isPartial, mutants.map(({ id }) => id)]);
    const asked = [
      ids,
      objections,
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
    if (known && (await stillPass(known.testsRun, project, sets, compiling, emit))) return known.verdict;
    if (known) cache?.forgetVerdict();
    finished = await runStages(planted, sets, { ...options, execution: compiling, terms, seats, cache, secrets }, follow);
    return finished.verdict;
  } catch (error) {
    if (!signal?.aborted) throw error;
    const resumes = cache ? ' The next audit goes on from here.' : '';
    const message = `Interrupted, with ${decided.size} of ${files.flatMap(({ mutants }) => mutants).length} mutants decided.${resumes}`;
    return withGaps(gradeInterrupted(planted, (mutant: Mutant) => decided.get(mutant.id), terms, { code: INTERRUPTED, message }));
  } finally {
    seats.close();
    await cache?.close(options.budget.isSpent ? undefined : finished);
  }
}

async function runStages(
  planted: Planted,
  sets: FileSet<PlantedFile>[],
  { execution, seating, budget, proves, isThorough, terms, seats, cache, secrets }: Options & Means,
  emit: Emit,
): Promise<Finished> {
  const { project, files } = planted;
  const began = performance.now();
  const texts = files.map(({ source }) => source.text);
  const redactor = new Redactor(project.root, terms.grants.passEnv, texts, seating.keys, secrets);
  const proposalsFor = seats.startGenerating(files, project);

  const findings = await withJail(project, sets, execution, async (jail) => {
    const tried = await tryAll(
      jail,
      project,
      sets,
      { execution, budget, cache, measuresTests: true, dismisses: true, isGraded: true, isThorough },
      emit,
    );
    const advice = critiqueAll(tried, seats, project);
    // The critic works beside the proofs, and its failure is met below.
    advice.catch(() => undefined);
    const searchSeconds = isThorough ? Infinity : (performance.now() - began) / 1000;
    const proven = await proveAll(tried, { proves, seats, proposalsFor, redactor, project, searchSeconds }, emit);
    const critic = seats.filled['test-critic'];
    if (critic) emit({ type: 'phase', text: `Waiting for the advice of ${critic.model.name}` });
    return { tried, proven, contexts: await contextsIn(tried.trials), critique: await advice };
  });
  seats.close();
  const review = planted.changes && (await reviewChange(planted, planted.changes, findings.tried, execution, emit));
  const verdict = gradeAll(planted, { ...findings, ...(await seats.account()), review }, terms);
  const redacted = verdict.status === 'inconclusive' ? redactor.withoutSecrets(verdict, files) : redactor.verdict(verdict, files);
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
