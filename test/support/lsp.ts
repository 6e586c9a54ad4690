// A plain LSP client of `corral lsp --stdio`.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createProtocolConnection } from 'vscode-languageserver/node';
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

  ask(method, path, more) {
    return this.connection.sendRequest(`textDocument/${method}`, { textDocument: { uri: this.uri(path) }, ...more });
  }

  audit(path, options = {}) {
    return this.connection.sendRequest('workspace/executeCommand', {
      command: 'corral.server.audit',
      arguments: [this.uri(path), options],
    });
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
