/** Read-only documents that exist only in the editor: the two sides of a mutant's diff, and a verdict as text. */
import { posix } from 'node:path';
import * as vscode from 'vscode';
import { MUTANT_REQUEST, type MutantTexts } from '../../server/src/lsp/messages.ts';
import { sha256Hex } from '../../server/src/support/hash.ts';
import { rangeFrom } from './fixes.ts';
import type { Server } from './server.ts';

const SCHEME = 'corral';

export class Documents implements vscode.Disposable {
  private readonly server: Server;
  private readonly texts = new Map<string, string>();
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) =>
        this.texts.get(uri.query) ?? 'This is from an earlier session. Open it again from Corral.',
    }),
  );

  constructor(server: Server) {
    this.server = server;
  }

  async showMutant(uri: string, id: string): Promise<void> {
    const texts = await this.server.request<MutantTexts | null>(MUTANT_REQUEST, { uri, id });
    if (!texts) return void vscode.window.showInformationMessage('That fault is no longer known. Audit the file again.');
    const name = posix.basename(vscode.Uri.parse(uri).path);
    const sides = [texts.original, texts.mutated].map((text) => this.hold(name, text));
    await vscode.commands.executeCommand('vscode.diff', ...sides, `${name} ↔ mutant ${id}`, {
      selection: rangeFrom(texts.range),
      preview: true,
    });
  }

  async showVerdict(text: string): Promise<void> {
    await vscode.window.showTextDocument(this.hold('verdict.corral', text));
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private hold(name: string, text: string): vscode.Uri {
    const query = sha256Hex(text);
    this.texts.set(query, text);
    return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
  }
}
