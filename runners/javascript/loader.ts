/** Loads test files so that a later load can start over, for CommonJS and for ES modules. Dependencies stay loaded. */
import Module, { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const load = createRequire(__filename);

function isModule(file: string): boolean {
  if (/\.[cm][jt]s$/.test(file)) return /\.m[jt]s$/.test(file);
  for (let folder = resolve(file, '..'); folder !== '/'; folder = resolve(folder, '..')) {
    try {
      return (load(join(folder, 'package.json')) as { type?: string }).type === 'module';
    } catch {
      // The package is further up.
    }
  }
  return false;
}

export class Loader {
  private readonly kept = new Set(Object.keys(load.cache));
  private generation = 0;
  private pass = 0;
  private hooked = false;

  forget(): void {
    this.generation++;
    for (const file of Object.keys(load.cache)) {
      if (!this.kept.has(file) && !file.includes('/node_modules/') && !file.endsWith('.node'))
        Reflect.deleteProperty(load.cache, file);
    }
  }

  /** The next load runs this file again, with the modules that it imports as they are. */
  forgetOnly(file: string): void {
    this.pass++;
    Reflect.deleteProperty(load.cache, file);
  }

  async load(file: string): Promise<unknown> {
    if (!isModule(file)) {
      try {
        return createRequire(file)(file);
      } catch (error) {
        if (!/^ERR_REQUIRE_(ESM|ASYNC)/.test(String((error as { code?: string }).code)) && !(error instanceof SyntaxError))
          throw error;
      }
    }
    if (!this.hooked) Module.register(pathToFileURL(join(__dirname, 'reload-hooks.mjs')));
    this.hooked = true;
    return import(`${pathToFileURL(file).href}?corral=${this.generation}${this.pass > 0 ? `&pass=${this.pass}` : ''}`);
  }
}
