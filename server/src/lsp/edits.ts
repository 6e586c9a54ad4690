/** The edits that a quick fix asks the editor to make: inserting or starting a test, and dismissing a mutant. */
import { isUtf8 } from 'node:buffer';
import { join, posix } from 'node:path';
import { diffLines } from 'diff';
import { parse } from 'jsonc-parser';
import { CreateFile, type Range, TextDocumentEdit, TextEdit, type WorkspaceEdit } from 'vscode-languageserver';
import type { Service } from '../jail/services.ts';
import { withDismissals, type Config, CONFIG_FILE, readConfig } from '../project/config.ts';
import { fromDisk, type ReadFile } from '../project/files.ts';
import { openProject } from '../project/project.ts';
import { checkWritable, type Edit } from '../project/writing.ts';
import { editsFor } from '../proof/apply.ts';
import { dismissalOf } from '../report/dismissal.ts';
import { isHarmless, describeOpinion } from '../report/gaps.ts';
import { withSetting } from '../support/json-edit.ts';
import { Source } from '../syntax/source.ts';
import { UsageError } from '../verdict/refusal.ts';
import { holdingFor, proofsOf, type Running } from '../workspace/checking.ts';
import { rangeOf } from '../workspace/drift.ts';
import { gapMarksOf } from '../workspace/gap-marks.ts';
import { type Mark, isMiss } from '../workspace/marks.ts';
import type { Standing } from '../workspace/standing.ts';
import { testCommandFor, firstTestFor } from '../workspace/tests.ts';
import type { Editor } from './editor.ts';
import type { EditAnswer, Preview } from './messages.ts';

function marksProvenBy({ placed }: Standing, ids: string[]): Mark[] {
  return placed.marks.filter((mark) => isMiss(mark) && ids.includes(mark.mutant.proof ?? ''));
}

export async function previewProofs(editor: Editor, standing: Standing, ids: string[]): Promise<Preview[]> {
  const { root } = standing;
  const edits = await editsFor(root, proofsOf(marksProvenBy(standing, ids)), readerFor(editor, root));
  return edits.map(({ before, after }) => ({
    uri: editor.uriOf(root, after.path),
    before: before?.text ?? '',
    after: after.text,
  }));
}

/** `running` is asked for only where the project has been edited since its audit, and the proofs must be checked again. */
export async function insertProofs(
  editor: Editor,
  standing: Standing,
  ids: string[],
  running: () => Running,
): Promise<EditAnswer> {
  const { root } = standing;
  const marks = marksProvenBy(standing, ids);
  if (marks.length === 0 && standing.placed.marks.some(({ mutant }) => ids.includes(mutant.proof ?? ''))) return { uris: [] };
  if (marks.length === 0) throw new UsageError('The code that this test is for has been edited since its audit. Audit it again.');
  const { proofs, refusals } = await holdingFor(root, marks, running, editor.buffers());
  if (proofs.length === 0)
    throw new UsageError(refusals[0] ? `${refusals[0]} Audit the file again.` : 'Your tests already catch these faults.');
  const edits = await editsFor(root, proofs, readerFor(editor, root));
  const uris = await apply(editor, root, edits, 'Insert proving test');
  const refusal = refusals[0] ? { refusal: `${refusals.join(' ')} The others are in place.` } : {};

  const [{ after } = { after: undefined }] = edits;
  const { source = '', edit, name = '' } = proofs.find(({ file }) => file === after?.path) ?? {};
  // A decorator may stand on many tests, and the line with the name on this one alone.
  const lines = (edit?.text ?? source).split('\n');
  const title = (lines.find((line) => !edit && line.includes(name)) ?? lines[0] ?? '').trim();
  const start = Math.max(
    0,
    after?.text.indexOf(title, edit ? after.text.indexOf(edit.after.split('\n')[0] ?? '', after.text.indexOf(name)) : 0) ?? 0,
  );
  return { uris, ...refusal, reveal: after && rangeOf(after.locate({ start, end: start + title.length })) };
}

/** The id is a gap's, for all of its faults, or a mutant's. */
export async function dismiss(editor: Editor, standing: Standing, id: string, reason: string): Promise<EditAnswer> {
  const ids = gapMarksOf(standing).find(({ gap }) => gap.id === id)?.gap.mutants ?? [id];
  const layer = standing.layers.find(({ mutants }) => ids.every((each) => mutants.has(each)));
  if (!layer?.verdict)
    throw new UsageError(
      layer ? 'Wait for the audit to finish, then dismiss the fault.' : 'That fault is no longer known. Audit the file again.',
    );
  const dismissals = ids.flatMap((each) => layer.mutants.get(each) ?? []).map((mutant) => dismissalOf(mutant, reason));
  return editSettings(editor, standing, 'Dismiss fault', (text) => withDismissals(text, dismissals));
}

