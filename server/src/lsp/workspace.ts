/** The files that the editor knows, their marks, and the publishing of those. */
import { statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Connection, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { realPathOf } from '../jail/paths.ts';
import { languageOf } from '../languages/registry.ts';
import { fromDisk } from '../project/files.ts';
import { savedSource } from '../project/project.ts';
import { findRoot } from '../project/root.ts';
import { diagnosticsOf, fileTallyOf } from './diagnostics.ts';
import { Marks } from './marks.ts';
import { restoreMarks, restoreTestMarks } from './memory.ts';
import { FILE_TALLY } from './messages.ts';
import type { TestMarks } from './test-marks.ts';

const PUBLISH_MS = 100;

/** Files are known by their real paths, since the editor may reach them through a link. */
export function pathOf(uri: string): string {
  const { fsPath } = URI.parse(uri);
  return realPathOf(fsPath) ?? fsPath;
}

export class Workspace {
  /** What the editor can do beyond the protocol's least. */
  abilities = { isRich: false, refreshesLenses: false };
  readonly connection: Connection;
  private readonly documents: TextDocuments<TextDocument>;
  /** By URI, each document's text when it was opened or last saved. */
  private readonly savedTexts = new Map<string, string>();
  private readonly marks = new Map<string, Marks>();
  private readonly testMarks = new Map<string, TestMarks>();
  /** By a project's real root, the route by which the editor reaches it. */
  private readonly routes = new Map<string, string>();
  private readonly due = new Set<string>();
  private timer: NodeJS.Timeout | undefined;

  constructor(connection: Connection, documents: TextDocuments<TextDocument>) {
    this.connection = connection;
    this.documents = documents;
    const noteSaved = ({ document }: { document: TextDocument }): void => {
      this.savedTexts.set(document.uri, document.getText());
      this.noteText(document.uri, this.textOf(document));
    };
    documents.onDidOpen(noteSaved);
    documents.onDidSave(noteSaved);
    documents.onDidChangeContent(({ document }) => this.noteText(document.uri, this.textOf(document)));
    documents.onDidClose(({ document }) => {
      this.savedTexts.delete(document.uri);
      this.noteText(document.uri, undefined);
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
    return this.documents.all().find(({ uri }) => uri.startsWith('file:') && pathOf(uri) === file);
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

  /** The first time that a file is met, its marks are brought back from earlier audits. */
  marksAt(uri: string): Marks | undefined {
    if (!uri.startsWith('file:') || !languageOf(pathOf(uri))) return undefined;
    const { root, path } = this.locate(uri);
    return this.marksOf(root, path);
  }

  marksOf(root: string, path: string): Marks {
    const file = join(root, path);
    const known = this.marks.get(file);
    if (known) return known;
    const marks = restoreMarks(root, path) ?? new Marks(root, path);
    marks.noteText(this.textAt(file));
    this.marks.set(file, marks);
    const tests = this.testMarks.get(file) ?? restoreTestMarks(root, path);
    if (tests) this.markTests(root, path, tests);
    if (marks.layers.length > 0) this.publishSoon(marks);
    return marks;
  }

  markTests(root: string, path: string, tests: TestMarks): void {
    this.testMarks.set(join(root, path), tests);
    this.publishSoon(this.marksOf(root, path));
  }

  publishSoon({ root, path }: Marks): void {
    this.due.add(join(root, path));
    this.timer ??= setTimeout(() => this.publish(), PUBLISH_MS);
  }

  publish(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const marks of [...this.due].flatMap((file) => this.marks.get(file) ?? [])) {
      const [file, uri] = [join(marks.root, marks.path), this.uriOf(marks.root, marks.path)];
      const onTests = this.testMarks.get(file)?.diagnostics(this.textAt(file)) ?? [];
      void this.connection.sendDiagnostics({ uri, diagnostics: [...diagnosticsOf(marks), ...onTests] });
      if (this.abilities.isRich) void this.connection.sendNotification(FILE_TALLY, fileTallyOf(uri, marks));
    }
    if (this.due.size > 0 && this.abilities.refreshesLenses)
      this.connection.sendRequest('workspace/codeLens/refresh').catch(() => undefined);
    this.due.clear();
  }

  /** An editor reads a file that is not UTF-8 in a way that it does not tell. Until that is edited, the disk speaks for it. */
  private textOf(document: TextDocument): string {
    const [{ uri }, text] = [document, document.getText()];
    const saved = uri.startsWith('file:') && text === this.savedTexts.get(uri) ? savedSource(uri, pathOf(uri)) : undefined;
    return saved && !saved.canEncode(text) ? saved.text : text;
  }

  private noteText(uri: string, text: string | undefined): void {
    const marks = this.marksAt(uri);
    if (!marks) return;
    const isMarked = marks.layers.length > 0 || this.testMarks.has(join(marks.root, marks.path));
    marks.noteText(text ?? (isMarked ? fromDisk(marks.root)(marks.path)?.text : undefined));
    if (isMarked) this.publishSoon(marks);
  }
}
