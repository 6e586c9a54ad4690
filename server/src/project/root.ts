/** Finds the folder that holds a project: the one that the jail shows, and that every path in a verdict starts from. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { foldersUpFrom, isInside } from '../jail/paths.ts';
import { languages } from '../languages/registry.ts';
import { CONFIG_FILE } from './config.ts';

/**
 * The git top level; without one, the outermost folder that a language knows for a project's; failing that, the
 * folder that the user is in. A marker in the home directory or above is passed over.
 */
export function findRoot(folder: string, cwd = folder): string {
  const candidates = foldersUpFrom(folder).filter((each) => !isInside(homedir(), each) && !['/tmp', '/var/tmp'].includes(each));
  return (
    candidates.find((each) => existsSync(join(each, '.git'))) ??
    candidates.findLast((each) => isProject(each) || existsSync(join(each, CONFIG_FILE))) ??
    (candidates.includes(cwd) ? cwd : folder)
  );
}

export function isProject(folder: string): boolean {
  return languages.some(({ projectFiles }) => projectFiles.some((name) => existsSync(join(folder, name))));
}
