/** Notices a test that reads source as text, from a function or from its file. Switched text would mislead it. */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fromRoot } from './channel.ts';
import type { Runtime } from './runtime.ts';

type Callable = (...args: unknown[]) => unknown;

const SOURCE = /^(?!.*\/node_modules\/).*\.([cm]?[jt]sx?|vue|svelte)$/;
const PASSES_READS_ON = /\/node_modules\/(graceful-fs|fs-extra|universalify|jsonfile)\//;

export interface Reads {
  switches: Set<number>;
  files: Set<string>;
}

const KEY = Symbol.for('corral.reads');
const holder = globalThis as { [KEY]?: Reads };

/** A proxy prints as native code, and keeps the function's other properties. */
function observe(owner: object, name: string, see: (args: unknown[], result: unknown) => void): void {
  const apply = (target: Callable, receiver: unknown, args: unknown[]): unknown => {
    const result = Reflect.apply(target, receiver, args);
    see(args, result);
    return result;
  };
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name) as Callable, { apply }));
}

/** Loaders and compilers read source too, but from Node or from a dependency. */
function isReadByProject(): boolean {
  const [{ prepareStackTrace, stackTraceLimit }, site] = [Error, {} as { stack?: NodeJS.CallSite[] }];
  Object.assign(Error, { prepareStackTrace: (_error: Error, frames: NodeJS.CallSite[]) => frames, stackTraceLimit: 12 });
  Error.captureStackTrace(site);
  const files = Array.isArray(site.stack) ? site.stack.map((frame) => frame.getFileName() ?? '') : [];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const caller = files.find((file) => file && file !== files[0] && !PASSES_READS_ON.test(file));
  return caller !== undefined && !caller.startsWith('node:') && !caller.includes('/node_modules/');
}

export function watchReads(runtime: Runtime): Reads {
  if (holder[KEY]) return holder[KEY];
  const reads: Reads = { switches: new Set(), files: new Set() };
  Object.defineProperty(holder, KEY, { value: reads });

  const seeFile = ([given]: unknown[]): void => {
    const path = runtime.tracing ? (given instanceof URL ? fileURLToPath(given) : given) : undefined;
    if (typeof path === 'string' && SOURCE.test(path) && isReadByProject()) reads.files.add(fromRoot(resolve(path)));
  };
  for (const name of ['readFileSync', 'readFile', 'createReadStream']) observe(fs, name, seeFile);
  observe(fs.promises, 'readFile', seeFile);
  syncBuiltinESMExports();
  if ('Bun' in globalThis) observe((globalThis as { Bun?: object }).Bun ?? {}, 'file', seeFile);

  const realms = new WeakSet<object>();
  runtime.onRealm = (sample) => {
    const prototype = Object.getPrototypeOf(sample) as object;
    if (realms.has(prototype) || !runtime.tracing) return;
    realms.add(prototype);
    observe(prototype, 'toString', (_args, text) => {
      for (const [, number] of runtime.tracing ? String(text).matchAll(/__corral\((\d+)\)/g) : [])
        reads.switches.add(Number(number));
    });
  };
  return reads;
}
