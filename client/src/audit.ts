/** The audit commands: progress while one runs, then its result or the way round a refusal. */
import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import { AUDIT_COMMAND, type AuditAnswer, type AuditOptions, CANCEL_COMMAND, UNTRUSTED } from '../../server/src/lsp/messages.ts';
import type { Grants } from '../../server/src/verdict/verdict.ts';
import { folderFor, hintsFor } from './folders.ts';
import { offer, type Refused, remediesFor } from './remedies.ts';
import type { Services } from './services.ts';
import { storeSetting, userSettings } from './settings.ts';

const [HAS_RUN, LAST] = ['hasAudited', 'lastAudit'];
const ON_WINDOWS = "Corral's jail needs Linux. Reopen this folder in WSL 2, where it works as on any Linux.";

const refusal = (code: string, message: string): Refused => ({
  state: 'refused',
  reason: { code, message },
  text: `${message}\n`,
});

export class Auditing {
  private readonly context: vscode.ExtensionContext;
  private readonly services: Services;
  private runs = 0;
  /** The audits that the user has asked for, and that are running. */
  private readonly asked = new Set<Promise<unknown>>();

  constructor(context: vscode.ExtensionContext, services: Services) {
    this.context = context;
    this.services = services;
  }

  get hasRunHere(): boolean {
    return this.context.workspaceState.get(HAS_RUN, false);
  }

  /** What was last asked for, before a reload too. */
  get last(): { uri: vscode.Uri; options: AuditOptions } | undefined {
    const stored = this.context.workspaceState.get<{ uri: string; options: AuditOptions }>(LAST);
    return stored && { ...stored, uri: vscode.Uri.parse(stored.uri) };
  }

  async file(uri = vscode.window.activeTextEditor?.document.uri, options: AuditOptions = {}): Promise<AuditAnswer | undefined> {
    if (uri?.scheme === 'file') return this.run(uri, options);
    void vscode.window.showInformationMessage('Open a source file that has a place on disk, then audit it.');
    return undefined;
  }

  function(): Promise<AuditAnswer | undefined> {
    const { line = 0, character = 0 } = vscode.window.activeTextEditor?.selection.active ?? {};
    return this.file(undefined, { at: { line, character } });
  }

  /** With no folder, the workspace's. Where that has several roots, the user picks one. */
  async folder(given: vscode.Uri | undefined, options: AuditOptions = {}): Promise<AuditAnswer | undefined> {
    const isSeveral = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
    const uri = given ?? (isSeveral ? (await vscode.window.showWorkspaceFolderPick())?.uri : await folderFor());
    return uri && this.run(uri, options);
  }

  async again(): Promise<AuditAnswer | undefined> {
    return this.last ? this.run(this.last.uri, this.last.options) : this.file(this.services.view.shown);
  }

  get isAsked(): boolean {
    return this.asked.size > 0;
  }

  /** Waits until no audit that the user asked for is running. */
  async idle(): Promise<void> {
    while (this.isAsked) await Promise.allSettled(this.asked);
  }

  async cancel(): Promise<void> {
    await this.services.server.request('workspace/executeCommand', { command: CANCEL_COMMAND });
  }

  async offerCopy(): Promise<void> {
    const detail = 'Unjailed, the tests run in a copy of the project, but with planted faults and with all your permissions.';
    const choice = await vscode.window.showWarningMessage(
      'Run the tests without the jail?',
      { modal: true, detail },
      'Run unjailed once',
      'Always run unjailed',
    );
    if (choice === 'Always run unjailed') await storeSetting('jail', 'none');
    if (choice && this.last) await this.run(this.last.uri, { ...this.last.options, settings: { jail: 'none' } });
  }

  /** A grant is the user's own setting, and holds for every project. */
  async grant({ passEnv, mounts, network }: Grants): Promise<void> {
    const wanted = [...passEnv.map((name) => `the variable ${name}`), ...mounts, ...(network ? ['the network'] : [])];
    const detail = 'Tests with planted faults will then have it, in every project, until you change the setting.';
    if (!(await vscode.window.showWarningMessage(`Give the tests ${wanted.join(' and ')}?`, { modal: true, detail }, 'Grant')))
      return;
    const own = userSettings();
    if (passEnv.length > 0) await storeSetting('passEnv', [...(own.passEnv ?? []), ...passEnv]);
    if (mounts.length > 0) await storeSetting('mounts', [...(own.mounts ?? []), ...mounts]);
    if (network) await storeSetting('allowNetwork', true);
    await this.again();
  }

