/** Opens what a gap leads to: its nearest test, and the read-only diffs of its mutants and proofs. Also a verdict as text. */
import { posix } from 'node:path';
import * as vscode from 'vscode';
import {
  MUTANT_REQUEST,
  type MutantTexts,
  NEAREST_TEST_REQUEST,
  type Preview,
  PREVIEW_REQUEST,
} from '../../server/src/lsp/messages.ts';
import type { Place } from '../../server/src/lsp/view-model.ts';
import { sha256Hex } from '../../server/src/support/hash.ts';
import { rangeFrom, reveal } from './fixes.ts';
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

  async previewProofs(uri: string, ids: string[]): Promise<void> {
    const previews = await this.server.request<Preview[]>(PREVIEW_REQUEST, { uri, ids });
    if (previews.length === 0) void vscode.window.showInformationMessage('That test is in place, or its code has changed.');
    for (const { uri: file, before, after } of previews) {
      const name = posix.basename(vscode.Uri.parse(file).path);
      await vscode.commands.executeCommand(
        'vscode.diff',
        this.hold(name, before),
        this.hold(name, after),
        `${name} ↔ with its proof`,
        { preview: previews.length === 1 },
      );
    }
  }

  async openNearestTest(uri: string, id: string): Promise<void> {
    const place = await this.server.request<Place | null>(NEAREST_TEST_REQUEST, { uri, id });
    if (place) await reveal(place, true);
    else void vscode.window.showInformationMessage('That test is no longer there.');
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
