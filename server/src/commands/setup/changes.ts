/** Works out what adding or removing some entries does to the user's files, and does it. */
import { readdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { realPathOf } from '../../jail/paths.ts';
import { fromDisk } from '../../project/files.ts';
import { type Edit, writeEdits } from '../../project/writing.ts';
import { groupBy } from '../../support/collections.ts';
import { Source } from '../../syntax/source.ts';
import type { Entry } from './entries.ts';

export type Direction = 'addedTo' | 'removedFrom';

/** Their paths are absolute. One that leaves no text deletes its file. */
export function editsOf(entries: Entry[], direction: Direction): Edit[] {
  return [...groupBy(entries, ({ file }) => file)].flatMap(([file, own]) => {
    const before = fromDisk('/')(file);
    const text = own.reduce((soFar, entry) => entry[direction](soFar), before?.text ?? '');
    if (text === (before?.text ?? '')) return [];
    return { before, after: new Source(file, before?.encode(text) ?? Buffer.from(text)) };
  });
}

export function carryOut(edits: Edit[]): void {
  // A link leads to a file that the user keeps elsewhere, so it stays.
  const isDeletion = ({ after }: Edit): boolean => after.text === '' && realPathOf(after.path) === after.path;
  const emptied = (edit: Edit): Edit =>
    edit.after.text === '' && edit.after.path.endsWith('.json')
      ? { ...edit, after: new Source(edit.after.path, Buffer.from('{}\n')) }
      : edit;
  writeEdits('/', edits.filter((edit) => !isDeletion(edit)).map(emptied));
  for (const { after } of edits.filter(isDeletion)) {
    const folder = dirname(after.path);
    rmSync(after.path);
    if (basename(after.path) === 'SKILL.md' && readdirSync(folder).length === 0) rmdirSync(folder);
  }
}
