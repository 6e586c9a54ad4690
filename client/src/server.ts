/** Starts the language server when it is first needed. */
import * as vscode from 'vscode';
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import { type InitializationOptions, TRUST_GRANTED } from '../../server/src/lsp/messages.ts';

export class Server {
  private readonly context: vscode.ExtensionContext;
  private readonly log: vscode.LogOutputChannel;
  private client: LanguageClient | undefined;

  constructor(context: vscode.ExtensionContext) {
    this.context = context;
    this.log = vscode.window.createOutputChannel('Corral Server', { log: true });
    context.subscriptions.push(this.log, vscode.workspace.onDidGrantWorkspaceTrust(() => this.client?.sendNotification(TRUST_GRANTED)));
  }

  async started(): Promise<LanguageClient> {
    this.client ??= new LanguageClient(
      'corral',
      'Corral',
      { module: this.context.asAbsolutePath('dist/server/lsp.cjs'), transport: TransportKind.ipc },
      {
        documentSelector: [{ scheme: 'file' }],
        outputChannel: this.log,
        initializationOptions: (): InitializationOptions => ({ trusted: vscode.workspace.isTrusted }),
      },
    );
    await this.client.start();
    return this.client;
  }

  async stop(): Promise<void> {
    if (this.client?.isRunning()) await this.client.stop();
  }
}
