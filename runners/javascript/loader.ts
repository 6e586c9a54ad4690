/** Loads test files so that a later load can start over, for CommonJS and for ES modules. Dependencies stay loaded. */
import Module, { createRequire, type ResolveFnOutput, type ResolveHookContext } from 'node:module';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { types } from 'node:util';
import { inGeneration } from './reload-hooks.ts';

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

type Resolve = (specifier: string, context: ResolveHookContext) => ResolveFnOutput;
interface HooksInThread {
  registerHooks(hooks: { resolve: (specifier: string, context: ResolveHookContext, next: Resolve) => ResolveFnOutput }): void;
}

/** Node 26 deprecates hooks in a thread. Before that, hooks in this one do not mix well with other loaders. */
function hookImports(): void {
  if (Number.parseInt(process.versions.node) < 26) return Module.register(pathToFileURL(join(__dirname, 'reload-hooks.mjs')));
  (Module as unknown as HooksInThread).registerHooks({
    resolve: (specifier, context, next) => inGeneration(next(specifier, context), context),
  });
}

export class Loader {
  /** Files that `require` found to be ES modules. It cannot load one a second time. */
  private readonly modules = new Set<string>();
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
    if (!isModule(file) && !this.modules.has(file)) {
      try {
        const loaded: unknown = createRequire(file)(file);
        if (types.isModuleNamespaceObject(loaded)) this.modules.add(file);
        return loaded;
      } catch (error) {
        if (!/^ERR_REQUIRE_(ESM|ASYNC)/.test(String((error as { code?: string }).code)) && !(error instanceof SyntaxError))
          throw error;
      }
    }
    if (!this.hooked) hookImports();
    this.hooked = true;
    return import(`${pathToFileURL(file).href}?corral=${this.generation}${this.pass > 0 ? `&pass=${this.pass}` : ''}`);
  }
}
