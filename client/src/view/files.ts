/** The list of audited files, as a tree of the editor's own. */
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { FileRow } from '../../../server/src/lsp/view-model.ts';
import { count } from '../../../server/src/report/wording.ts';

export const totalOf = ({ caught, missed, stale, waiting }: FileRow): number => caught + missed + stale + waiting;
export const isStale = ({ stale, edited }: FileRow): boolean => stale + edited > 0;

function stateOf(file: FileRow): { text: string; icon: string; colour?: string } {
  if (isStale(file)) return { text: 'stale', icon: 'history' };
  if (file.waiting > 0) return { text: `${file.caught + file.missed} of ${totalOf(file)} tried`, icon: 'circle-large-outline' };
  const tally = `${file.caught} of ${totalOf(file)} caught`;
  return file.gaps > 0
    ? { text: `${count(file.gaps, 'gap')}, ${tally}`, icon: 'warning', colour: 'editorWarning.foreground' }
    : { text: tally, icon: 'pass', colour: 'testing.iconPassed' };
}

export class FileList implements vscode.TreeDataProvider<FileRow> {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;
  private rows: FileRow[] = [];

  show(rows: FileRow[]): void {
    if (JSON.stringify(rows) === JSON.stringify(this.rows)) return;
    this.rows = rows;
    void vscode.commands.executeCommand('setContext', 'corral.hasFiles', rows.length > 1);
    this.changes.fire();
  }

  getChildren(parent?: FileRow): FileRow[] {
    return parent ? [] : this.rows;
  }

  getTreeItem(file: FileRow): vscode.TreeItem {
    const { text, icon, colour } = stateOf(file);
    const { dir, base } = posix.parse(file.label);
    return {
      id: file.uri,
      label: base,
      description: dir ? `${text} · ${dir}` : text,
      tooltip: `${file.label}: ${text}`,
      iconPath: new vscode.ThemeIcon(icon, colour === undefined ? undefined : new vscode.ThemeColor(colour)),
      command: { title: 'Open', command: 'corral.reveal', arguments: [{ uri: file.uri }] },
    };
  }
}
