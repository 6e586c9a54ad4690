// A plain LSP client of `corral lsp --stdio`.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createProtocolConnection } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { cli } from './project.ts';

export class Client {
  diagnostics = new Map();
  versions = 0;

  static async start(folder, env, initializationOptions) {
    const client = Object.assign(new Client(), { folder });
    client.child = spawn(process.execPath, [cli, 'lsp', '--stdio'], {
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const connection = (client.connection = createProtocolConnection(client.child.stdout, client.child.stdin));
    connection.onNotification(
      'textDocument/publishDiagnostics',
      ({ uri, diagnostics }) => void client.diagnostics.set(uri, diagnostics),
    );
    connection.onRequest('workspace/applyEdit', ({ edit }) => client.applyEdit(edit));
    connection.listen();
    await connection.sendRequest('initialize', { processId: null, rootUri: null, capabilities: {}, initializationOptions });
    return client;
  }

  uri(path) {
    return pathToFileURL(join(this.folder, path)).href;
  }

  open(path, text = readFileSync(join(this.folder, path), 'utf8')) {
    void this.connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri: this.uri(path), languageId: '', version: 0, text },
    });
    return text;
  }

  edit(path, text) {
    const textDocument = { uri: this.uri(path), version: ++this.versions };
    void this.connection.sendNotification('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
  }

  /** As an editor that saves at once. */
  applyEdit({ documentChanges }) {
    for (const { textDocument, edits } of documentChanges.filter((change) => change.edits)) {
      const file = fileURLToPath(textDocument.uri);
      const document = TextDocument.create('', '', 0, existsSync(file) ? readFileSync(file, 'utf8') : '');
      this.write(relative(this.folder, file), TextDocument.applyEdits(document, edits));
    }
    return { applied: true };
  }

  /** Changes a file on disk, or with no text deletes it. */
  write(path, text) {
    if (text === undefined) rmSync(join(this.folder, path));
    else writeFileSync(join(this.folder, path), text);
    void this.connection.sendNotification('workspace/didChangeWatchedFiles', { changes: [{ uri: this.uri(path), type: 2 }] });
  }

  rename(from, to) {
    renameSync(join(this.folder, from), join(this.folder, to));
    void this.connection.sendNotification('workspace/didRenameFiles', {
      files: [{ oldUri: this.uri(from), newUri: this.uri(to) }],
    });
  }

  save(path, text) {
    this.write(path, text);
    this.edit(path, text);
    void this.connection.sendNotification('textDocument/didSave', { textDocument: { uri: this.uri(path) } });
  }

  execute(command, path, ...more) {
    return this.connection.sendRequest('workspace/executeCommand', {
      command: `corral.server.${command}`,
      arguments: [this.uri(path), ...more],
    });
  }

  /** What the sidebar would show. */
  standing(...paths) {
    return this.connection.sendRequest('corral/standing', {
      folders: [this.uri('.')],
      wanted: paths.map((path) => this.uri(path)),
    });
  }

  ask(method, path, more) {
    return this.connection.sendRequest(`textDocument/${method}`, { textDocument: { uri: this.uri(path) }, ...more });
  }

  audit(path, options = {}) {
    return this.execute('audit', path, options);
  }

  async lenses(path) {
    return (await this.ask('codeLens', path)).map(({ range, command }) => `${range.start.line + 1}: ${command.title}`);
  }

  async stop() {
    await this.connection.sendRequest('shutdown');
    this.connection.dispose();
    this.child.kill();
  }
}
