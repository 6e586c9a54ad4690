/** The quick fix that has a model write a test. Only one that has passed the checker is shown. */
import * as vscode from 'vscode';
import { INSERT_COMMAND, PREVIEW_PROOFS, WRITE_COMMAND, type WriteAnswer } from '../../server/src/lsp/messages.ts';
import { runOptionsFor } from './folders.ts';
import { offer, remediesFor } from './remedies.ts';
import type { Services } from './services.ts';

async function request({ server, models }: Services, uri: string, gap: string, writerModel: string): Promise<WriteAnswer> {
  const { settings, hints } = await runOptionsFor(vscode.Uri.parse(uri));
  const options = { hints, settings: { ...settings, writerModel }, keys: await models.keys(), consented: models.consented };
  const look = { location: vscode.ProgressLocation.Notification, title: 'Writing a test, and checking it', cancellable: true };
  return vscode.window.withProgress(look, (_, cancellation) =>
    server.request<WriteAnswer>(
      'workspace/executeCommand',
      { command: WRITE_COMMAND, arguments: [uri, gap, options] },
      cancellation,
    ),
  );
}

export async function writeWithModel(services: Services, uri: string, gap: string): Promise<void> {
  const { models, output, view } = services;
  const model = await models.writer();
  if (!model) return;
  let answer = await request(services, uri, gap, model);
  if (answer.state === 'refused' && answer.reason.code === 'needs-consent') {
    if (!(await models.askConsent(answer.models ?? []))) return;
    answer = await request(services, uri, gap, model);
  }
  if (answer.state === 'refused') {
    output.replace([answer.text, answer.reason.output].join('\n'));
    const remedies = answer.reason.code === 'unproven' ? [] : remediesFor(answer, vscode.Uri.parse(uri));
    void offer(vscode.window.showWarningMessage, answer.cause ?? answer.reason.message, remedies);
  } else if (answer.state === 'written') {
    void view.refresh();
    await vscode.commands.executeCommand(PREVIEW_PROOFS, uri, answer.proofs);
    void offer(vscode.window.showInformationMessage, 'This test passes today, and fails with the fault.', [
      { title: 'Insert test', command: INSERT_COMMAND, args: [uri, answer.proofs] },
    ]);
  }
}
