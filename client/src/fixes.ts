/** The editor's half of a quick fix: the server makes the edit, and this saves and reveals it. */
import * as vscode from 'vscode';
import type { Range } from 'vscode-languageclient';
import { DISMISS_COMMAND, type EditAnswer } from '../../server/src/lsp/messages.ts';

export function rangeFrom({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** A file that had unsaved changes is left unsaved: they are the user's to keep or drop. */
export async function saveAndReveal(edit: () => Promise<EditAnswer>): Promise<EditAnswer> {
  const unsaved = new Set(vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri.toString()));
  const answer = await edit();
  if (answer.refusal) void vscode.window.showErrorMessage(answer.refusal);
  const documents = await Promise.all(answer.uris.map((uri) => vscode.workspace.openTextDocument(vscode.Uri.parse(uri))));
  for (const document of documents) if (!unsaved.has(document.uri.toString())) await document.save();
  if (documents[0] && answer.reveal) {
    const selection = rangeFrom(answer.reveal);
    await vscode.window.showTextDocument(documents[0], { selection, viewColumn: vscode.ViewColumn.Beside, preview: false });
  }
  return answer;
}

export async function promptToDismiss(uri: string, id: string): Promise<void> {
  const reason = await vscode.window.showInputBox({
    title: 'Dismiss this fault',
    prompt: 'Why need no test notice it? The reason goes into corral.json and into the verdict.',
    validateInput: (text) => (text.trim() ? undefined : 'A reason is needed.'),
  });
  if (reason) await vscode.commands.executeCommand(DISMISS_COMMAND, uri, id, reason.trim());
}
