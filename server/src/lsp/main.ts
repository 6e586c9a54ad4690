/** The language server: wires the protocol to the auditor. */
import {
  createConnection,
  ErrorCodes,
  type ExecuteCommandParams,
  ResponseError,
  TextDocuments,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import * as z from 'zod';
import { version } from '../installation.ts';
import { userSettingsSchema } from '../project/user.ts';
import { UsageError } from '../verdict/refusal.ts';
import { codeActions, hover } from './actions.ts';
import { Auditor, refused } from './auditor.ts';
import { Editor } from './edits.ts';
import type { Marks } from './marks.ts';
import {
  AUDIT_COMMAND,
  DISMISS_COMMAND,
  type EditAnswer,
  type InitializationOptions,
  INSERT_COMMAND,
  TRUST_GRANTED,
} from './messages.ts';

const auditArguments = z.tuple([
  z.string().startsWith('file:'),
  z.object({ settings: userSettingsSchema.default({}), hints: z.record(z.string(), z.string()).optional() }).optional(),
]);

const connection = createConnection();
const documents = new TextDocuments(TextDocument);
const auditor = new Auditor(connection);
const editor = new Editor(connection, documents);
let [trusted, canPrompt] = [true, false];

connection.onInitialize(({ initializationOptions }) => {
  ({ trusted = true, canPrompt = false } = (initializationOptions ?? {}) as InitializationOptions);
  return {
    serverInfo: { name: 'Corral', version },
    capabilities: {
      textDocumentSync: TextDocumentSyncKind.Incremental,
      executeCommandProvider: { commands: [AUDIT_COMMAND, INSERT_COMMAND, DISMISS_COMMAND], workDoneProgress: true },
      codeActionProvider: { codeActionKinds: ['quickfix'] },
      hoverProvider: true,
    },
  };
});

connection.onNotification(TRUST_GRANTED, () => {
  trusted = true;
});

function parsed<Schema extends z.ZodType>(schema: Schema, { command, arguments: given }: ExecuteCommandParams): z.infer<Schema> {
  const result = schema.safeParse(given);
  if (!result.success) throw new ResponseError(ErrorCodes.InvalidParams, `${command}: ${z.prettifyError(result.error)}`);
  return result.data;
}

async function edit(uri: string, make: (marks: Marks) => Promise<EditAnswer>): Promise<EditAnswer> {
  try {
    const marks = auditor.marks.get(uri);
    if (!marks) throw new UsageError('This file has changed since its audit. Audit it again.');
    return await make(marks);
  } catch (error) {
    if (error instanceof UsageError) return { uris: [], refusal: error.message };
    throw error;
  } finally {
    auditor.publish(uri);
  }
}

connection.onExecuteCommand((request, token, progress) => {
  if (request.command === INSERT_COMMAND) {
    const [uri, ids] = parsed(z.tuple([z.string(), z.array(z.string())]), request);
    return edit(uri, (marks) => editor.insert(uri, marks, ids));
  }
  if (request.command === DISMISS_COMMAND) {
    const [uri, id, reason] = parsed(z.tuple([z.string(), z.string(), z.string().trim().min(1)]), request);
    return edit(uri, (marks) => editor.dismiss(uri, marks, id, reason));
  }
  const [uri, options = {}] = parsed(auditArguments, request);
  if (!trusted)
    return refused({
      code: 'untrusted',
      message: "Corral runs this project's tests, so it needs you to trust the workspace first.",
    });
  const cancel = new AbortController();
  token.onCancellationRequested(() => cancel.abort());
  return auditor.audit(uri, options, progress, cancel);
});

connection.onCodeAction(({ textDocument: { uri }, range, context }) => {
  const marks = auditor.marks.get(uri);
  return marks ? codeActions(uri, marks, range, context.diagnostics, canPrompt) : [];
});

connection.onHover(({ textDocument: { uri }, position }) => {
  const marks = auditor.marks.get(uri);
  return marks && hover(marks, position);
});

documents.onDidChangeContent(({ document }) => auditor.noteText(document.uri, document.getText()));
connection.onShutdown(() => auditor.cancel());
documents.listen(connection);
connection.listen();
