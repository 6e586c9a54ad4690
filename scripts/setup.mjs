// Installs what is missing or out of date, so that `npm test` and `npm run demo` work in a fresh clone.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Corral needs Node 20.19 or newer, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

const timeOf = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

for (const name of process.argv.includes('--tests') ? ['.', 'test/frameworks'] : ['.']) {
  const cwd = join(import.meta.dirname, '..', name);
  if (timeOf(join(cwd, 'node_modules/.package-lock.json')) + 5000 < timeOf(join(cwd, 'package-lock.json'))) {
    execFileSync('npm', ['ci', '--ignore-scripts', '--include=dev', '--loglevel=error'], { cwd, stdio: ['ignore', 2, 2] });
  }
}
