/** Gutter marks and the status bar item. */
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { FileTally } from '../../server/src/lsp/messages.ts';
import type { Server } from './server.ts';

const KINDS = ['caught', 'missed', 'unrun'] as const;

export class Indicators {
  private readonly byUri = new Map<string, FileTally>();
  private readonly item = vscode.window.createStatusBarItem('corral.status', vscode.StatusBarAlignment.Left);
  private readonly decorations: [(typeof KINDS)[number], vscode.TextEditorDecorationType][];
  private running: string | undefined;

  constructor(context: vscode.ExtensionContext, server: Server, onChange: () => void) {
    this.item.name = 'Corral';
    this.decorations = KINDS.map((kind) => [
      kind,
      vscode.window.createTextEditorDecorationType({
        gutterIconPath: context.asAbsolutePath(`media/gutter-${kind}.svg`),
        gutterIconSize: 'contain',
      }),
    ]);
    server.onTally = (tally): void => {
      this.byUri.set(vscode.Uri.parse(tally.uri).toString(), tally);
      this.draw();
      onChange();
    };
    context.subscriptions.push(
      this.item,
      ...this.decorations.map(([, type]) => type),
      vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
      vscode.window.onDidChangeActiveTextEditor(() => this.draw()),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('corral.gutter') && this.draw()),
    );
  }

  /** Whether a file has been audited. */
  has(uri: vscode.Uri): boolean {
    const { caught = 0, missed = 0, stale = 0, edited = 0, waiting = 0 } = this.byUri.get(uri.toString()) ?? {};
    return caught + missed + stale + edited + waiting > 0;
  }

  showRunning(text: string | undefined): void {
    if ((text === undefined) !== (this.running === undefined))
      void vscode.commands.executeCommand('setContext', 'corral.running', text !== undefined);
    this.running = text;
    this.drawItem();
  }

  private draw(): void {
    const isWanted = vscode.workspace.getConfiguration('corral').get('gutter', true);
    for (const editor of vscode.window.visibleTextEditors) {
      const gutter = isWanted ? this.byUri.get(editor.document.uri.toString())?.gutter : undefined;
      for (const [kind, type] of this.decorations)
        editor.setDecorations(type, gutter?.[kind].map((line) => new vscode.Range(line, 0, line, 0)) ?? []);
    }
    this.drawItem();
  }

  private drawItem(): void {
    const { item, running } = this;
    const uri = vscode.window.activeTextEditor?.document.uri;
    const {
      caught = 0,
      missed = 0,
      stale = 0,
      waiting = 0,
      edited = 0,
      caughtSince = 0,
      failure,
    } = this.byUri.get(uri?.toString() ?? '') ?? {};
    if (running !== undefined)
      Object.assign(item, { text: '$(sync~spin) Corral', tooltip: `${running}. Click to cancel.`, command: 'corral.cancel' });
    else if (failure !== undefined)
      Object.assign(item, { text: '$(warning) Not audited', tooltip: `Corral: ${failure}`, command: 'corral.showFile' });
    else if (uri && this.has(uri)) {
      const total = caught + missed;
      const parts = [
        total > 0 && `${caught} of ${total} caught`,
        waiting > 0 && `${waiting} not tried`,
        stale > 0 && `${stale} stale`,
        edited > 0 && `${edited} edited`,
      ];
      const since = caughtSince > 0 ? `. ${caughtSince} of them were caught since its signed record` : '';
      Object.assign(item, {
        text: `$(${missed + waiting + stale + edited > 0 ? 'beaker' : 'pass'}) ${parts.filter(Boolean).join(', ')}`,
        tooltip: `Corral: the faults planted in ${posix.basename(uri.path)} that its tests catch${since}`,
        command: 'corral.showFile',
      });
    } else return item.hide();
    item.show();
  }
}
