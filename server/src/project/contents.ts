/** The contents of a project's own files, read once for all who need them. */
import { posix } from 'node:path';
import { Snapshot } from '../jail/snapshot.ts';
import { languageOf } from '../languages/registry.ts';
import { onceFor } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import { withLineEnds } from '../syntax/line-ends.ts';
import { withoutMark } from '../syntax/source.ts';
import { filesIn, type ReadFile, fromDisk } from './files.ts';
import { isTestMatter, isTestConfiguration } from './test-files.ts';
import { userFolders } from './user.ts';

/** In a repository with more files than this, only the code, the tests and their settings are kept. */
const MOST_FILES = 5000;
const DATA_FILE = /(?<=['"`/])[\w.-]+\.(json|ya?ml|toml|csv)(?=['"`])/g;

/** Whether the file is code, a test's data or a setting of the tests. */
export function bearsOnTests(path: string): boolean {
  return languageOf(path) !== undefined || isTestMatter(path) || isTestConfiguration(path);
}

export function snapshotOnDemand(root: string): () => Snapshot {
  let snapshot: Snapshot | undefined;
  const take = (): Snapshot => {
    const corrals = Object.values(userFolders());
    const own = filesIn(root, (path) => !corrals.some((folder) => `${root}/${path}`.startsWith(`${folder}/`)), false);
    return new Snapshot(root, own.length > MOST_FILES ? own.filter(bearsOnTests) : own);
  };
  return () => (snapshot ??= take());
}

export interface Contents {
  snapshot: () => Snapshot;
  unsaved: ReadonlyMap<string, Buffer>;
}

/** The project as it is saved, with no editor's changes. It is read when first needed. */
export function savedContentsOf(root: string): Contents {
  return { snapshot: snapshotOnDemand(root), unsaved: new Map() };
}

/** By path, with an editor's unsaved changes. */
export function contentsOf({ snapshot, unsaved }: Contents): Map<string, Buffer> {
  return new Map([...snapshot().contents, ...unsaved]);
}

/** Reads files as an audit meets them. */
export function asAudited(project: Contents & { root: string }): ReadFile {
  return fromDisk(project.root, contentsOf(project));
}

/** Line ends and a byte-order mark do not count. */
export const hashOfCode = onceFor((bytes: Buffer): string => digestOf(withLineEnds(withoutMark(bytes.toString()), '\n')));

const dataFilesNamedIn = onceFor((bytes: Buffer): string[] => bytes.toString('latin1').match(DATA_FILE) ?? []);

/** The hash of each file of code, tests or test settings, and of the data that any code names. */
export function hashesOfCode(project: Contents): [path: string, hash: string][] {
  const all = [...contentsOf(project)];
  const code = all.filter(([path]) => languageOf(path));
  const named = new Set(code.flatMap(([, bytes]) => dataFilesNamedIn(bytes)));
  const files = all.filter(([path]) => bearsOnTests(path) || named.has(posix.basename(path)));
  return files.map(([path, bytes]) => [path, hashOfCode(bytes)]);
}

export function digestOfCode(project: Contents): string {
  return digestOf(hashesOfCode(project));
}
