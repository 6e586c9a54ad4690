/** Runs audits for an editor, one at a time, and publishes their squiggles as they are found. */
import { dirname, join } from 'node:path';
import type { Connection, Diagnostic, WorkDoneProgressReporter } from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import { type Audit, audit } from '../audit/audit.ts';
import type { AuditEvent } from '../audit/events.ts';
import { fromDisk } from '../proof/apply.ts';
import { renderText } from '../report/text.ts';
import { count } from '../report/wording.ts';
import { unique } from '../verdict/collections.ts';
import { countOutcomes } from '../verdict/grading.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import type { Reason } from '../verdict/verdict.ts';
import { Marks } from './marks.ts';
import type { AuditAnswer, AuditOptions } from './messages.ts';
import { testDiagnostics } from './test-marks.ts';

const PUBLISH_MS = 100;

export function refused(reason: Reason): AuditAnswer {
  return { state: 'refused', reason, text: `${reason.message}\n` };
}

export class Auditor {
  /** By the URI under which the editor knows the file. */
  readonly marks = new Map<string, Marks>();
  /** By the URI of a test file: its text when it was measured, and what the latest audit that ran it found. */
  private readonly testMarks = new Map<string, { text: string | undefined; diagnostics: Diagnostic[] }>();
  private readonly connection: Connection;
  private running: { uri: string; cancel: AbortController; over: Promise<unknown> } | undefined;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  /** A newer audit cancels an older one. */
  audit(uri: string, options: AuditOptions, progress: WorkDoneProgressReporter, cancel: AbortController): Promise<AuditAnswer> {
    const answer = this.cancel().then(() => this.run(uri, options, progress, cancel.signal));
    this.running = { uri, cancel, over: answer.catch(() => undefined) };
    return answer;
  }

  async cancel(): Promise<void> {
    this.running?.cancel.abort();
    await this.running?.over;
  }

  /** Marks are for one text. Once that is edited they would point at the wrong code. */
  noteText(uri: string, text: string): void {
    const audited = this.marks.get(uri)?.file.source.text ?? this.testMarks.get(uri)?.text;
    if (audited === undefined || audited.replaceAll('\r', '') === text.replace(/^\uFEFF|\r/g, '')) return;
    this.marks.delete(uri);
    this.testMarks.delete(uri);
    this.publish(uri);
  }

  publish(uri: string): void {
    const diagnostics = this.marks.get(uri)?.diagnostics() ?? this.testMarks.get(uri)?.diagnostics ?? [];
    void this.connection.sendDiagnostics({ uri, diagnostics });
  }

  private markTests({ root, verdict }: Audit): void {
    for (const file of unique(verdict.tests.filter(({ location }) => location).map((test) => test.file))) {
      const [uri, diagnostics] = [URI.file(join(root, file)).toString(), testDiagnostics(verdict, file)];
      if (diagnostics.length === 0 && !this.testMarks.has(uri)) continue;
      this.testMarks.set(uri, { text: fromDisk(root)(file)?.text, diagnostics });
      this.publish(uri);
    }
  }

  private async run(
    uri: string,
    options: AuditOptions,
    progress: WorkDoneProgressReporter,
    signal: AbortSignal,
  ): Promise<AuditAnswer> {
    const path = URI.parse(uri).fsPath;
    let timer: NodeJS.Timeout | undefined;
    const flush = (): void => {
      timer = undefined;
      this.publish(uri);
      const { results, file } = this.marks.get(uri) ?? {};
      if (results?.size && file)
        progress.report(
          Math.round((100 * results.size) / file.mutants.length),
          `${results.size} of ${count(file.mutants.length, 'fault')} tried`,
        );
    };
    const follow = (event: AuditEvent): void => {
      if (event.type === 'phase') {
        clearTimeout(timer);
        flush();
        return progress.report(event.text);
      }
      if (event.type === 'outcome') this.marks.get(uri)?.results.set(event.mutant.id, event.result);
      else if (event.type === 'proven') this.marks.get(uri)?.addProofs(event.results);
      else if (event.type === 'planted' && event.files[0]) this.marks.set(uri, new Marks(event.files[0]));
      timer ??= setTimeout(flush, PUBLISH_MS);
    };

    progress.begin('Corral', 0, 'Planting faults', true);
    try {
      const result = await audit({ cwd: dirname(path), paths: [path], settings: {}, ...options, signal }, follow);
      if (result.verdict.status === 'inconclusive') this.marks.delete(uri);
      const marks = this.marks.get(uri);
      if (marks) marks.audit = result;
      for (const mutant of result.verdict.mutants) marks?.results.set(mutant.id, mutant);
      this.markTests(result);
      return answerFor(result);
    } catch (error) {
      this.marks.delete(uri);
      if (signal.aborted) return { state: 'cancelled' };
      if (error instanceof UsageError) return refused({ code: 'usage', message: error.message });
      if (error instanceof Refusal) return refused(error.reason);
      throw error;
    } finally {
      clearTimeout(timer);
      this.publish(uri);
      progress.done();
    }
  }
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
  const proven = verdict.provenMissed > 0 ? ` Quick fixes insert tests for ${verdict.provenMissed} of the rest.` : '';
  const word = verdict.status === 'certified' ? 'Certified' : 'Needs review';
  return {
    state: 'done',
    status: verdict.status,
    headline: `${word}: the tests caught ${killed} of ${count(killed + survived + uncovered, 'planted fault')}.${proven}${warnings.map((each) => ` ${each}`).join('')}`,
    text,
  };
}
