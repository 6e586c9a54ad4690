/** Starts the language server when it is first needed. The client library restarts it after a crash. */
import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import {
  DISMISS_HARMLESS_COMMAND,
  ADD_SERVICE_COMMAND,
  ASK_MODEL_REQUEST,
  AUDIT_COMMAND,
  type AuditOptions,
  DISMISS_COMMAND,
  type EditAnswer,
  FILE_TALLY,
  type FileTally,
  type InitializationOptions,
  INSERT_COMMAND,
  FIRST_TEST_COMMAND,
  LENT_MODELS_REQUEST,
  RESTORE_COMMAND,
  TRUST_GRANTED,
} from '../../server/src/lsp/messages.ts';
import { saveAndReveal } from './fixes.ts';
import { runOptionsFor } from './folders.ts';
import { askLentModel, lentModels } from './lending.ts';

const EDITS = [
  INSERT_COMMAND,
  DISMISS_COMMAND,
  DISMISS_HARMLESS_COMMAND,
  RESTORE_COMMAND,
  FIRST_TEST_COMMAND,
  ADD_SERVICE_COMMAND,
];

export class Server {
  /** A lens asked for an audit; a quick fix made its edit; the server is up; a file's marks changed. */
  onAudit: (uri: vscode.Uri, options: AuditOptions) => unknown = () => undefined;
  onEdit: () => void = () => undefined;
  onStart: () => void = () => undefined;
  onTally: (tally: FileTally) => void = () => undefined;
  private readonly context: vscode.ExtensionContext;
  private creating: Promise<LanguageClient> | undefined;

  constructor(context: vscode.ExtensionContext) {
    this.context = context;
    context.subscriptions.push(
      vscode.workspace.onDidGrantWorkspaceTrust(async () => (await this.creating)?.sendNotification(TRUST_GRANTED)),
    );
  }

  get isStarted(): boolean {
    return this.creating !== undefined;
  }

  async started(): Promise<LanguageClient> {
    const isFirst = !this.isStarted;
    const client = await (this.creating ??= this.create());
    await client.start();
    if (isFirst) this.onStart();
    return client;
  }

  async request<Answer>(method: string, parameters: object, cancellation?: vscode.CancellationToken): Promise<Answer> {
    const client = await this.started();
    return cancellation ? client.sendRequest(method, parameters, cancellation) : client.sendRequest(method, parameters);
  }

  async stop(): Promise<void> {
    const client = await this.creating;
    if (client?.isRunning()) await client.stop();
  }

  /** The library takes longer to load than all the rest of the extension, so it is loaded only here. */
  private async create(): Promise<LanguageClient> {
    const { LanguageClient, TransportKind } = await import('vscode-languageclient/node');
    const log = vscode.window.createOutputChannel('Corral Server', { log: true });
    this.context.subscriptions.push(log);
    const client = new LanguageClient(
      'corral',
      'Corral',
      { module: this.context.asAbsolutePath('dist/server/lsp.cjs'), transport: TransportKind.ipc },
      {
        documentSelector: [{ scheme: 'file' }],
        outputChannel: log,
        initializationOptions: (): InitializationOptions => ({ trusted: vscode.workspace.isTrusted, canPrompt: true }),
        middleware: {
          executeCommand: async (command, args: unknown[], next): Promise<unknown> => {
            if (command === AUDIT_COMMAND) return this.onAudit(vscode.Uri.parse(String(args[0])), args[1] ?? {});
            if (!EDITS.includes(command)) return next(command, args);
            // Inserting a test may have to check it again, with the user's settings.
            const all =
              command === INSERT_COMMAND ? [args[0], args[1], await runOptionsFor(vscode.Uri.parse(String(args[0])))] : args;
            const edit = (): Thenable<EditAnswer> =>
              vscode.window.withProgress(
                { location: vscode.ProgressLocation.Window, title: 'Corral' },
                async () => (await next(command, all)) as EditAnswer,
              );
            return saveAndReveal(async () => edit()).finally(() => this.onEdit());
          },
        },
      },
    );
    client.onNotification(FILE_TALLY, (tally: FileTally) => this.onTally(tally));
    client.onRequest(LENT_MODELS_REQUEST, lentModels);
    client.onRequest(ASK_MODEL_REQUEST, askLentModel);
    return client;
  }
}
