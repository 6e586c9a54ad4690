/** The commands that are not audits: doctor, pinning, a survey, the public key, and the settings. */
import * as vscode from 'vscode';
import {
  SURVEY_COMMAND,
  KEY_REQUEST,
  SETTINGS_REQUEST,
  DOCTOR_COMMAND,
  PIN_COMMAND,
  type Report,
} from '../../server/src/lsp/messages.ts';
import { folderFor, hintsFor } from './folders.ts';
import { OPEN_SETTINGS, offer } from './remedies.ts';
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
        .catch((error: Error) =>
          cancellation.isCancellationRequested ? undefined : { ok: false, headline: error.message, text: '' },
        ),
  );
  if (!answer) return undefined;
  output.replace(answer.text);
  const show = answer.ok ? vscode.window.showInformationMessage : vscode.window.showErrorMessage;
  void offer(show, answer.headline, [{ title: 'Show details', command: 'corral.showOutput' }]);
  return answer;
}

export const runDoctor = (services: Services, uri?: vscode.Uri): Promise<Report | undefined> =>
  report(services, DOCTOR_COMMAND, 'Checking the jail, the tests and the models', uri);
export const runPin = (services: Services, uri?: vscode.Uri): Promise<Report | undefined> =>
  report(services, PIN_COMMAND, 'Pinning the tests', uri);

export const runSurvey = (services: Services): Promise<Report | undefined> =>
  report(services, SURVEY_COMMAND, 'Surveying the workspace, for about two minutes', undefined);

export async function exportKey({ server }: Services): Promise<void> {
  const folder = await folderFor(undefined, false);
  const defaultUri = folder && vscode.Uri.joinPath(folder, 'corral-key.pem');
  const target = await vscode.window.showSaveDialog({ title: 'Export the public key that verifies your records', defaultUri });
  if (target) await vscode.workspace.fs.writeFile(target, Buffer.from(await server.request<string>(KEY_REQUEST, {})));
}

/** Says now what the next audit would refuse. */
export async function checkSettings({ server, models }: Services): Promise<void> {
  const problem = await server.request<string | null>(SETTINGS_REQUEST, { settings: userSettings(), keys: await models.keys() });
  if (problem) void offer(vscode.window.showWarningMessage, problem, [OPEN_SETTINGS]);
}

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
