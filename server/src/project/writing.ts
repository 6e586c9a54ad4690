/** Writes into the user's project: all the files of an edit, or none. */
import { accessSync, constants, existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { foldersUpFrom, realPathOf } from '../jail/paths.ts';
import type { Source } from '../syntax/source.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';

export interface Edit {
  /** Undefined for a new file. */
  before: Source | undefined;
  after: Source;
}

/** A full disk is the machine's fault, and is reported as it is everywhere else. */
function refusalFor(path: string, error: unknown): unknown {
  if ((error as NodeJS.ErrnoException).code === 'ENOSPC') return error;
  return new UsageError(`${path} cannot be written, so nothing was changed. Make its folder writable. (${messageOf(error)})`);
}

/** A file is replaced as a whole, so it is its folder that must allow it. */
export function checkWritable(root: string, edits: Edit[]): void {
  for (const { after } of edits) {
    const file = join(root, after.path);
    try {
      accessSync(foldersUpFrom(dirname(realPathOf(file) ?? file)).find(existsSync) ?? root, constants.W_OK);
    } catch (error) {
      throw refusalFor(after.path, error);
    }
  }
}

export function writeEdits(root: string, edits: Edit[]): void {
  checkWritable(root, edits);
  const undoes: (() => void)[] = [];
  for (const { before, after } of edits) {
    const file = join(root, after.path);
    try {
      const madeFolder = mkdirSync(dirname(file), { recursive: true });
      if (madeFolder) undoes.push(() => rmSync(madeFolder, { recursive: true }));
      writeFileAtomic.sync(file, after.bytes);
      undoes.push(() => (before ? writeFileAtomic.sync(file, before.bytes) : rmSync(file)));
    } catch (error) {
      for (const undo of undoes.reverse()) undo();
      throw refusalFor(after.path, error);
    }
  }
}
