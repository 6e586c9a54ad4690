/** The sidebar: which record it shows, and what its buttons do. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { type AuditAnswer, VIEW_REQUEST } from '../../../server/src/lsp/messages.ts';
import type { RecordView, ViewOptions } from '../../../server/src/lsp/view-model.ts';
import type { Documents } from '../documents.ts';
import { rangeFrom } from '../fixes.ts';
import { folderFor } from '../folders.ts';
import { plain, remediesFor } from '../remedies.ts';
import type { Server } from '../server.ts';
import { userSettings } from '../settings.ts';
import { markup } from './markup.ts';
import { type Action, Page, type State } from './page.ts';

export class VerdictView implements vscode.WebviewViewProvider {
  private readonly state: State = { view: undefined, running: undefined, refusal: undefined, isPicked: false };
  private readonly media: vscode.Uri;
  private panel: vscode.WebviewView | undefined;
  private page: { serial: number; html: string; actions: Action[] } = { serial: 0, html: '', actions: [] };
  /** A file or folder of the project on show, and the record that the user picked. */
  private near: vscode.Uri | undefined;
  private picked: ViewOptions = {};
  private refreshes = 0;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly documents: Documents,
  ) {
    this.media = vscode.Uri.joinPath(context.extensionUri, 'media');
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider('corral.verdict', this),
      vscode.workspace.onDidSaveTextDocument(() => this.refresh()),
    );
  }

  get isVisible(): boolean {
    return this.panel?.visible ?? false;
  }

  resolveWebviewView(panel: vscode.WebviewView): void {
    const { webview } = (this.panel = panel);
    const [nonce, address] = [
      randomUUID(),
      (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(this.media, name)).toString(),
    ];
    webview.options = { enableScripts: true, localResourceRoots: [this.media] };
    webview.html = markup`<!doctype html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
      <link rel="stylesheet" href="${address('view.css')}"></head><body><main></main><script nonce="${nonce}" src="${address('view.js')}"></script></body></html>`.text;
    webview.onDidReceiveMessage(({ serial, action }: { serial?: number; action?: number }) => {
      if (action === undefined) void this.refresh().then(() => this.draw());
      else if (serial === this.page.serial) void this.act(this.page.actions[action]);
    });
    panel.onDidDispose(() => (this.panel = undefined));
  }

  showRunning(running: State['running']): void {
    Object.assign(this.state, { running }, running && { refusal: undefined });
    this.draw();
  }

  async showAnswer(uri: vscode.Uri, answer: AuditAnswer): Promise<void> {
    this.state.refusal = answer.state === 'refused' ? { answer, remedies: remediesFor(answer) } : undefined;
    [this.near, this.picked] = [uri, {}];
    await this.refresh();
  }

  async openRecord(given: vscode.Uri | undefined): Promise<void> {
    const file = given ?? (await this.pickFile('Open a record'));
    if (!file) return;
    [this.picked, this.state.refusal] = [{ record: file.fsPath }, undefined];
    await vscode.commands.executeCommand('corral.verdict.focus');
    await this.refresh();
  }

  async openText(): Promise<void> {
    const view = await this.load();
    if (view?.state === 'verified') await this.documents.showVerdict(view.text);
    else void vscode.window.showInformationMessage('There is no verified verdict to show. Audit a file first.');
  }

  /** Verifies the record again, if anyone is looking. */
  async refresh(): Promise<void> {
    if (!this.isVisible) return;
    const refresh = ++this.refreshes;
    const view = await this.load();
    if (refresh !== this.refreshes) return;
    Object.assign(this.state, { view, isPicked: this.picked.record !== undefined });
    this.draw();
  }

  private async load(): Promise<RecordView | undefined> {
    const near = this.near ?? (await folderFor(undefined, false)) ?? vscode.Uri.file(this.picked.record ?? '/');
    return this.server
      .request<RecordView>(VIEW_REQUEST, { uri: near.toString(), ...this.picked, settings: userSettings() })
      .catch((error: unknown) => {
        void vscode.window.showErrorMessage(plain((error as Error).message));
        return undefined;
      });
  }

  private draw(): void {
    if (!this.isVisible) return;
    const { body, actions } = new Page(this.state);
    this.page = { serial: this.page.serial + Number(body.text !== this.page.html), html: body.text, actions };
    void this.panel?.webview.postMessage({ serial: this.page.serial, html: body.text, progress: this.state.running?.text });
  }

  private async pickFile(title: string): Promise<vscode.Uri | undefined> {
    return (
      await vscode.window.showOpenDialog({
        title,
        canSelectFiles: true,
        canSelectFolders: false,
        defaultUri: await folderFor(this.near, false),
      })
    )?.[0];
  }

  private async act(action: Action | undefined): Promise<void> {
    if (!action) return;
    if ('command' in action) return void (await vscode.commands.executeCommand(action.command, ...(action.args ?? [])));
    if ('go' in action) {
      const { uri, range } = action.go;
      return void (await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection: range && rangeFrom(range) }));
    }
    if ('open' in action) this.picked = { record: String(action.open) };
    else if (action.own === 'latest') this.picked = {};
    else if (action.own === 'key')
      this.picked = { ...this.picked, key: (await this.pickFile("The signer's public key"))?.fsPath };
    else await this.export();
    await this.refresh();
  }

  private async export(): Promise<void> {
    const [{ view }, folder] = [this.state, await folderFor(this.near, false)];
    const defaultUri = folder && vscode.Uri.joinPath(folder, 'corral-record.json');
    const target = await vscode.window.showSaveDialog({ title: 'Export the signed record', defaultUri });
    if (target && view?.state === 'verified') await vscode.workspace.fs.writeFile(target, Buffer.from(view.envelope));
  }
}
