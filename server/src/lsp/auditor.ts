/** Runs audits for an editor, one at a time, and publishes their marks as they are found. */
import type { WorkDoneProgressReporter } from 'vscode-languageserver';
import { type Audit, audit, type AuditRequest } from '../audit/audit.ts';
import type { AuditEvent } from '../audit/events.ts';
import { MissingModel, SeatRefusal } from '../models/model.ts';
import { renderText } from '../report/text.ts';
import { count } from '../report/wording.ts';
import { Paddock } from '../trial/paddock.ts';
import { sum, unique } from '../verdict/collections.ts';
import { countOutcomes, hasNoChange } from '../verdict/grading.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import type { Reason } from '../verdict/verdict.ts';
import { finishedLayer, runningLayer } from './layer.ts';
import type { Marks } from './marks.ts';
import { remember } from './memory.ts';
import type { AuditAnswer, AuditOptions } from './messages.ts';
import { targetOf } from './target.ts';
import { TestMarks } from './test-marks.ts';
import type { Workspace } from './workspace.ts';

const REPORT_MS = 150;

class NeedsConsent extends Error {
  constructor(readonly models: string[]) {
    super();
  }
}

export function refused(reason: Reason, models?: string[]): AuditAnswer {
  return { state: 'refused', reason, models, text: `${reason.message}\n` };
}

/** Carries one audit's events to the marks and to the progress bar. */
class Follower {
  readonly touched = new Map<string, Marks>();
  private readonly tried = new Set<string>();
  private total = 0;
  private reportedAt = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly progress: WorkDoneProgressReporter,
  ) {}

  follow(event: AuditEvent): void {
    if (event.type === 'phase') this.progress.report(event.text);
    else if (event.type === 'planted') {
      this.tried.clear();
      this.total = sum(event.files.map(({ mutants }) => mutants.length));
      for (const file of event.files) {
        const marks = this.workspace.marksOf(event.root, file.source.path);
        marks.add(runningLayer(file));
        this.touched.set(marks.path, marks);
        this.workspace.publishSoon(marks);
      }
    } else if (event.type === 'proven')
      for (const [mutant, { witness, unproven }] of event.results) this.update(mutant, { witness, unproven });
    else if (event.type === 'added') {
      this.total++;
      this.update(event.mutant, event.mutant);
    } else {
      this.update(event.mutant, event.result);
      this.tried.add(event.mutant.id);
      if (performance.now() - this.reportedAt < REPORT_MS) return;
      this.reportedAt = performance.now();
      this.progress.report(
        Math.round((100 * this.tried.size) / this.total),
        `${this.tried.size} of ${count(this.total, 'fault')} tried`,
      );
    }
  }

  private update({ file, id }: { file: string; id: string }, change: Parameters<Marks['update']>[1]): void {
    const marks = this.touched.get(file);
    marks?.update(id, change);
    if (marks) this.workspace.publishSoon(marks);
  }
}

export class Auditor {
  private readonly workspace: Workspace;
  private readonly paddock = new Paddock();
  private running: { cancel: AbortController; over: Promise<unknown> } | undefined;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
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
    await this.paddock.release();
  }

  private async run(
    uri: string,
    options: AuditOptions,
    progress: WorkDoneProgressReporter,
    given: AbortSignal,
  ): Promise<AuditAnswer> {
    const { workspace, paddock } = this;
    const { settings = {}, hints, keys, consented, gentle, prove } = options;
    const follower = new Follower(workspace, progress);
    // Cancelling an audit that is over must not reach the workers that it left warm.
    const own = new AbortController();
    const forward = (): void => own.abort();
    given.addEventListener('abort', forward);
    const consent: AuditRequest['consent'] = (cloud) => {
      const models = unique(cloud.map(({ model }) => `${model.provider}:${model.name}`)).filter(
        (each) => consented && !consented.includes(each),
      );
      if (models.length > 0) throw new NeedsConsent(models);
    };

    progress.begin('Corral', 0, 'Planting faults', true);
    try {
      given.throwIfAborted();
      const common = { settings, hints, signal: own.signal, buffers: workspace.buffers() };
      const target = await targetOf(workspace, uri, options, common);
      if (!target) return { state: 'unchanged' };
      const result = await audit({ ...common, ...target, keys, consent, gentle, prove, paddock }, (event) =>
        follower.follow(event),
      );
      if (hasNoChange(result.verdict)) return { state: 'unchanged' };
      if (result.verdict.status !== 'inconclusive') this.keep(result);
      return answerFor(result);
    } catch (error) {
      return given.aborted ? { state: 'cancelled' } : refusalFor(error);
    } finally {
      given.removeEventListener('abort', forward);
      for (const marks of follower.touched.values()) {
        marks.setLayers(marks.layers.filter(({ verdict }) => verdict));
        workspace.publishSoon(marks);
      }
      workspace.publish();
      progress.done();
    }
  }

  private keep({ root, files, verdict, read }: Audit): void {
    for (const { source } of files) {
      const marks = this.workspace.marksOf(root, source.path);
      marks.add(finishedLayer(source, verdict));
      remember(marks);
    }
    // An audit of a few functions does not measure the tests, so it leaves their marks alone.
    if (verdict.files.some(({ partial }) => partial)) return;
    const placed = [...verdict.tests.filter(({ location }) => location), ...verdict.critique.findings];
    for (const path of unique(placed.map(({ file }) => file)))
      this.workspace.markTests(root, path, new TestMarks(verdict, path, read(path)?.text ?? ''));
  }
}

function refusalFor(error: unknown): AuditAnswer {
  if (error instanceof NeedsConsent)
    return refused(
      { code: 'needs-consent', message: `This audit would send code to ${error.models.join(' and ')}.` },
      error.models,
    );
  if (error instanceof MissingModel) return refused({ code: 'missing-model', message: error.message }, [error.model]);
  if (error instanceof UsageError)
    return refused({ code: error instanceof SeatRefusal ? 'seat' : 'usage', message: error.message });
  if (error instanceof Refusal) return refused(error.reason);
  throw error;
}

function answerFor({ verdict, files, settings, warnings }: Audit): AuditAnswer {
  const text = renderText(verdict, {
    colour: false,
    tone: settings.tone,
    sources: new Map(files.map(({ source }) => [source.path, source])),
  });
  const [reason] = verdict.reasons;
  if (verdict.status === 'inconclusive' && reason) return { state: 'refused', reason, text };
  const { killed, survived, uncovered } = countOutcomes(verdict.mutants);
  const proven = verdict.provenMissed > 0 ? [`Quick fixes insert tests for ${verdict.provenMissed} of the rest.`] : [];
  const word = verdict.status === 'certified' ? 'Certified' : 'Needs review';
  const headline = [
    `${word}: the tests caught ${killed} of ${count(killed + survived + uncovered, 'planted fault')}.`,
    ...proven,
    ...warnings,
  ];
  return {
    state: 'done',
    status: verdict.status,
    headline: headline.join(' '),
    text,
    sequence: verdict.provenance?.sequence ?? undefined,
  };
}
