/** Keeps the marks up to date with no command: it audits a file that is saved, and, if the user wants, one that is opened. */
import * as vscode from 'vscode';
import type { Auditing } from './audit.ts';
import type { Indicators } from './indicators.ts';
import { auditsOnOpen, auditsOnSave } from './settings.ts';

export class LiveAudits {
  /** By URI, in the order of their turns. The server passes over a file that has nothing stale. */
  private readonly waiting = new Map<string, vscode.Uri>();
  private readonly opened = new Set<string>();
  private current: vscode.Uri | undefined;

  constructor(
    private readonly auditing: Auditing,
    private readonly indicators: Indicators,
  ) {}

  /** Only a file that has marks is audited, so that saving in a large project starts nothing unasked. Those in view may rest on it. */
  noteSave(saved: vscode.Uri): void {
    if (!auditsOnSave()) return;
    const inView = vscode.window.visibleTextEditors.map(({ document }) => document).filter(({ isDirty }) => !isDirty);
    for (const uri of [saved, ...inView.map((document) => document.uri)]) if (this.indicators.has(uri)) this.add(uri);
    // The audit that is running is of a text that is no more.
    if (this.current?.toString() === saved.toString() && !this.auditing.isAsked) void this.auditing.cancel();
    void this.work();
  }

  noteOpen(uri: vscode.Uri | undefined): void {
    if (!auditsOnOpen() || uri?.scheme !== 'file' || !vscode.workspace.getWorkspaceFolder(uri) || this.opened.has(uri.toString()))
      return;
    this.opened.add(uri.toString());
    this.add(uri);
    void this.work();
  }

  private add(uri: vscode.Uri): void {
    if (vscode.workspace.isTrusted) this.waiting.set(uri.toString(), uri);
  }

  /** One at a time, and never beside an audit that the user asked for, which a newer one would cancel. */
  private async work(): Promise<void> {
    if (this.current) return;
    for (const [key, uri] of this.waiting) {
      this.current = uri;
      await this.auditing.idle();
      this.waiting.delete(key);
      await this.auditing.run(uri, { edited: true }).finally(() => (this.current = undefined));
    }
  }
}
