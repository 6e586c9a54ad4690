/** The editor's documents, and the publishing of the workspace's standings on them. */
import { statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Connection, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { realPathOf } from '../jail/paths.ts';
import { languageOf } from '../languages/registry.ts';
import { savedSource } from '../project/project.ts';
import { findRoot } from '../project/root.ts';
import { onceFor } from '../support/collections.ts';
import type { Standing } from '../workspace/standing.ts';
import { Workspace } from '../workspace/workspace.ts';
import { diagnosticsOf, fileTallyOf } from './diagnostics.ts';
import { FILE_TALLY } from './messages.ts';
import { restoreTestMarks, type TestMarks } from './test-marks.ts';

const PUBLISH_MS = 100;

/** Files are known by their real paths, since the editor may reach them through a link. One that is gone is known by its folder's. */
export function pathOf(uri: string): string {
  const { fsPath } = URI.parse(uri);
  return (
    realPathOf(fsPath) ??
    (dirname(fsPath) === fsPath ? fsPath : join(pathOf(URI.file(dirname(fsPath)).toString()), basename(fsPath)))
  );
}

const realPathOfDocument = onceFor(({ uri }: TextDocument) => (uri.startsWith('file:') ? pathOf(uri) : undefined));

export class Editor {
  /** What the editor can do beyond the protocol's least. */
  abilities = { isRich: false, refreshesLenses: false };
  readonly connection: Connection;
  private readonly documents: TextDocuments<TextDocument>;
  /** By URI, each document's text when it was opened or last saved. */
  private readonly savedTexts = new Map<string, string>();
  readonly workspace = new Workspace((file) => this.textAt(file));
  /** Undefined for a file that was looked for and has none. */
  private readonly testMarks = new Map<string, TestMarks | undefined>();
  /** By a project's real root, the route by which the editor reaches it. */
  private readonly routes = new Map<string, string>();
  private readonly due = new Set<Standing>();
  private timer: NodeJS.Timeout | undefined;

  constructor(connection: Connection, documents: TextDocuments<TextDocument>) {
    this.connection = connection;
    this.documents = documents;
    this.workspace.onChange = (standing) => this.publishSoon(standing);
    const noteSaved = ({ document }: { document: TextDocument }): void => {
      this.savedTexts.set(document.uri, document.getText());
      this.noteChange(document.uri);
    };
    documents.onDidOpen(noteSaved);
    documents.onDidSave(noteSaved);
    documents.onDidChangeContent(({ document }) => this.noteChange(document.uri));
    documents.onDidClose(({ document }) => {
      this.savedTexts.delete(document.uri);
      this.noteChange(document.uri);
    });
  }

  /** Finds a file's project, and learns the editor's route to it. */
  locate(uri: string): { root: string; path: string; isFolder: boolean } {
    const file = pathOf(uri);
    const isFolder = statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;
    const root = findRoot(isFolder ? file : dirname(file));
    const route = join(URI.parse(uri).fsPath, relative(file, root));
    if (realPathOf(route) === root) this.routes.set(root, route);
    return { root, path: relative(root, file), isFolder };
  }

  uriOf(root: string, path: string): string {
    return this.documentAt(join(root, path))?.uri ?? URI.file(join(this.routes.get(root) ?? root, path)).toString();
  }

  documentAt(file: string): TextDocument | undefined {
    return this.documents.all().find((document) => realPathOfDocument(document) === file);
  }

  /** Undefined if the file is not open. */
  textAt(file: string): string | undefined {
    const document = this.documentAt(file);
    return document && this.textOf(document);
  }

  /** The text of each open file, by its real path. */
  buffers(): Map<string, string> {
    return new Map(
      this.documents
        .all()
        .filter(({ uri }) => uri.startsWith('file:'))
        .map((each) => [pathOf(each.uri), this.textOf(each)]),
    );
  }

  /** With its marks as they are now. */
  async standingAt(uri: string): Promise<Standing | undefined> {
    return this.meet(uri)?.refresh();
  }

  /** The marks as they were last worked out, if that was for the present text. Under an audit they are never up to date for long. */
  shownAt(uri: string): Standing | undefined {
    const standing = this.meet(uri);
    return standing && standing.text === this.workspace.read(standing.root, standing.path)?.text ? standing : undefined;
  }

  /** The first time, this brings back the marks that a file had. */
  private meet(uri: string): Standing | undefined {
    if (!uri.startsWith('file:') || !languageOf(pathOf(uri))) return undefined;
    const { root, path } = this.locate(uri);
    const file = join(root, path);
    if (!this.testMarks.has(file)) this.markTests(root, path, restoreTestMarks(this.workspace, root, path));
    return this.workspace.standingOf(root, path);
  }

  markTests(root: string, path: string, tests: TestMarks | undefined): void {
    this.testMarks.set(join(root, path), tests);
    if (tests) this.publishSoon(this.workspace.standingOf(root, path));
  }

  /** A document was edited, or a file changed on disk. */
  noteChange(uri: string): void {
    if (!uri.startsWith('file:')) return;
    const standing = this.documents.get(uri) && this.meet(uri);
    this.workspace.noteChange(pathOf(uri));
    if (standing && this.testMarks.get(pathOf(uri))) this.publishSoon(standing);
  }

  publishSoon(standing: Standing): void {
    this.due.add(standing);
    this.timer ??= setTimeout(() => void this.publish(), PUBLISH_MS);
  }

  async publish(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const due = [...this.due];
    this.due.clear();
    for (const standing of due) {
      await standing.refresh();
      const [file, uri] = [join(standing.root, standing.path), this.uriOf(standing.root, standing.path)];
      const onTests = this.testMarks.get(file)?.diagnostics(standing.text) ?? [];
      void this.connection.sendDiagnostics({ uri, diagnostics: [...diagnosticsOf(standing), ...onTests] });
      if (this.abilities.isRich) void this.connection.sendNotification(FILE_TALLY, fileTallyOf(uri, standing));
    }
    if (due.length > 0 && this.abilities.refreshesLenses)
      this.connection.sendRequest('workspace/codeLens/refresh').catch(() => undefined);
  }

  /** An editor reads a file that is not UTF-8 in a way that it does not tell. Until that is edited, the disk speaks for it. */
  private textOf(document: TextDocument): string {
    const [{ uri }, text] = [document, document.getText()];
    const saved = uri.startsWith('file:') && text === this.savedTexts.get(uri) ? savedSource(uri, pathOf(uri)) : undefined;
    return saved && !saved.canEncode(text) ? saved.text : text;
  }
}
