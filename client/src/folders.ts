/** The workspace folder that a command is for, and what other extensions know about it. */
import * as vscode from 'vscode';
import { editorHints, type Hints } from '../../server/src/languages/editor-hints.ts';
import type { AuditOptions } from '../../server/src/lsp/messages.ts';
import { offer } from './remedies.ts';
import { userSettings } from './settings.ts';

/** The workspace folder of a file, or of the active one; else the only folder, or the user's pick. */
export async function folderFor(
  uri = vscode.window.activeTextEditor?.document.uri,
  mayAsk = true,
): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const own = uri && vscode.workspace.getWorkspaceFolder(uri);
  if (own || folders.length === 1 || !mayAsk) return (own ?? folders[0])?.uri;
  if (folders.length > 0) return (await vscode.window.showWorkspaceFolderPick())?.uri;
  void offer(vscode.window.showInformationMessage, 'Open a folder first.', [
    { title: 'Open a folder', command: 'vscode.openFolder' },
  ]);
  return undefined;
}

export function hintsFor(resource: vscode.Uri): Promise<Hints> {
  return editorHints({ resource, extension: async (id) => vscode.extensions.getExtension<unknown>(id)?.activate() });
}

/** What running this file's tests takes. */
export async function runOptionsFor(resource: vscode.Uri): Promise<AuditOptions> {
  return { settings: userSettings(), hints: await hintsFor(resource) };
}
