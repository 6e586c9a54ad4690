/** What git knows about a project. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Answer, askHost, askHostForBytes, askHostNow } from '../jail/host.ts';
import { groupBy } from '../support/collections.ts';
import { UsageError } from '../verdict/refusal.ts';

/** git starts no helper of the repository's, and leaves the index as it is. */
const QUIETLY = ['-c', 'core.fsmonitor=false', '--no-optional-locks'];

const RECENT_COMMITS = 1000;

export function git(root: string, ...args: string[]): Promise<Answer> {
  return askHost('git', [...QUIETLY, ...args], root);
}

/** Null outside a repository, before its first commit, or without git. */
export async function commitOf(root: string): Promise<string | null> {
  if (!existsSync(join(root, '.git'))) return null;
  const { ok, stdout } = await git(root, 'rev-parse', '--verify', 'HEAD');
  return ok && /^[0-9a-f]{40,64}$/.test(stdout) ? stdout : null;
}

export async function mergeBaseWith(root: string, ref: string): Promise<string> {
  if (!existsSync(join(root, '.git')))
    throw new UsageError(`--since needs a git repository, and ${root} is none. Leave the flag out.`);
  const { ok, stdout, complaint } = await git(root, 'merge-base', '--end-of-options', ref, 'HEAD');
  if (ok) return stdout;
  if ((await git(root, 'rev-parse', '--is-shallow-repository')).stdout === 'true') {
    const fix = 'Run `git fetch --unshallow`; on GitHub, check out with `fetch-depth: 0`.';
    throw new UsageError(`This clone is shallow, so the merge base with ${ref} is not in it. ${fix}`);
  }
  if ((await git(root, 'rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`)).ok)
    throw new UsageError(`${ref} and HEAD have no common history. Name a ref that this branch started from.`);
  throw new UsageError(
    `${ref} is not a ref that git knows here (${complaint.split('\n')[0]}). Check the name, or run \`git fetch\`.`,
  );
}

export function textAt(root: string, commit: string, path: string): Promise<Buffer | undefined> {
  return askHostForBytes('git', ['cat-file', 'blob', `${commit}:${path}`], root);
}

/** The files that differ from the last commit, or are new. */
export async function uncommittedIn(root: string): Promise<string[]> {
  const { stdout } = await git(root, 'status', '--porcelain', '--untracked-files=all', '--no-renames', '-z');
  return stdout.split('\0').flatMap((entry) => entry.slice('XY '.length) || []);
}

/** The branch that a change would be merged into, or else the last commit. */
export async function trunkOf(root: string): Promise<string> {
  for (const ref of ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master'])
    if ((await git(root, 'merge-base', ref, 'HEAD')).ok) return ref;
  return 'HEAD';
}

/** For each file, how many of the repository's latest commits changed it. None outside a repository. */
export async function commitCountsOf(root: string): Promise<Map<string, number>> {
  if (!existsSync(join(root, '.git'))) return new Map();
  const { stdout } = await git(
    root,
    'log',
    `--max-count=${RECENT_COMMITS}`,
    '--no-merges',
    '--no-renames',
    '--no-show-signature',
    '--format=',
    '--name-only',
    '-z',
  );
  return new Map([...groupBy(stdout.split('\0'), (path) => path)].map(([path, { length }]) => [path, length]));
}

/** The files that git tracks although a `.gitignore` names them. */
export function trackedThoughIgnored(root: string): string[] {
  const args = [...QUIETLY, 'ls-files', '--cached', '--ignored', '--exclude-per-directory=.gitignore', '-z'];
  return existsSync(join(root, '.git')) ? askHostNow('git', args, root).split('\0').filter(Boolean) : [];
}
