/** Lists a project's files as git sees them, with or without git. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { languageOf, languages } from '../languages/registry.ts';
import { compareText } from '../verdict/collections.ts';

export const INSTALLED = new Set(languages.flatMap((language) => language.installed?.folders ?? []));
const ENVIRONMENT_MARKERS = languages.flatMap((language) => language.installed?.markers ?? []);

interface Rules {
  folder: string;
  rules: Ignore;
}

export function codeFiles(root: string): string[] {
  return filesIn(root, (path) => languageOf(path) !== undefined, false);
}

/** Paths from the root, in order. Hidden folders, installed dependencies and what `.gitignore` names are left out. */
export function filesIn(root: string, isWanted: (path: string) => boolean, withLinks: boolean): string[] {
  const found: string[] = [];
  const visit = (folder: string, inherited: Rules[]): void => {
    const entries = readable(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? [];
    if (folder !== '.' && entries.some((entry) => ENVIRONMENT_MARKERS.includes(entry.name))) return;
    const file = join(root, folder, '.gitignore');
    const own = existsSync(file) ? readable(() => readFileSync(file, 'utf8')) : undefined;
    const stack = own ? [...inherited, { folder, rules: ignore({ allowRelativePaths: true }).add(own) }] : inherited;
    for (const entry of entries) {
      const path = posix.join(folder, entry.name);
      const isFile =
        entry.isFile() || (withLinks && entry.isSymbolicLink() && readable(() => statSync(join(root, path)).isFile()));
      if (isFile && isWanted(path) && !isIgnored(path, '', stack)) found.push(path);
      if (entry.isDirectory() && !entry.name.startsWith('.') && !INSTALLED.has(entry.name) && !isIgnored(path, '/', stack))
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

function readable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
