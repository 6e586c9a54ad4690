/** The commands that are not audits: doctor, pinning, and opening a project's settings. */
import * as vscode from 'vscode';
import { DOCTOR_COMMAND, PIN_COMMAND, type Report } from '../../server/src/lsp/messages.ts';
import { folderFor, hintsFor } from './folders.ts';
import { offer } from './remedies.ts';
import type { Services } from './services.ts';
import { userSettings } from './settings.ts';

async function report(
  { server, output, models }: Services,
  command: string,
  title: string,
  given: vscode.Uri | undefined,
): Promise<Report | undefined> {
  const folder = await folderFor(given);
  if (!folder) return undefined;
  const options = { settings: userSettings(), keys: await models.keys(), hints: await hintsFor(folder) };
  const answer = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_, cancellation) =>
      server
        .request<Report>('workspace/executeCommand', { command, arguments: [folder.toString(), options] }, cancellation)
        .catch((error: unknown) => (cancellation.isCancellationRequested ? undefined : Promise.reject(error as Error))),
  );
  if (!answer) return undefined;
  output.replace(answer.text);
  const show = answer.ok ? vscode.window.showInformationMessage : vscode.window.showErrorMessage;
  void offer(show, answer.headline, [{ title: 'Show details', command: 'corral.showOutput' }]);
  return answer;
}

export const runDoctor = (services: Services, uri?: vscode.Uri): Promise<Report | undefined> =>
  report(services, DOCTOR_COMMAND, 'Checking the jail, the tests and the seats', uri);
export const runPin = (services: Services, uri?: vscode.Uri): Promise<Report | undefined> =>
  report(services, PIN_COMMAND, 'Pinning the tests', uri);

/** The nearest `corral.json`; where there is none, a new one that is not yet saved. */
export async function openProjectSettings(near: vscode.Uri | undefined): Promise<void> {
  const top = await folderFor(near);
  if (!top) return;
  for (
    let folder = near ?? top;
    folder.path.length >= top.path.length && folder.path !== '/';
    folder = vscode.Uri.joinPath(folder, '..')
  ) {
    const file = vscode.Uri.joinPath(folder, 'corral.json');
    if (await vscode.workspace.fs.stat(file).then(Boolean, () => false)) return void (await vscode.window.showTextDocument(file));
  }
  const editor = await vscode.window.showTextDocument(vscode.Uri.joinPath(top, 'corral.json').with({ scheme: 'untitled' }));
  await editor.insertSnippet(new vscode.SnippetString('{\n\t"testCommand": "$0"\n}\n'));
}
