/** Shows each file's rate in the last survey as a badge in the explorer. */
import * as vscode from 'vscode';
import { type Badge, BADGES_REQUEST } from '../../server/src/lsp/messages.ts';
import type { Server } from './server.ts';

export class Badges implements vscode.FileDecorationProvider {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeFileDecorations = this.changes.event;
  private byUri = new Map<string, Badge>();

  constructor(private readonly server: Server) {}

  /** A survey may also have been made in a terminal. */
  async refresh(): Promise<void> {
    const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.toString()) ?? [];
    const isWanted = vscode.workspace.getConfiguration('corral').get('badges', true);
    const badges = isWanted ? await this.server.request<Badge[]>(BADGES_REQUEST, { folders }) : [];
    if (JSON.stringify(badges) === JSON.stringify([...this.byUri.values()])) return;
    this.byUri = new Map(badges.map((badge) => [vscode.Uri.parse(badge.uri).toString(), badge]));
    this.changes.fire(undefined);
  }

  /** A badge holds two characters. */
  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    const { killRate, tooltip } = this.byUri.get(uri.toString()) ?? {};
    if (killRate === undefined) return undefined;
    return { badge: killRate === 1 ? '✓' : String(Math.floor(100 * killRate)), tooltip };
  }
}
