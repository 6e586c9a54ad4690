/** Tells which test files have changed since an audit, so that a check of its gaps can run those alone. */
import * as z from 'zod';
import { unique, without } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import { Source } from '../syntax/source.ts';
import { contentsOf, hashesOfCode, hashOfCode, type Contents } from './contents.ts';
import { Mentions } from './mentions.ts';
import { Store } from './store.ts';
import { isTestFile, holdsTests } from './test-files.ts';

const hashesSchema = z.array(z.tuple([z.string(), z.string()]));

export function rememberCode(project: Contents): void {
  const hashes = hashesOfCode(project);
  new Store().notebook('code', digestOf(hashes)).set('hashes', hashes);
}

/** The hash that each file had in the audit with this `digestOfCode`. Empty if the cache has lost them. */
export function recallCode(digest: string | undefined): Map<string, string> {
  return new Map(new Store().notebook('code', digest).get('hashes', hashesSchema));
}

/** With their texts, a check can also tell which tests of a file have changed. */
export function rememberTestFiles(project: Contents, paths: string[]): void {
  const store = new Store();
  const contents = contentsOf(project);
  for (const bytes of unique(paths).flatMap((path) => contents.get(path) ?? []))
    store.notebook('test file', hashOfCode(bytes)).set('bytes', bytes.toString('base64'));
}

export function recallTestFile(digest: string | undefined, path: string): Source | undefined {
  const stored = new Store().notebook('test file', recallCode(digest).get(path)).get('bytes', z.base64());
  return stored === undefined ? undefined : new Source(path, Buffer.from(stored, 'base64'));
}

/** `digest` is the audit's `digestOfCode`. Undefined unless some files of tests have changed, and nothing that other tests could use. */
export function onlyChangedTests(project: Contents, digest: string | undefined): string[] | undefined {
  const before = recallCode(digest);
  const now = new Map(hashesOfCode(project));
  const changed = unique([...before.keys(), ...now.keys()]).filter((path) => before.get(path) !== now.get(path));
  if (before.size === 0 || changed.length === 0 || !changed.every((path) => now.has(path) && holdsTests(path))) return undefined;
  const contents = contentsOf(project);
  const mentions = new Mentions(changed, (path) => contents.get(path)?.toString('latin1') ?? '');
  const isShared = without([...now.keys()].filter(isTestFile), changed).some((path) => mentions.namedBy(path).length > 0);
  return isShared ? undefined : changed;
}
