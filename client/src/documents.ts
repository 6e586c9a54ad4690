/** Opens what a gap leads to: its nearest test, and the read-only diffs of its mutants and proofs. Also a verdict as text. */
import { posix } from 'node:path';
import * as vscode from 'vscode';
import {
  INSERT_COMMAND,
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
/** The manifest shows an Insert button for documents of this scheme. */
const PROOF_SCHEME = 'corral-proof';

export class Documents implements vscode.Disposable {
  private readonly server: Server;
  private readonly texts = new Map<string, string>();
  /** By the query of its right-hand side: the arguments that insert what a preview shows. */
  private readonly previewed = new Map<string, [uri: string, ids: string[]]>();
  private readonly listeners = vscode.Disposable.from(
    ...[SCHEME, PROOF_SCHEME].map((scheme) =>
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        provideTextDocumentContent: (uri) =>
          this.texts.get(uri.query) ?? 'This is from an earlier session. Open it again from Corral.',
      }),
    ),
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
      const proposed = this.hold(name, after).with({ scheme: PROOF_SCHEME });
      this.previewed.set(proposed.query, [uri, ids]);
      await vscode.commands.executeCommand('vscode.diff', this.hold(name, before), proposed, `${name} ↔ with its proof`, {
        preview: previews.length === 1,
      });
    }
  }

  /** For the button in a preview's title bar. */
  async insertPreviewed(): Promise<void> {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    const args = tab?.input instanceof vscode.TabInputTextDiff ? this.previewed.get(tab.input.modified.query) : undefined;
    if (!tab || !args) return;
    await vscode.window.tabGroups.close(tab);
    await vscode.commands.executeCommand(INSERT_COMMAND, ...args);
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
