/** Starts the language server when it is first needed. */
import * as vscode from 'vscode';
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import { AUDIT_COMMAND, type EditAnswer, type InitializationOptions, TRUST_GRANTED } from '../../server/src/lsp/messages.ts';
import { saveAndReveal } from './fixes.ts';

export class Server {
  private readonly context: vscode.ExtensionContext;
  private readonly log: vscode.LogOutputChannel;
  private client: LanguageClient | undefined;

  constructor(context: vscode.ExtensionContext) {
    this.context = context;
    this.log = vscode.window.createOutputChannel('Corral Server', { log: true });
    context.subscriptions.push(
      this.log,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.client?.sendNotification(TRUST_GRANTED)),
    );
  }

  async started(): Promise<LanguageClient> {
    this.client ??= new LanguageClient(
      'corral',
      'Corral',
      { module: this.context.asAbsolutePath('dist/server/lsp.cjs'), transport: TransportKind.ipc },
      {
        documentSelector: [{ scheme: 'file' }],
        outputChannel: this.log,
        initializationOptions: (): InitializationOptions => ({ trusted: vscode.workspace.isTrusted, canPrompt: true }),
        middleware: {
          executeCommand: (command, args, next): unknown =>
            command === AUDIT_COMMAND
              ? next(command, args)
              : saveAndReveal(async () => (await next(command, args)) as EditAnswer),
        },
      },
    );
    await this.client.start();
    return this.client;
  }

  async stop(): Promise<void> {
    if (this.client?.isRunning()) await this.client.stop();
  }
}
