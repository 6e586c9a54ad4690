/** The sidebar: which file or record it shows, and what its buttons do. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { type AuditAnswer, STANDING_REQUEST, VIEW_REQUEST } from '../../../server/src/lsp/messages.ts';
import type { RecordView, ViewOptions, WorkspaceView } from '../../../server/src/lsp/view-model.ts';
import type { Documents } from '../documents.ts';
import { reveal } from '../fixes.ts';
import { folderFor } from '../folders.ts';
import { plain, remediesFor } from '../remedies.ts';
import type { Server } from '../server.ts';
import { userSettings } from '../settings.ts';
import { type Action, Buttons } from './buttons.ts';
import { FileList } from './files.ts';
import { markup } from './markup.ts';
import { page, type State } from './page.ts';

const REFRESH_MS = 200;

export class VerdictView implements vscode.WebviewViewProvider {
  private readonly state: State = { workspace: undefined, record: undefined, running: undefined, refusal: undefined };
  private readonly extension: vscode.Uri;
  private readonly files = new FileList();
  private readonly tree = vscode.window.createTreeView('corral.files', { treeDataProvider: this.files });
  private panel: vscode.WebviewView | undefined;
  /** Those of the page that is on show, and of the one before, which a click may have been meant for. */
  private buttons = [new Buttons()];
  private html = '';
  /** The file on show, or what was last audited, and the record that the user picked. */
  private near: vscode.Uri | undefined;
  private timer: NodeJS.Timeout | undefined;
  private picked: ViewOptions = {};
  private refreshes = 0;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly documents: Documents,
  ) {
    this.extension = context.extensionUri;
    context.subscriptions.push(
      this.tree,
      this.tree.onDidChangeVisibility(() => this.refreshSoon()),
      vscode.window.registerWebviewViewProvider('corral.verdict', this),
      // Either may have mended the cause of a refusal.
      vscode.workspace.onDidSaveTextDocument(() => this.closeRefusal()),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('corral') && this.closeRefusal()),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor?.document.uri.toString())),
      vscode.window.onDidChangeWindowState(() => this.refreshSoon()),
    );
  }

  /** The file whose standing is on show. */
  get shown(): vscode.Uri | undefined {
    return this.state.workspace?.shown && vscode.Uri.parse(this.state.workspace.shown.uri);
  }

  get isVisible(): boolean {
    return this.panel?.visible ?? false;
  }

  resolveWebviewView(panel: vscode.WebviewView): void {
    const { webview } = (this.panel = panel);
    const nonce = randomUUID();
    const address = (path: string): string => webview.asWebviewUri(vscode.Uri.joinPath(this.extension, path)).toString();
    const localResourceRoots = ['media', 'dist/client'].map((folder) => vscode.Uri.joinPath(this.extension, folder));
    webview.options = { enableScripts: true, localResourceRoots };
    webview.html = markup`<!doctype html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
      <link rel="stylesheet" href="${address('media/view.css')}"></head><body><main></main>
      ${['dist/client/morphdom.js', 'media/view.js'].map((path) => markup`<script nonce="${nonce}" src="${address(path)}"></script>`)}</body></html>`.text;
    webview.onDidReceiveMessage(({ action }: { action?: string }) => {
      if (action !== undefined) return void this.act(this.buttons.map(({ actions }) => actions.get(action)).find(Boolean));
      // The page has loaded, and is empty.
      this.html = '';
      void this.refresh();
    });
    panel.onDidDispose(() => (this.panel = undefined));
  }

  showRunning(running: State['running']): void {
    Object.assign(this.state, { running }, running && { refusal: undefined });
    this.draw();
  }

  /** An audit that nobody asked for does not take the place of a record that the user is reading. */
  async showAnswer(uri: vscode.Uri, answer: AuditAnswer, isUnasked: boolean): Promise<void> {
    this.state.refusal =
      answer.state === 'refused' ? { uri: uri.toString(), answer, remedies: remediesFor(answer, uri) } : undefined;
    this.near = uri;
    if (!isUnasked) this.picked = {};
    await this.refresh();
  }

  /** The standing of the file in the active editor. */
  async showFile(): Promise<void> {
    [this.near, this.picked] = [vscode.window.activeTextEditor?.document.uri, {}];
    await vscode.commands.executeCommand('corral.verdict.focus');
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
    const [newest] = this.state.workspace?.shown?.records ?? [];
    const view = await this.load({ record: newest?.sequence.toString(), ...this.picked });
    if (view?.state === 'verified') await this.documents.showVerdict(view.text);
    else void vscode.window.showInformationMessage('There is no verified verdict to show. Audit a file first.');
  }

  refreshSoon(): void {
    this.timer ??= setTimeout(() => void this.refresh(), REFRESH_MS);
  }

  /** Asks what holds now, or verifies the picked record again, if anyone is looking. */
  async refresh(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.isVisible && !this.tree.visible) return;
    const refresh = ++this.refreshes;
    const workspace = await this.loadWorkspace();
    const record = this.picked.record === undefined ? undefined : await this.load(this.picked);
    if (refresh !== this.refreshes) return;
    // The record has been deleted.
    if (!record) this.picked = {};
    Object.assign(this.state, { workspace, record });
    this.near = this.shown ?? this.near;
    this.files.show(workspace?.files ?? []);
    this.draw();
  }

  private closeRefusal(): void {
    this.state.refusal = undefined;
    this.refreshSoon();
  }

  /** Turning to another audited file leaves a refusal behind. */
  private follow(uri: string | undefined): void {
    const isAudited = this.state.workspace?.files.some((file) => file.uri === uri) ?? false;
    if (isAudited && uri !== this.state.refusal?.uri) this.state.refusal = undefined;
    this.refreshSoon();
  }

  /** The active file if it has been audited, and else the one that was on show. */
  private loadWorkspace(): Promise<WorkspaceView | undefined> {
    const wanted = [vscode.window.activeTextEditor?.document.uri, this.near].flatMap((uri) => uri?.toString() ?? []);
    const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.toString()) ?? [];
    return this.server.request<WorkspaceView>(STANDING_REQUEST, { folders, wanted }).catch(() => undefined);
  }

  private async load(options: ViewOptions): Promise<RecordView | undefined> {
    const near = this.near ?? (await folderFor(undefined, false)) ?? vscode.Uri.file(this.picked.record ?? '/');
    return this.server
      .request<RecordView>(VIEW_REQUEST, { uri: near.toString(), ...options, settings: userSettings() })
      .catch((error: unknown) => {
        void vscode.window.showErrorMessage(plain((error as Error).message));
        return undefined;
      });
  }

  private draw(): void {
    if (!this.isVisible) return;
    const buttons = new Buttons();
    const html = page(this.state, buttons).text;
    if (html === this.html) return;
    this.html = html;
    this.buttons = [buttons, ...this.buttons.slice(0, 1)];
    void this.panel?.webview.postMessage({ html });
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
    if ('go' in action) return reveal(action.go, false);
    if ('open' in action) this.picked = { record: String(action.open) };
    else if (action.own === 'workspace') this.picked = {};
    else if (action.own === 'close') this.state.refusal = undefined;
    else if (action.own === 'key')
      this.picked = { ...this.picked, key: (await this.pickFile("The signer's public key"))?.fsPath };
    else await this.export();
    await this.refresh();
  }

  private async export(): Promise<void> {
    const [{ record: view }, folder] = [this.state, await folderFor(this.near, false)];
    const defaultUri = folder && vscode.Uri.joinPath(folder, 'corral-record.json');
    const target = await vscode.window.showSaveDialog({ title: 'Export the signed record', defaultUri });
    if (target && view?.state === 'verified') await vscode.workspace.fs.writeFile(target, Buffer.from(view.envelope));
  }
}
