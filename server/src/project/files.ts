/** Lists a project's files as git sees them, with or without git, and reads them. */
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { foldersUpFrom, isFile, textOrNothing } from '../jail/paths.ts';
import { languageOf, languages } from '../languages/registry.ts';
import { attempt } from '../support/attempt.ts';
import { compareText } from '../support/collections.ts';
import { Source } from '../syntax/source.ts';
import { trackedThoughIgnored } from './git.ts';

export const INSTALLED = new Set(languages.flatMap((language) => language.installed?.folders ?? []));
const ENVIRONMENT_MARKERS = languages.flatMap((language) => language.installed?.markers ?? []);

interface Rules {
  folder: string;
  rules: Ignore;
}

export function codeFiles(root: string): string[] {
  return filesIn(root, (path) => languageOf(path) !== undefined, true);
}

/** Paths from the root, in order. Hidden folders, installed dependencies and what git ignores are left out. */
export function filesIn(root: string, isWanted: (path: string) => boolean, withLinks: boolean): string[] {
  const found: string[] = [];
  const tracked = new Set(trackedThoughIgnored(root).flatMap((path) => foldersUpFrom(path)));
  const isLeftOut = (path: string, suffix: string, stack: Rules[]): boolean =>
    !tracked.has(path) && isIgnored(path, suffix, stack);
  const visit = (folder: string, inherited: Rules[]): void => {
    const entries = attempt(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? [];
    if (folder !== '.' && entries.some((entry) => ENVIRONMENT_MARKERS.includes(entry.name))) return;
    const own = textOrNothing(join(root, folder, '.gitignore'));
    const stack = own
      ? [...inherited, { folder, rules: ignore({ allowRelativePaths: true, ignorecase: false }).add(own) }]
      : inherited;
    for (const entry of entries) {
      const path = posix.join(folder, entry.name);
      const isPlain = entry.isFile() || (withLinks && entry.isSymbolicLink() && isFile(join(root, path)));
      if (isPlain && isWanted(path) && !isLeftOut(path, '', stack)) found.push(path);
      if (entry.isDirectory() && !entry.name.startsWith('.') && !INSTALLED.has(entry.name) && !isLeftOut(path, '/', stack))
        visit(path, stack);
    }
  };
  visit('.', []);
  return found.sort(compareText);
}

/** The deepest `.gitignore` that speaks of a path decides. */
function isIgnored(path: string, suffix: string, stack: Rules[]): boolean {
  const answers = stack.map(({ folder, rules }) => rules.test((folder === '.' ? path : path.slice(folder.length + 1)) + suffix));
  return answers.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

export type ReadFile = (path: string) => Source | undefined;

/** Reads the project's files by their paths from the root. Those in `unsaved` stand in for what the disk has. */
export function fromDisk(root: string, unsaved?: ReadonlyMap<string, Buffer>): ReadFile {
  return (path) => {
    const bytes = unsaved?.get(path) ?? (isFile(join(root, path)) ? readFileSync(join(root, path)) : undefined);
    return bytes && new Source(path, bytes);
  };
}
