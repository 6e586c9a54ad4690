/** Where compilers in the jail keep their work between audits: a folder for each of the projects that were audited last. */
import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../support/attempt.ts';
import { shortId } from '../support/hash.ts';
import { userFolders } from './user.ts';

const MOST_PROJECTS = 8;
/** Compilers never remove an entry, so a folder is started afresh once it is this old. */
const LONGEST_KEPT_MS = 7 * 24 * 3600 * 1000;

/** Undefined where it cannot be made. */
export function compiledFolderOf(root: string): string | undefined {
  const parent = join(userFolders().cache, 'compiled');
  const own = join(parent, shortId(root));
  return attempt(() => {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    const folders = readdirSync(parent).map((name) => ({
      path: join(parent, name),
      made: statSync(join(parent, name)).birthtimeMs,
    }));
    for (const [index, { path, made }] of folders.sort((a, b) => b.made - a.made).entries())
      if (index >= MOST_PROJECTS || Date.now() - made > LONGEST_KEPT_MS) rmSync(path, { recursive: true, force: true });
    mkdirSync(own, { recursive: true });
    return own;
  });
}
