/** Tells which test files have changed since an audit, so that a check of its gaps can run those alone. */
import * as z from 'zod';
import { unique, without } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import { unmasked } from '../syntax/mask.ts';
import { Source } from '../syntax/source.ts';
import { contentsOf, hashesOfCode, hashOfCode, type Contents } from './contents.ts';
import { Mentions } from './mentions.ts';
import type { Secrets } from './secrets.ts';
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

/** With their texts, a check can also tell which tests of a file have changed. No secret is stored. */
export function rememberTestFiles(project: Contents, paths: string[], secrets: Secrets): void {
  const store = new Store();
  const contents = contentsOf(project);
  for (const path of unique(paths)) {
    const bytes = contents.get(path);
    if (bytes) store.notebook('test file', hashOfCode(bytes)).set('text', secrets.hide(new Source(path, bytes).text));
  }
}

/** The file as that audit met it. Its secrets are taken from `now`, so this is undefined if one of their lines has changed. */
export function recallTestFile(digest: string | undefined, now: Source): Source | undefined {
  const hash = recallCode(digest).get(now.path);
  const stored = new Store().notebook('test file', hash).get('text', z.string());
  if (stored === undefined) return undefined;
  const text = unmasked(stored, now.text);
  const bytes = now.canEncode(text) ? now.encode(text) : undefined;
  return bytes && hashOfCode(bytes) === hash ? new Source(now.path, bytes) : undefined;
}

/** Whether any file of tests is new or edited since the audit with this `digestOfCode`. False if the cache has lost that. */
export function haveTestsChanged(project: Contents, digest: string | undefined): boolean {
  const before = recallCode(digest);
  return before.size > 0 && hashesOfCode(project).some(([path, hash]) => isTestFile(path) && before.get(path) !== hash);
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
