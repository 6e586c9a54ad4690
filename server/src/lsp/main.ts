/** The language server: wires the protocol to the auditor and the marks. */
import { createConnection, TextDocuments, TextDocumentSyncKind } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { version } from '../installation.ts';
import { codeActions, codeLenses } from './actions.ts';
import { Auditor } from './auditor.ts';
import { COMMANDS, execute, type Services } from './commands.ts';
import { hover } from './hover.ts';
import { type InitializationOptions, TRUST_GRANTED } from './messages.ts';
import { abortedBy, serveRequests } from './requests.ts';
import { Workspace } from './workspace.ts';

const connection = createConnection();
const documents = new TextDocuments(TextDocument);
const workspace = new Workspace(connection, documents);
const services: Services = { workspace, auditor: new Auditor(workspace), isTrusted: true };

connection.onInitialize(({ initializationOptions, capabilities }) => {
  const { trusted = true, canPrompt = false } = (initializationOptions ?? {}) as InitializationOptions;
  services.isTrusted = trusted;
  workspace.abilities = { isRich: canPrompt, refreshesLenses: capabilities.workspace?.codeLens?.refreshSupport ?? false };
  return {
    serverInfo: { name: 'Corral', version },
    capabilities: {
      textDocumentSync: TextDocumentSyncKind.Incremental,
      executeCommandProvider: { commands: COMMANDS, workDoneProgress: true },
      codeActionProvider: { codeActionKinds: ['quickfix'] },
      codeLensProvider: {},
      hoverProvider: true,
    },
  };
});

connection.onNotification(TRUST_GRANTED, () => {
  services.isTrusted = true;
});

connection.onExecuteCommand((request, token, progress) => execute(services, request, abortedBy(token), progress));

connection.onCodeAction(({ textDocument: { uri }, range, context }) => {
  const marks = workspace.marksAt(uri);
  return marks ? codeActions(uri, marks, range.start, context.diagnostics, workspace.abilities.isRich) : [];
});

connection.onCodeLens(({ textDocument: { uri } }) => {
  const marks = workspace.marksAt(uri);
  return marks ? codeLenses(uri, marks) : [];
});

connection.onHover(({ textDocument: { uri }, position }) => {
  const marks = workspace.marksAt(uri);
  return marks && hover(marks, position);
});

serveRequests(workspace);
connection.onShutdown(() => services.auditor.close());
documents.listen(connection);
connection.listen();
