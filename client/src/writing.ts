/** The quick fix that writes and proves tests, for one gap or a whole file. Only those that have passed the checker are shown. */
import * as vscode from 'vscode';
import {
  type WriteAnswer,
  WRITE_PROGRESS,
  WRITE_COMMAND,
  PREVIEW_PROOFS,
  INSERT_COMMAND,
} from '../../server/src/lsp/messages.ts';
import { runOptionsFor } from './folders.ts';
import { plain, remediesFor, offer } from './remedies.ts';
import type { Services } from './services.ts';

async function request({ server, models }: Services, uri: string, gap: string | null, writerModel: string): Promise<WriteAnswer> {
  const { settings, hints } = await runOptionsFor(vscode.Uri.parse(uri));
  const options = { hints, settings: { ...settings, writerModel }, keys: await models.keys(), consented: models.consented };
  const look = { location: vscode.ProgressLocation.Notification, title: 'Writing and proving tests', cancellable: true };
  return vscode.window.withProgress(look, async (progress, cancellation) => {
    const listener = (await server.started()).onNotification(WRITE_PROGRESS, (text: string) =>
      progress.report({ message: plain(text) }),
    );
    const params = { command: WRITE_COMMAND, arguments: [uri, gap, options] };
    try {
      return await server.request<WriteAnswer>('workspace/executeCommand', params, cancellation);
    } finally {
      listener.dispose();
    }
  });
}

export async function writeWithModel(services: Services, uri: string, gap: string | null): Promise<void> {
  const { models, output, view } = services;
  const model = await models.writer();
  if (!model) return;
  let answer = await request(services, uri, gap, model);
  if (answer.state === 'refused' && answer.reason.code === 'needs-consent') {
    if (!(await models.askConsent(answer.models ?? []))) return models.forgetWriter();
    answer = await request(services, uri, gap, model);
  }
  void view.refresh();
  if (answer.state === 'refused') {
    output.replace([answer.text, answer.reason.output].join('\n'));
    const isUnproven = answer.reason.code === 'unproven';
    if (!isUnproven || model === 'off') await models.forgetWriter();
    const remedies = isUnproven ? [] : remediesFor(answer, vscode.Uri.parse(uri));
    void offer(vscode.window.showWarningMessage, answer.cause ?? answer.reason.message, remedies);
  } else if (answer.state === 'written') {
    await vscode.commands.executeCommand(PREVIEW_PROOFS, uri, answer.proofs);
    const title = answer.proofs.length === 1 ? 'Insert test' : `Insert ${answer.proofs.length} tests`;
    void offer(vscode.window.showInformationMessage, answer.summary, [
      { title, command: INSERT_COMMAND, args: [uri, answer.proofs] },
    ]);
  }
}
