/** Runs audits for an editor, one at a time, and publishes their marks as they are found. */
import type { WorkDoneProgressReporter } from 'vscode-languageserver';
import { type Audit, audit } from '../audit/audit.ts';
import type { AuditEvent } from '../audit/events.ts';
import { count } from '../report/wording.ts';
import { WorkerCache } from '../runner/worker-cache.ts';
import { sum, unique } from '../support/collections.ts';
import { hasNoChange } from '../verdict/grading.ts';
import { nameIn } from '../verdict/test-id.ts';
import { rangeOf } from '../workspace/drift.ts';
import { runningLayer } from '../workspace/layer.ts';
import type { Standing } from '../workspace/standing.ts';
import { placeInTest } from '../workspace/tests.ts';
import { answerFor, refusalFor } from './answers.ts';
import type { Editor } from './editor.ts';
import type { AuditAnswer, AuditOptions } from './messages.ts';
import { seatingFor } from './seating.ts';
import { targetOf } from './target.ts';
import { TestMarks } from './test-marks.ts';

const REPORT_MS = 150;

/** Carries one audit's events to the marks and to the progress bar. */
class Follower {
  readonly touched = new Map<string, Standing>();
  private readonly tried = new Set<string>();
  private total = 0;
  private reportedAt = 0;

  constructor(
    private readonly editor: Editor,
    private readonly progress: WorkDoneProgressReporter,
  ) {}

  follow(event: AuditEvent): void {
    if (event.type === 'phase' || event.type === 'remark') this.progress.report(event.text);
    else if (event.type === 'trying') this.total = event.total;
    else if (event.type === 'planted') {
      this.tried.clear();
      this.total = sum(event.files.map(({ mutants }) => mutants.length));
      for (const file of event.files) {
        const marks = this.editor.workspace.standingOf(event.root, file.source.path);
        marks.add(runningLayer(file));
        this.touched.set(marks.path, marks);
        this.editor.publishSoon(marks);
      }
    } else if (event.type === 'proven') {
      for (const {
        layers: [layer],
      } of this.touched.values())
        layer?.proofs.push(...event.proofs.filter(({ id }) => !layer.proofs.some((each) => each.id === id)));
      for (const [mutant, result] of event.results) this.update(mutant, result);
    } else if (event.type === 'added') {
      this.total++;
      this.update(event.mutant, event.mutant);
    } else {
      this.update(event.mutant, { ...event.result, isProvisional: event.isProvisional });
      if (!event.isProvisional) this.tried.add(event.mutant.id);
      if (performance.now() - this.reportedAt < REPORT_MS) return;
      this.reportedAt = performance.now();
      this.progress.report(
        Math.round((100 * this.tried.size) / this.total),
        `${this.tried.size} of ${count(this.total, 'fault')} decided`,
      );
    }
  }

  private update({ file, id }: { file: string; id: string }, change: Parameters<Standing['update']>[1]): void {
    const marks = this.touched.get(file);
    marks?.update(id, change);
    if (marks) this.editor.publishSoon(marks);
  }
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
    this.running = { cancel, over: answer.catch(() => undefined) };
    return answer;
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
    const { editor, workers } = this;
    const { settings = {}, hints, gentle, prove } = options;
    const follower = new Follower(editor, progress);
    // Cancelling an audit that is over must not reach the workers that it left warm.
    const own = new AbortController();
    const forward = (): void => own.abort();
    given.addEventListener('abort', forward);
    progress.begin('Corral', 0, 'Planting faults', true);
    try {
      given.throwIfAborted();
      const common = { settings, hints, signal: own.signal, buffers: editor.buffers() };
      const target = await targetOf(editor, uri, options, common);
      if (!target) return { state: 'unchanged' };
      const result = await audit({ ...common, ...target, ...seatingFor(editor, options), gentle, prove, workers }, (event) =>
        follower.follow(event),
      );
      if (result.verdict.partial) editor.workspace.keep(result);
      given.throwIfAborted();
      if (hasNoChange(result.verdict)) return { state: 'unchanged' };
      if (result.verdict.status !== 'inconclusive') this.keep(result);
      return await this.withFailingTests(answerFor(result), result);
    } catch (error) {
      return given.aborted ? { state: 'cancelled' } : refusalFor(error);
    } finally {
      given.removeEventListener('abort', forward);
      for (const marks of follower.touched.values()) {
        marks.dropUnfinished();
        editor.publishSoon(marks);
      }
      editor.publish();
      progress.done();
    }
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

  private keep(result: Audit): void {
    const { root, verdict, read } = result;
    this.editor.workspace.keep(result);
    // An audit of a few functions does not measure the tests, so it leaves their marks alone.
    if (verdict.files.some(({ partial }) => partial)) return;
    const placed = [...verdict.tests.filter(({ location }) => location), ...verdict.critique.findings];
    for (const path of unique(placed.map(({ file }) => file)))
      this.editor.markTests(root, path, new TestMarks(verdict, path, read(path)?.text ?? ''));
  }
}
