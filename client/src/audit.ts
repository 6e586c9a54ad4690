/** The "audit this file" command: progress while it runs, then the result or the way round a refusal. */
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { ExecuteCommandRequest, WorkDoneProgress } from 'vscode-languageclient/node';
import { editorHints } from '../../server/src/languages/editor-hints.ts';
import { AUDIT_COMMAND, type AuditAnswer, type AuditOptions } from '../../server/src/lsp/messages.ts';
import type { Server } from './server.ts';
import { userSettings } from './settings.ts';

const SHOW_DETAILS = 'Show details';

export interface Services {
  server: Server;
  output: vscode.OutputChannel;
}

export async function auditFile(
  services: Services,
  target?: vscode.Uri,
  overrides: AuditOptions['settings'] = {},
): Promise<AuditAnswer | undefined> {
  const uri = target ?? vscode.window.activeTextEditor?.document.uri;
  if (uri?.scheme !== 'file') {
    void vscode.window.showInformationMessage('Open a saved source file, then run "Corral: audit this file".');
    return undefined;
  }
  if (!vscode.workspace.isTrusted) {
    void offerTrust();
    return undefined;
  }
  const document = vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
  if (document?.isDirty) {
    const choice = await vscode.window.showInformationMessage(
      `${basename(uri.fsPath)} has unsaved changes.`,
      { modal: true },
      'Save and audit',
    );
    if (!choice || !(await document.save())) return undefined;
  }
  const hints = await editorHints({
    resource: uri,
    extension: async (id) => vscode.extensions.getExtension<unknown>(id)?.activate(),
  });
  const answer = await request(services.server, uri, { settings: { ...userSettings(), ...overrides }, hints });
  void present(services, uri, answer);
  return answer;
}

function request(server: Server, uri: vscode.Uri, options: AuditOptions): Thenable<AuditAnswer> {
  const look = { location: vscode.ProgressLocation.Notification, title: `Auditing ${basename(uri.fsPath)}`, cancellable: true };
  return vscode.window.withProgress(look, async (progress, cancellation) => {
    const client = await server.started();
    const workDoneToken = randomUUID();
    let shown = 0;
    const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (report) => {
      const percentage = ('percentage' in report ? report.percentage : undefined) ?? shown;
      progress.report({ message: report.message, increment: percentage - shown });
      shown = percentage;
    });
    try {
      const parameters = {
        command: AUDIT_COMMAND,
        arguments: [client.code2ProtocolConverter.asUri(uri), options],
        workDoneToken,
      };
      return (await client.sendRequest(ExecuteCommandRequest.type, parameters, cancellation)) as AuditAnswer;
    } catch (error) {
      if (cancellation.isCancellationRequested) return { state: 'cancelled' };
      throw error;
    } finally {
      listener.dispose();
    }
  });
}

async function present(services: Services, uri: vscode.Uri, answer: AuditAnswer): Promise<void> {
  if (answer.state === 'cancelled') return;
  services.output.replace(answer.text);
  if (answer.state === 'refused' && answer.reason.code === 'no-jail') return offerCopy(services, uri, answer.reason.message);
  const choice =
    answer.state === 'done'
      ? await vscode.window.showInformationMessage(answer.headline, SHOW_DETAILS)
      : await vscode.window.showErrorMessage(plain(answer.reason.message), SHOW_DETAILS);
  if (choice) services.output.show(true);
}

/** A notification turns `[text](command:…)` into a link, and a test's name could hold one. */
function plain(message: string): string {
  return message.replaceAll('](', '] (');
}

async function offerTrust(): Promise<void> {
  const message = "Corral runs this project's tests, so it needs you to trust the workspace first.";
  if (await vscode.window.showWarningMessage(message, 'Manage trust'))
    await vscode.commands.executeCommand('workbench.trust.manage');
}

async function offerCopy(services: Services, uri: vscode.Uri, why: string): Promise<void> {
  const detail = `${why}\n\nUnjailed, the tests run in a copy of the project, but with planted faults and with all your permissions.`;
  const choice = await vscode.window.showWarningMessage(
    'Corral cannot build its jail here.',
    { modal: true, detail },
    'Run unjailed once',
    'Always run unjailed',
  );
  if (!choice) return;
  if (choice === 'Always run unjailed')
    await vscode.workspace.getConfiguration('corral').update('jail', 'none', vscode.ConfigurationTarget.Global);
  await auditFile(services, uri, { jail: 'none' });
}
