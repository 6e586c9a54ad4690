/** Starts a dependency's program by its name, as `yarn run` does under Plug'n'Play. usage: NAME [ARGUMENT...] */
import { readFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';

interface Locator {
  name: string | null;
  reference: string | null;
}

interface Api {
  topLevel: Locator;
  findPackageLocator(path: string): Locator | null;
  getPackageInformation(locator: Locator): { packageLocation: string; packageDependencies: Map<string, unknown> };
  resolveToUnqualified(request: string, issuer: string): string | null;
}

const api = createRequire(join(process.cwd(), 'package.json'))('pnpapi') as Api;
const [, , wanted = '', ...args] = process.argv;

function programAmongDependenciesOf(owner: Locator): string | undefined {
  const { packageLocation, packageDependencies } = api.getPackageInformation(owner);
  for (const [name, reference] of packageDependencies) {
    const manifest = reference === null ? null : api.resolveToUnqualified(`${name}/package.json`, packageLocation);
    if (!manifest) continue;
    const { bin } = JSON.parse(readFileSync(manifest, 'utf8')) as { bin?: string | Record<string, string> };
    const path = typeof bin === 'string' ? (basename(name) === wanted ? bin : undefined) : bin?.[wanted];
    if (path) return join(dirname(manifest), path);
  }
  return undefined;
}

const here = api.findPackageLocator(`${process.cwd()}/`) ?? api.topLevel;
const program = programAmongDependenciesOf(here) ?? programAmongDependenciesOf(api.topLevel);
if (program) {
  process.argv = [process.execPath, program, ...args];
  Module.runMain();
} else {
  console.error(`${wanted}: not found`);
  process.exitCode = 127;
}