  run(uri: vscode.Uri, options: AuditOptions): Promise<AuditAnswer> {
    if (options.edited) return this.runAndShow(uri, options);
    void this.context.workspaceState.update(LAST, { uri: uri.toString(), options: { ...options, settings: undefined } });
    const answer: Promise<AuditAnswer> = this.runAndShow(uri, options).finally(() => this.asked.delete(answer));
    this.asked.add(answer);
    return answer;
  }

  private async runAndShow(uri: vscode.Uri, options: AuditOptions): Promise<AuditAnswer> {
    const { view, indicators, models } = this.services;
    const run = ++this.runs;
    const setRunning = (text: string | undefined): void => {
      if (run !== this.runs) return;
      indicators.showRunning(text);
      view.showRunning(text === undefined ? undefined : { title: posix.basename(uri.path), text });
    };
    let answer: AuditAnswer;
    try {
      answer = await this.request(uri, options, setRunning);
      if (answer.state === 'refused' && answer.reason.code === 'needs-consent' && (await models.askConsent(answer.models ?? [])))
        answer = await this.request(uri, options, setRunning);
    } finally {
      setRunning(undefined);
    }
    if (run === this.runs) this.present(uri, answer, options);
    return answer;
  }

  private async request(uri: vscode.Uri, given: AuditOptions, setRunning: (text: string) => void): Promise<AuditAnswer> {
    const { server, models } = this.services;
    if (process.platform === 'win32') return refusal('windows', ON_WINDOWS);
    if (!vscode.workspace.isTrusted) return refusal('untrusted', UNTRUSTED);
    void this.context.workspaceState.update(HAS_RUN, true);
    const options: AuditOptions = {
      ...given,
      settings: { ...userSettings(), ...given.settings },
      hints: await hintsFor(uri),
      keys: await models.keys(),
      consented: models.consented,
      gentle: given.edited,
    };
    const location = given.edited ? { viewId: 'corral.verdict' } : vscode.ProgressLocation.Notification;
    return vscode.window.withProgress(
      { location, title: `Auditing ${posix.basename(uri.path)}`, cancellable: true },
      async (progress, cancellation) => {
        // Most saves leave nothing to audit, and those must not make the sidebar jump.
        if (!given.edited) setRunning('Starting');
        const [client, { ErrorCodes, ResponseError, WorkDoneProgress }] = await Promise.all([
          server.started(),
          import('vscode-languageclient/node'),
        ]);
        const workDoneToken = randomUUID();
        let shown = 0;
        const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (report) => {
          const percentage = ('percentage' in report ? report.percentage : undefined) ?? shown;
          progress.report({ message: report.message, increment: percentage - shown });
          if (report.message && (report.kind === 'report' || !given.edited)) setRunning(report.message);
          shown = percentage;
        });
        try {
          const parameters = { command: AUDIT_COMMAND, arguments: [uri.toString(), options], workDoneToken };
          return await server.request<AuditAnswer>('workspace/executeCommand', parameters, cancellation);
        } catch (error) {
          if (cancellation.isCancellationRequested) return { state: 'cancelled' };
          if (error instanceof ResponseError && error.code === ErrorCodes.InvalidParams) return refusal('setting', error.message);
          return refusal(
            'server-stopped',
            `The audit stopped unexpectedly: ${error instanceof Error ? error.message : String(error)}`,
          );
        } finally {
          listener.dispose();
        }
      },
    );
  }

  /** An audit on save interrupts nobody: its result is in the marks and the sidebar. */
  private present(uri: vscode.Uri, answer: AuditAnswer, { edited, changed }: AuditOptions): void {
    const { output, view, indicators } = this.services;
    if (changed && answer.state === 'unchanged')
      void vscode.window.showInformationMessage('No auditable line differs from the main branch.');
    if (answer.state !== 'done' && answer.state !== 'refused') return;
    // A file that was only opened may be none that Corral audits.
    if (edited && answer.state === 'refused' && !indicators.has(uri)) return;
    output.replace(answer.text);
    if (edited && answer.state === 'refused') void this.context.workspaceState.update(LAST, { uri: uri.toString(), options: {} });
    void view.showAnswer(uri, answer, edited === true);
    if (edited) return;
    if (answer.state === 'refused')
      void offer(vscode.window.showErrorMessage, answer.cause ?? answer.reason.message, remediesFor(answer, uri));
    else if (!view.isVisible)
      void offer(vscode.window.showInformationMessage, answer.headline, [
        { title: 'Show the gaps', command: 'corral.verdict.focus' },
      ]);
  }
}
