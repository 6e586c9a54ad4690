/** What git knows about a project. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { askHost } from '../jail/host.ts';

/** Null outside a repository, before its first commit, or without git. */
export async function commitOf(root: string): Promise<string | null> {
  if (!existsSync(join(root, '.git'))) return null;
  const { ok, stdout } = await askHost('git', ['rev-parse', '--verify', 'HEAD'], root);
  return ok && /^[0-9a-f]{40,64}$/.test(stdout) ? stdout : null;
}
