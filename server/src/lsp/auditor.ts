/** Runs audits for an editor, one at a time, and publishes their marks as they are found. */
import { join } from 'node:path';
import type { WorkDoneProgressReporter } from 'vscode-languageserver';
import { type Audit, audit } from '../audit/audit.ts';
import { WorkerCache } from '../runner/worker-cache.ts';
import { unique } from '../support/collections.ts';
import { inTurn, mapInTurns } from '../support/turns.ts';
import { hasNoChange } from '../verdict/grading.ts';
import { nameIn } from '../verdict/test-id.ts';
import { rangeOf } from '../workspace/drift.ts';
import { placeInTest } from '../workspace/tests.ts';
import { answerFor, refusalFor } from './answers.ts';
import type { Editor } from './editor.ts';
import { Follower } from './follower.ts';
import type { AuditAnswer, AuditOptions } from './messages.ts';
import { seatingFor } from './seating.ts';
import { type Target, targetOf } from './target.ts';
import { TestMarks } from './test-marks.ts';

/** An audit that nobody asked for must be quick, and cost nothing. */
function withoutModels(options: AuditOptions): AuditOptions {
  return { ...options, settings: { ...options.settings, mutantModel: 'off', writerModel: 'off', criticModel: 'off' } };
}

export class Auditor {
  private readonly editor: Editor;
  private readonly workers = new WorkerCache();
  private running: { cancel: AbortController; over: Promise<unknown> } | undefined;

  constructor(editor: Editor) {
    this.editor = editor;
  }

  /** A newer audit cancels an older one. */
  audit(uri: string, options: AuditOptions, progress: WorkDoneProgressReporter, cancel: AbortController): Promise<AuditAnswer> {
    const answer = this.cancel().then(() => this.run(uri, options, progress, cancel.signal));
    const running = (this.running = { cancel, over: answer.catch(() => undefined) });
    return answer.finally(() => {
      if (this.running === running) this.running = undefined;
    });
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  async cancel(): Promise<void> {
    this.running?.cancel.abort();
    await this.running?.over;
  }

  async close(): Promise<void> {
    await this.cancel();
    await this.workers.release();
  }

  private async run(
    uri: string,
    options: AuditOptions,
    progress: WorkDoneProgressReporter,
    given: AbortSignal,
  ): Promise<AuditAnswer> {
    const { editor } = this;
    const follower = new Follower(editor, progress);
    // Cancelling an audit that is over must not reach the workers that it left warm.
    const own = new AbortController();
    const forward = (): void => own.abort();
    given.addEventListener('abort', forward);
    progress.begin('Corral', 0, 'Planting faults', true);
    let answer: AuditAnswer;
    try {
      given.throwIfAborted();
      answer = await this.auditAndCatchUp(uri, options, follower, own.signal);
    } catch (error) {
      answer = given.aborted ? { state: 'cancelled' } : refusalFor(error);
    } finally {
      given.removeEventListener('abort', forward);
      for (const standing of follower.touched.values()) {
        standing.dropUnfinished();
        editor.publishSoon(standing);
      }
      progress.done();
    }
    const standing = options.edited ? await editor.standingAt(uri) : undefined;
    if (standing && answer.state === 'refused') {
      standing.failure = { cause: answer.cause ?? answer.reason.message, text: standing.text };
      editor.publishSoon(standing);
    }
    await editor.publish();
    return answer;
  }

  /** The edited code goes first. If that leaves other marks of its files stale, those files are then audited whole, with the cache. */
  private async auditAndCatchUp(
    uri: string,
    options: AuditOptions,
    follower: Follower,
    signal: AbortSignal,
  ): Promise<AuditAnswer> {
    const { settings = {}, hints, edited, changed } = options;
    const target = await targetOf(this.editor, uri, options, { settings, hints, signal, buffers: this.editor.buffers() });
    if (!target) return { state: 'unchanged' };
    const answer = await this.auditOnce(target, edited ? withoutModels(options) : options, follower, signal);
    if (answer.state !== 'done' || !(changed || (edited && target.functions))) return answer;

    const touched = await Promise.all([...follower.touched.values()].map((standing) => standing.refresh()));
    const paths = touched
      .filter(({ isWhole, isOutdated, placed }) => isWhole && (isOutdated || placed.functions.some(({ isPart }) => isPart)))
      .map(({ root, path }) => join(root, path));
    if (paths.length === 0) return answer;
    const rest = await this.auditOnce({ cwd: target.cwd, paths }, withoutModels({ ...options, edited: true }), follower, signal);
    return changed ? answer : rest;
  }

  private async auditOnce(target: Target, options: AuditOptions, follower: Follower, signal: AbortSignal): Promise<AuditAnswer> {
    const { editor, workers } = this;
    const { settings = {}, hints, gentle, prove, edited } = options;
    const request = { ...target, ...seatingFor(editor, options), settings, hints, signal, gentle, prove, workers };
    const result = await audit({ ...request, buffers: editor.buffers() }, (event) => follower.follow(event));
    // What cuts off the audit of an edit is usually the next edit, and the marks from before say more than its start does.
    if (result.verdict.partial && !edited) editor.workspace.keep(result);
    signal.throwIfAborted();
    if (hasNoChange(result.verdict)) return { state: 'unchanged' };
    if (result.verdict.status !== 'inconclusive') await this.keep(result);
    return this.withFailingTests(answerFor(result), result);
  }

  private async withFailingTests(answer: AuditAnswer, { root, read }: Audit): Promise<AuditAnswer> {
    if (answer.state !== 'refused') return answer;
    const places = (answer.reason.tests ?? []).map(async (id) => {
      const { path, location } = (await placeInTest(id, read)) ?? {};
      return path === undefined
        ? []
        : { uri: this.editor.uriOf(root, path), label: location ? nameIn(id) : path, range: location && rangeOf(location) };
    });
    return { ...answer, failing: (await Promise.all(places)).flat() };
  }

  private async keep(result: Audit): Promise<void> {
    const { root, verdict, read } = result;
    await inTurn(() => this.editor.workspace.keep(result));
    // An audit of a few functions does not measure the tests, so it leaves their marks alone.
    if (verdict.files.some(({ partial }) => partial)) return;
    const placed = [...verdict.tests.filter(({ location }) => location), ...verdict.critique.findings];
    await mapInTurns(unique(placed.map(({ file }) => file)), (path) =>
      this.editor.markTests(root, path, new TestMarks(verdict, path, read(path)?.text ?? '')),
    );
  }
}
