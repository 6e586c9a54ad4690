/** Reads a file that may be hostile: a device, a pipe, or larger than memory. */
import { readFileSync, statSync } from 'node:fs';

export function readBounded(path: string, mostBytes: number): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > mostBytes) throw new Error(`it is larger than ${mostBytes / 2 ** 20} MiB`);
  return readFileSync(path);
}
