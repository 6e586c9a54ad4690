/** Questions about paths that mounting and project discovery share. */
import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';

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
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Whether a path from `root`, which need not exist yet, is still inside it once links are followed. */
export function staysInside(path: string, root: string): boolean {
  for (const each of foldersUpFrom(join(root, path))) {
    const real = realPathOf(each);
    if (real) return isInside(real, realPathOf(root) ?? root);
  }
  return false;
}
