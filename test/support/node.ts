import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

/** Copies this Node into a `bin` folder. Some builds, such as conda's, have libraries of their own beside theirs. */
export function copyNodeTo(bin) {
  const own = dirname(process.execPath);
  const linked = process.platform === 'linux' ? execFileSync('ldd', [process.execPath], { encoding: 'utf8' }) : '';
  const libraries = linked.split(/\s/).filter((path) => path.startsWith(`${own}/`));
  for (const path of libraries) cpSync(path, join(bin, relative(own, path)), { dereference: true });
  cpSync(process.execPath, join(bin, 'node'));
}
