/** The edits that a quick fix asks the editor to make: inserting proving tests, and dismissing a mutant. */
import { isUtf8 } from 'node:buffer';
import { join, posix } from 'node:path';
import { diffLines } from 'diff';
import { CreateFile, type Range, TextDocumentEdit, TextEdit, type WorkspaceEdit } from 'vscode-languageserver';
import { CONFIG_FILE, readConfig, withSetting } from '../project/config.ts';
import { fromDisk, type ReadFile } from '../project/files.ts';
import { checkWritable, type Edit } from '../project/writing.ts';
import { editsFor } from '../proof/apply.ts';
import { Source } from '../syntax/source.ts';
import { unique } from '../support/collections.ts';
import { UsageError } from '../verdict/refusal.ts';
import { rangeOf } from './drift.ts';
import type { Marks } from './marks.ts';
import type { EditAnswer } from './messages.ts';
import type { Workspace } from './workspace.ts';

export async function insertProofs(workspace: Workspace, marks: Marks, ids: string[]): Promise<EditAnswer> {
  const { root, placed } = marks;
  const layers = unique(
    placed.marks.filter(({ mutant, canInsert }) => canInsert && ids.includes(mutant.proof ?? '')).map(({ layer }) => layer),
  );
  const proofs = layers.flatMap((layer) => layer.proofs.filter(({ id }) => ids.includes(id)));
  if (proofs.length === 0)
    throw new UsageError('This file has changed since its audit, so that proving test may no longer hold. Audit it again.');
  const edits = await editsFor(root, proofs, readerFor(workspace, root));
  const uris = await apply(workspace, root, edits, 'Insert proving test');
  for (const { mutant } of placed.marks)
    if (proofs.some(({ kills }) => kills.includes(mutant.id))) marks.update(mutant.id, { outcome: 'killed' });

  const [{ after } = { after: undefined }] = edits;
  const { source = '', edit, name = '' } = proofs.find(({ file }) => file === after?.path) ?? {};
  const [title = ''] = (edit?.text ?? source).split('\n');
  const start = Math.max(
    0,
    after?.text.indexOf(title, edit ? after.text.indexOf(edit.after.split('\n')[0] ?? '', after.text.indexOf(name)) : 0) ?? 0,
  );
  return { uris, reveal: after && rangeOf(after.locate({ start, end: start + title.length })) };
}

export async function dismiss(workspace: Workspace, marks: Marks, id: string, reason: string): Promise<EditAnswer> {
  const { root, layers } = marks;
  const layer = layers.find(({ mutants }) => mutants.has(id));
  if (!layer?.verdict)
    throw new UsageError(
      layer ? 'Wait for the audit to finish, then dismiss the fault.' : 'That fault is no longer known. Audit the file again.',
    );
  const path = posix.join(readConfig(root, join(root, posix.dirname(marks.path))).folder, CONFIG_FILE);
  const before = readerFor(workspace, root)(path);
  const after = new Source(path, Buffer.from(withSetting(before?.text, ['dismissed', -1], { id, reason })));
  const uris = await apply(workspace, root, [{ before, after }], 'Dismiss fault');
  marks.update(id, { outcome: 'ignored', reason });
  return { uris };
}

/** An open file is read as the editor has it, saved or not. */
function readerFor(workspace: Workspace, root: string): ReadFile {
  return (path) => {
    const [open, saved] = [workspace.documentAt(join(root, path))?.getText(), fromDisk(root)(path)];
    // An editor that takes such a file for UTF-8 puts U+FFFD for each byte that it cannot read, and would save that.
    if (saved && !isUtf8(saved.bytes) && (open === undefined || open.includes('\uFFFD')))
      throw new UsageError(`${path} is not UTF-8, so the editor could damage it. Open it in its own encoding, then try again.`);
    return open === undefined ? saved : new Source(path, Buffer.from(open));
  };
}

/** All in one workspace edit, so that one undo takes it back. */
async function apply(workspace: Workspace, root: string, edits: Edit[], label: string): Promise<string[]> {
  checkWritable(root, edits);
  const uris = edits.map(({ after }) => workspace.uriOf(root, after.path));
  const documentChanges: WorkspaceEdit['documentChanges'] = edits.flatMap((edit, index) => {
    const [uri = '', version = null] = [uris[index], workspace.documentAt(join(root, edit.after.path))?.version];
    const change = TextDocumentEdit.create({ uri, version }, textEdits(edit));
    return edit.before ? [change] : [CreateFile.create(uri), change];
  });
  const { applied } =
    edits.length > 0 ? await workspace.connection.workspace.applyEdit({ label, edit: { documentChanges } }) : { applied: true };
  if (!applied) throw new UsageError('The editor did not make the edit. Try again.');
  return uris;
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
