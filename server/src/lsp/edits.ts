/** The edits that a quick fix asks the editor to make: inserting proving tests, and dismissing a mutant. */
import { join, posix } from 'node:path';
import { diffLines } from 'diff';
import {
  type Connection,
  CreateFile,
  type Range,
  TextDocumentEdit,
  type TextDocuments,
  TextEdit,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { CONFIG_FILE, readConfig, withSetting } from '../project/config.ts';
import { type Edit, editsFor, fromDisk, type ReadFile } from '../proof/apply.ts';
import { Source } from '../syntax/source.ts';
import { UsageError } from '../verdict/refusal.ts';
import { type Marks, rangeOf } from './marks.ts';
import type { EditAnswer } from './messages.ts';

export class Editor {
  private readonly connection: Connection;
  private readonly documents: TextDocuments<TextDocument>;

  constructor(connection: Connection, documents: TextDocuments<TextDocument>) {
    this.connection = connection;
    this.documents = documents;
  }

  async insert(uri: string, marks: Marks, ids: string[]): Promise<EditAnswer> {
    const { root, verdict } = marks.audit ?? {};
    const proofs = verdict?.proofs.filter(({ id }) => ids.includes(id)) ?? [];
    if (!root || !verdict || proofs.length === 0)
      throw new UsageError('That proving test is no longer known. Audit the file again.');
    const edits = await editsFor(root, verdict, proofs, this.reader(uri, marks));
    const uris = await this.apply(uri, marks, edits, 'Insert proving test');
    for (const id of proofs.flatMap(({ kills }) => kills)) marks.results.set(id, { outcome: 'killed' });

    const [{ after } = { after: undefined }] = edits;
    const title = proofs.find(({ file }) => file === after?.path)?.source.split('\n')[0] ?? '';
    const start = after?.text.indexOf(title) ?? 0;
    return { uris, reveal: after && rangeOf(after.locate({ start, end: start + title.length })) };
  }

  async dismiss(uri: string, marks: Marks, id: string, reason: string): Promise<EditAnswer> {
    const { root } = marks.audit ?? {};
    if (!root) throw new UsageError('Wait for the audit to finish, then dismiss the fault.');
    const { folder } = readConfig(root, join(root, posix.dirname(marks.file.source.path)));
    const path = posix.join(folder, CONFIG_FILE);
    const before = this.reader(uri, marks)(path);
    const text = withSetting(before?.text, ['dismissed', -1], { id, reason });
    const uris = await this.apply(uri, marks, [{ before, after: new Source(path, Buffer.from(text)) }], 'Dismiss fault');
    marks.results.set(id, { outcome: 'ignored', reason });
    return { uris };
  }

  /** By the route that the editor knows, which may go through a link. */
  private uriOf(audited: string, { file }: Marks, path: string): string {
    return URI.file(join(URI.parse(audited).fsPath, '..', posix.relative(posix.dirname(file.source.path), path))).toString();
  }

  /** An open file is read as the editor has it, saved or not. */
  private reader(uri: string, marks: Marks): ReadFile {
    return (path) => {
      const open = this.documents.get(this.uriOf(uri, marks, path));
      return open ? new Source(path, Buffer.from(open.getText())) : fromDisk(marks.audit?.root ?? '')(path);
    };
  }

  /** All in one workspace edit, so that one undo takes it back. */
  private async apply(audited: string, marks: Marks, edits: Edit[], label: string): Promise<string[]> {
    const uris = edits.map(({ after }) => this.uriOf(audited, marks, after.path));
    const documentChanges: WorkspaceEdit['documentChanges'] = edits.flatMap((edit, index) => {
      const uri = uris[index] ?? '';
      const change = TextDocumentEdit.create({ uri, version: this.documents.get(uri)?.version ?? null }, textEdits(edit));
      return edit.before ? [change] : [CreateFile.create(uri), change];
    });
    const { applied } =
      edits.length > 0 ? await this.connection.workspace.applyEdit({ label, edit: { documentChanges } }) : { applied: true };
    if (!applied) throw new UsageError('The editor did not make the edit. Try again.');
    return uris;
  }
}

/** Only the lines that differ, so that cursors and folds elsewhere stay put. */
function textEdits({ before, after }: Edit): TextEdit[] {
  const rangeFor = (start: number, end: number): Range => rangeOf((before ?? after).locate({ start, end }));
  let offset = 0;
  return diffLines(before?.text ?? '', after.text).flatMap(({ added, removed, value }) => {
    if (added) return TextEdit.replace(rangeFor(offset, offset), value);
    offset += value.length;
    return removed ? TextEdit.del(rangeFor(offset - value.length, offset)) : [];
  });
}
