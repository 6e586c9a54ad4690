/** Questions about paths that the jail, the languages and project discovery share. */
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { attempt } from '../support/attempt.ts';

export function isInside(path: string, folder: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The folder and each one above it, ending with `top` or the file system's root. */
export function foldersUpFrom(folder: string, top?: string): string[] {
  const parent = dirname(folder);
  return folder === top || parent === folder ? [folder] : [folder, ...foldersUpFrom(parent, top)];
}

export function realPathOf(path: string): string | undefined {
  return attempt(() => realpathSync.native(path));
}

/** Whether a path from `root`, which need not exist yet, is still inside it once links are followed. */
export function staysInside(path: string, root: string): boolean {
  for (const each of foldersUpFrom(join(root, path))) {
    const real = realPathOf(each);
    if (real) return isInside(real, realPathOf(root) ?? root);
  }
  return false;
}

export function isFile(path: string): boolean {
  return attempt(() => statSync(path, { throwIfNoEntry: false })?.isFile()) ?? false;
}

export function isFolder(path: string): boolean {
  return attempt(() => statSync(path, { throwIfNoEntry: false })?.isDirectory()) ?? false;
}

/** Empty where there is no such file, or it cannot be read. */
export function textOrNothing(path: string): string {
  return (isFile(path) && attempt(() => readFileSync(path, 'utf8'))) || '';
}
