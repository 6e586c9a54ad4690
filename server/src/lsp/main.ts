/** The language server: wires the protocol to the auditor. */
import { createConnection, ErrorCodes, ResponseError, TextDocuments, TextDocumentSyncKind } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import * as z from 'zod';
import { version } from '../installation.ts';
import { userSettingsSchema } from '../project/user.ts';
import { Auditor, refused } from './auditor.ts';
import { AUDIT_COMMAND, type InitializationOptions, TRUST_GRANTED } from './messages.ts';

const auditArguments = z.tuple([z.string().startsWith('file:'), z.object({ settings: userSettingsSchema.default({}), hints: z.record(z.string(), z.string()).optional() }).optional()]);

const connection = createConnection();
const documents = new TextDocuments(TextDocument);
const auditor = new Auditor(connection);
let trusted = true;

connection.onInitialize(({ initializationOptions }) => {
  trusted = (initializationOptions as InitializationOptions | undefined)?.trusted !== false;
  return {
    serverInfo: { name: 'Corral', version },
    capabilities: {
      textDocumentSync: TextDocumentSyncKind.Incremental,
      executeCommandProvider: { commands: [AUDIT_COMMAND], workDoneProgress: true },
    },
  };
});

connection.onNotification(TRUST_GRANTED, () => {
  trusted = true;
});

connection.onExecuteCommand(async ({ arguments: given }, token, progress) => {
  const parsed = auditArguments.safeParse(given);
  if (!parsed.success) throw new ResponseError(ErrorCodes.InvalidParams, `${AUDIT_COMMAND} takes a file's URI and settings: ${z.prettifyError(parsed.error)}`);
  if (!trusted) return refused({ code: 'untrusted', message: "Corral runs this project's tests, so it needs you to trust the workspace first." });
  const [uri, options] = parsed.data;
  const cancel = new AbortController();
  token.onCancellationRequested(() => cancel.abort());
  return auditor.audit(uri, options ?? {}, progress, cancel);
});

documents.onDidChangeContent(({ document }) => auditor.noteText(document.uri, document.getText()));
connection.onShutdown(() => auditor.cancel());
documents.listen(connection);
connection.listen();
