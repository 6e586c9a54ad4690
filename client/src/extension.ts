/** The extension's entry point. It registers commands; the server starts when one is used. */
import * as vscode from 'vscode';
import { DISMISS_PROMPT } from '../../server/src/lsp/messages.ts';
import { auditFile } from './audit.ts';
import { promptToDismiss } from './fixes.ts';
import { Server } from './server.ts';

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const services = { server: (server = new Server(context)), output: vscode.window.createOutputChannel('Corral') };
  context.subscriptions.push(
    services.output,
    vscode.commands.registerCommand(DISMISS_PROMPT, promptToDismiss),
    vscode.commands.registerCommand('corral.auditFile', (uri?: unknown) =>
      auditFile(services, uri instanceof vscode.Uri ? uri : undefined),
    ),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
