/** What a project's tests could read, boiled down so that any change to it shows. */
import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Toolchain } from '../jail/toolchain.ts';
import { digestOf, sha256 } from '../support/hash.ts';
import { filesIn, INSTALLED } from './files.ts';
import type { Project } from './project.ts';
import { userFolders } from './user.ts';

const LARGEST_READ = 4 * 2 ** 20;
/** A tool's own cache changes nothing that its source does not. */
const UNREAD = /^(\.git|\.cache|\.vite|\.vite-temp|__pycache__|\.(pytest|mypy|ruff)_cache|\.nyc_output|\.DS_Store)$/;
/** Installing or removing a package changes a folder no deeper than this in a toolchain. */
const TOOLCHAIN_DEPTH = 2;
const OWN_OUTPUT = /^$|^\{\s*"(schemaVersion": 1,\s*"status|payloadType": ?"application\/vnd\.in-toto)/;

function stampOf(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isSymbolicLink() ? readlinkSync(path) : `${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !UNREAD.test(name));
  } catch {
    return [];
  }
}

/** Every file under a path by its size and times, but for those that `skips` takes over. */
function stampOfTree(top: string, skips: (path: string) => boolean = () => false): string {
  function* stampsIn(folder: string): Generator<string> {
    for (const entry of entriesOf(folder)) {
      const path = `${folder}/${entry.name}`;
      if (skips(path)) continue;
      if (entry.isDirectory()) yield* stampsIn(path);
      else yield `${path} ${stampOf(path)}\n`;
    }
  }
  return sha256(stampsIn(top)).toString('hex');
}

function stampOfFolders(path: string, depth: number): string[] {
  const inner = depth > 0 ? entriesOf(path).filter((entry) => entry.isDirectory()) : [];
  return [stampOf(path), ...inner.flatMap(({ name }) => stampOfFolders(join(path, name), depth - 1))];
}

export function stampOfToolchain({ readOnly, throwAway, path, env }: Toolchain, root: string): string {
  const outside = [...new Set([...readOnly, ...throwAway])].filter((each) => !each.startsWith(`${root}/`));
  const stamps = outside.map((each) =>
    INSTALLED.has(basename(each)) ? stampOfTree(each) : stampOfFolders(each, TOOLCHAIN_DEPTH),
  );
  return digestOf(outside, stamps, path, env);
}

export interface Fingerprint {
  /** The project's own files by their content, by path. */
  files: Map<string, string>;
  /** All else: installed dependencies, hidden and ignored files, and what the user has mounted. */
  rest: string;
}

export function fingerprintOf({ root, unsaved, subjects }: Project, mounts: string[]): Fingerprint {
  const held = new Map([...unsaved, ...subjects.map(({ source }) => [source.path, source.bytes] as const)]);
  const files = new Map<string, string>();
  const own = Object.values(userFolders());
  const taken = new Set(own);
  for (const path of filesIn(root, () => true, false)) {
    const file = join(root, path);
    if (own.some((folder) => file.startsWith(`${folder}/`))) continue;
    const content = held.get(path) ?? smallContentOf(file);
    if (content) taken.add(file);
    // A verdict that is being saved beside the code is no input to the next one.
    if (content && !(/^[^/]*\.json$/.test(path) && OWN_OUTPUT.test(content.toString('latin1', 0, 80))))
      files.set(path, digestOf(content));
  }
  const mounted = mounts.map((path) => [path, stampOf(path), stampOfTree(path)]);
  return {
    files,
    rest: digestOf(
      stampOfTree(root, (path) => taken.has(path)),
      mounted,
    ),
  };
}

function smallContentOf(file: string): Buffer | undefined {
  try {
    return lstatSync(file).size <= LARGEST_READ ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}
