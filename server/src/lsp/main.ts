/** The language server: wires the protocol to the auditor and the marks. */
import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  createConnection,
  DidChangeWatchedFilesNotification,
  TextDocuments,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { version } from '../installation.ts';
import { codeActions, codeLenses } from './actions.ts';
import { Auditor } from './auditor.ts';
import { Checker } from './checker.ts';
import { COMMANDS, execute, type Services } from './commands.ts';
import { Editor, pathOf } from './editor.ts';
import { hover } from './hover.ts';
import { type InitializationOptions, TRUST_GRANTED } from './messages.ts';
import { abortedBy, serveRequests } from './requests.ts';

const connection = createConnection();
const documents = new TextDocuments(TextDocument);
const editor = new Editor(connection, documents);
const services: Services = { editor, auditor: new Auditor(editor), checker: new Checker(editor), isTrusted: true };
let [watchesFiles, checksOnSave] = [false, false];

connection.onInitialize(({ initializationOptions, capabilities }) => {
  const { trusted = true, canPrompt = false, checkOnSave = !canPrompt } = (initializationOptions ?? {}) as InitializationOptions;
  services.isTrusted = trusted;
  [watchesFiles, checksOnSave] = [capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration ?? false, checkOnSave];
  editor.abilities = { isRich: canPrompt, refreshesLenses: capabilities.workspace?.codeLens?.refreshSupport ?? false };
  return {
    serverInfo: { name: 'Corral', version },
    capabilities: {
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
      executeCommandProvider: { commands: COMMANDS, workDoneProgress: true },
      codeActionProvider: { codeActionKinds: ['quickfix'] },
      codeLensProvider: {},
      hoverProvider: true,
      workspace: { fileOperations: { didRename: { filters: [{ scheme: 'file', pattern: { glob: '**/*' } }] } } },
    },
  };
});

// A test may be changed or deleted outside the editor.
connection.onInitialized(() => {
  if (watchesFiles)
    void connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] });
});
connection.onDidChangeWatchedFiles(({ changes }) => changes.forEach(({ uri }) => editor.noteChange(uri)));

connection.workspace.onDidRenameFiles(({ files }) => {
  for (const { oldUri, newUri } of files) editor.workspace.noteRename(pathOf(oldUri), pathOf(newUri));
});

// Corral's own extension asks for the check, with the user's settings.
documents.onDidSave(({ document: { uri } }) => {
  if (checksOnSave && services.isTrusted && uri.startsWith('file:')) void services.checker.checkTestFile(uri, {});
});

connection.onNotification(TRUST_GRANTED, () => {
  services.isTrusted = true;
});

connection.onExecuteCommand((request, token, progress) => execute(services, request, abortedBy(token), progress));

connection.onCodeAction(async ({ textDocument: { uri }, range, context }) => {
  const marks = await editor.standingAt(uri);
  return marks ? codeActions(uri, marks, range.start, context.diagnostics, editor.abilities.isRich) : [];
});

connection.onCodeLens(async ({ textDocument: { uri } }) => {
  const marks = await editor.standingAt(uri);
  return marks ? codeLenses(uri, marks) : [];
});

connection.onHover(async ({ textDocument: { uri }, position }) => {
  const marks = (services.auditor.isRunning ? editor.shownAt(uri) : undefined) ?? (await editor.standingAt(uri));
  return marks && hover(marks, position);
});

serveRequests(editor);
connection.onShutdown(async () => void (await Promise.all([services.auditor.close(), services.checker.close()])));
documents.listen(connection);
connection.listen();
