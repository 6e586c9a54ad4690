/** The editor's half of a quick fix: the server makes the edit, and this saves and reveals it. */
import * as vscode from 'vscode';
import type { Range } from 'vscode-languageclient';
import { DISMISS_COMMAND, type EditAnswer } from '../../server/src/lsp/messages.ts';
import type { Place } from '../../server/src/lsp/view-model.ts';
import { plain } from './remedies.ts';

export function rangeFrom({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** In the editor that already has the file, and else in this column, or in the one beside the source. */
export async function reveal({ uri, range }: Pick<Place, 'uri' | 'range'>, isBeside: boolean): Promise<void> {
  const target = vscode.Uri.parse(uri);
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const isTheFile = (tab: vscode.Tab | undefined): boolean =>
    tab?.input instanceof vscode.TabInputText && tab.input.uri.toString() === target.toString();
  const own =
    all.find(({ activeTab }) => isTheFile(activeTab)) ??
    all.find((group) => group.tabs.some(isTheFile) && (!isBeside || group !== activeTabGroup));
  const beside = all.length > 1 ? all.at(-1)?.viewColumn : vscode.ViewColumn.Beside;
  const viewColumn = own?.viewColumn ?? (isBeside ? beside : all[0]?.viewColumn);
  await vscode.window.showTextDocument(target, { selection: range && rangeFrom(range), viewColumn, preview: !isBeside });
}

let lastEdit: Promise<unknown> = Promise.resolve();

/** Edits take turns. A file that had unsaved changes is left unsaved: they are the user's to keep or drop. */
export function saveAndReveal(edit: () => Promise<EditAnswer>): Promise<EditAnswer> {
  const answer = lastEdit.then(() => editNow(edit));
  lastEdit = answer.catch(() => undefined);
  return answer;
}

async function editNow(edit: () => Promise<EditAnswer>): Promise<EditAnswer> {
  const unsaved = new Set(vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri.toString()));
  const answer = await edit();
  if (answer.refusal) void vscode.window.showErrorMessage(plain(answer.refusal));
  const documents = await Promise.all(answer.uris.map((uri) => vscode.workspace.openTextDocument(vscode.Uri.parse(uri))));
  for (const document of documents) if (!unsaved.has(document.uri.toString())) await document.save();
  if (answer.uris[0] && answer.reveal) await reveal({ uri: answer.uris[0], range: answer.reveal }, true);
  return answer;
}

export async function promptToDismiss(uri: string, id: string): Promise<void> {
  const reason = await vscode.window.showInputBox({
    title: 'Dismiss',
    prompt: 'Why need no test notice it? The reason goes into corral.json and into the verdict.',
    validateInput: (text) => (text.trim() ? undefined : 'A reason is needed.'),
  });
  if (reason) await vscode.commands.executeCommand(DISMISS_COMMAND, uri, id, reason.trim());
}