/** Dismisses a gap that a model thinks harmless, with its reason. With no id, it is all such gaps of the file. */
export function dismissHarmless(editor: Editor, standing: Standing, id: string | null): Promise<EditAnswer> {
  const gaps = gapMarksOf(standing).filter(({ gap }) => isHarmless(gap) && (id === null || gap.id === id));
  if (gaps.length === 0) throw new UsageError('No model has called that gap harmless.');
  const dismissals = gaps
    .flatMap(({ marks }) => marks)
    .flatMap(({ mutant }) => (mutant.opinion ? dismissalOf(mutant, describeOpinion(mutant.opinion)) : []));
  return editSettings(editor, standing, 'Dismiss as harmless', (text) => withDismissals(text, dismissals));
}

export function restore(editor: Editor, standing: Standing, ids: string[]): Promise<EditAnswer> {
  return editSettings(editor, standing, 'Undo dismissal', (text) => {
    const { dismissed = [] } = (parse(text ?? '{}') ?? {}) as Pick<Config, 'dismissed'>;
    const indices = dismissed.flatMap(({ id }, index) => (ids.includes(id) ? index : []));
    if (indices.length === 0) throw new UsageError(`${CONFIG_FILE} does not dismiss that fault.`);
    if (indices.length === dismissed.length) return withSetting(text, ['dismissed'], undefined);
    return indices.reduceRight((left, index) => withSetting(left, ['dismissed', index], undefined), text ?? '');
  });
}

/** It joins an entry for the same kind of server, if there is one. */
export function addService(editor: Editor, uri: string, service: Service): Promise<EditAnswer> {
  const { root, path, isFolder } = editor.locate(uri);
  return editSettings(editor, { root, path: isFolder ? posix.join(path, CONFIG_FILE) : path }, 'Add a service', (text) => {
    const { services = [] } = (parse(text ?? '{}') ?? {}) as Pick<Config, 'services'>;
    const index = services.findIndex((each) =>
      'use' in each && 'use' in service ? each.use === service.use : each.port === service.port,
    );
    return withSetting(text, ['services', index], { ...services[index], ...service });
  });
}

async function editSettings(
  editor: Editor,
  { root, path: source }: Pick<Standing, 'root' | 'path'>,
  label: string,
  change: (text: string | undefined) => string,
): Promise<EditAnswer> {
  const path = posix.join(readConfig(root, join(root, posix.dirname(source))).folder, CONFIG_FILE);
  const before = readerFor(editor, root)(path);
  return { uris: await apply(editor, root, [{ before, after: new Source(path, Buffer.from(change(before?.text))) }], label) };
}

/** For a folder, it is the first of its source files that has a function and no test file. */
export async function startTest(editor: Editor, uri: string): Promise<EditAnswer> {
  const { root, path, isFolder } = editor.locate(uri);
  const read = readerFor(editor, root);
  const paths = isFolder ? openProject(join(root, path), []).subjects.map(({ source }) => source.path) : [path];
  for (const each of paths) {
    const source = read(each);
    const test = source && (await firstTestFor(source, root, read));
    if (test) return addFirstTest(editor, root, test, testCommandFor(source, root, read));
  }
  throw new UsageError(
    `Corral found no function in ${path || 'this project'} to start a test with, or its test file is there already.`,
  );
}

async function addFirstTest(editor: Editor, root: string, after: Source, command: Edit | undefined): Promise<EditAnswer> {
  const start = after.text.search(/\S[^\n]*(assert|expect|if )[^\n]*\(|\bassert /);
  return {
    uris: await apply(editor, root, [{ before: undefined, after }, ...(command ? [command] : [])], 'Start a test'),
    reveal: rangeOf(after.locate({ start: Math.max(start, 0), end: Math.max(start, 0) })),
  };
}

/** An open file is read as the editor has it, saved or not. */
export function readerFor(editor: Editor, root: string): ReadFile {
  return (path) => {
    const [open, saved] = [editor.documentAt(join(root, path))?.getText(), fromDisk(root)(path)];
    // An editor that takes such a file for UTF-8 puts U+FFFD for each byte that it cannot read, and would save that.
    if (saved && !isUtf8(saved.bytes) && (open === undefined || open.includes('\uFFFD')))
      throw new UsageError(`${path} is not UTF-8, so the editor could damage it. Open it in its own encoding, then try again.`);
    return open === undefined ? saved : new Source(path, Buffer.from(open));
  };
}

/** All in one workspace edit, so that one undo takes it back. */
async function apply(editor: Editor, root: string, edits: Edit[], label: string): Promise<string[]> {
  checkWritable(root, edits);
  const uris = edits.map(({ after }) => editor.uriOf(root, after.path));
  const documentChanges: WorkspaceEdit['documentChanges'] = edits.flatMap((edit, index) => {
    const [uri = '', version = null] = [uris[index], editor.documentAt(join(root, edit.after.path))?.version];
    const change = TextDocumentEdit.create({ uri, version }, textEdits(edit));
    return edit.before ? [change] : [CreateFile.create(uri), change];
  });
  const { applied } =
    edits.length > 0 ? await editor.connection.workspace.applyEdit({ label, edit: { documentChanges } }) : { applied: true };
  if (!applied) throw new UsageError('The editor did not make the edit. Try again.');
  for (const uri of uris) editor.noteChange(uri);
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
