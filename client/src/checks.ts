/** Has a saved test file tried against the open gaps. It interrupts nobody: what it finds is in the marks. */
import * as vscode from 'vscode';
import { CHECK_COMMAND, type CheckAnswer } from '../../server/src/lsp/messages.ts';
import { runOptionsFor } from './folders.ts';
import type { Services } from './services.ts';
import { checksOnSave } from './settings.ts';

const MESSAGE_MS = 8000;

export async function checkSavedTest({ server, output }: Services, uri: vscode.Uri): Promise<void> {
  if (uri.scheme !== 'file' || !checksOnSave() || !vscode.workspace.isTrusted || process.platform === 'win32') return;
  const parameters = { command: CHECK_COMMAND, arguments: [uri.toString(), await runOptionsFor(uri)] };
  const { refusal } = await vscode.window.withProgress({ location: { viewId: 'corral.verdict' } }, () =>
    server.request<CheckAnswer>('workspace/executeCommand', parameters),
  );
  if (refusal === undefined) return;
  output.appendLine(`No gap was tried. ${refusal}`);
  vscode.window.setStatusBarMessage(`Corral tried no gap. ${refusal.split('\n')[0]?.replaceAll('$(', '(')}`, MESSAGE_MS);
}
