/** Makes the calls of a witness search, and describes what each did as data. */
import { join } from 'node:path';
import { clearTimeout, setTimeout } from 'node:timers';
import { types } from 'node:util';
import type { Call, Observation, Value } from '../../server/src/verdict/values.ts';
import type { Recorder } from './recorder.ts';

const [startTimer, stopTimer] = [setTimeout, clearTimeout];
const PATIENCE_MS = 200;
const LIMITS = { depth: 4, items: 40 };
const NATIVE =
  /is not (a function|iterable|defined|a constructor|an object)|^Cannot (read|set|convert|destructure|use|assign|create|mix|access)|^Invalid (array|string|count|time|regular|typed|code point)|Maximum call stack|URI malformed|^Unexpected (token|end)|called on|argument must be/;

type Callable = (...args: unknown[]) => unknown;
export type Import = (file: string) => Promise<unknown>;

function make(value: Value | null): unknown {
  switch (value?.t) {
    case 'string':
    case 'boolean':
      return value.v;
    case 'bytes':
      return Buffer.from(value.v, 'latin1');
    case 'int':
    case 'float':
      return Number(value.v);
    case 'bigint':
      return BigInt(value.v);
    case 'list':
      return value.v.map(make);
    case 'record':
      return Object.fromEntries(value.v.map(([key, each]) => [key, make(each)]));
    default:
      return value?.t === 'null' ? null : undefined;
  }
}

export function describe(value: unknown, depth = 0): Value {
  if (typeof value === 'string' || typeof value === 'boolean') return { t: typeof value, v: value } as Value;
  if (typeof value === 'number')
    return Object.is(value, -0)
      ? { t: 'float', v: '-0' }
      : { t: Number.isSafeInteger(value) ? 'int' : 'float', v: String(value) };
  if (typeof value === 'bigint') return { t: 'bigint', v: String(value) };
  if (value === null || value === undefined) return { t: value === null ? 'null' : 'undefined' };
  if (typeof value !== 'object' || depth > LIMITS.depth) return { t: 'opaque' };
  if (Buffer.isBuffer(value)) return { t: 'bytes', v: value.toString('latin1') };
  if (types.isNativeError(value))
    return { t: 'error', name: value.constructor.name, message: value.message, native: NATIVE.test(value.message) };
  if (Object.keys(value).length > LIMITS.items) return { t: 'opaque' };
  if (Array.isArray(value))
    return value.length > LIMITS.items
      ? { t: 'opaque' }
      : { t: 'list', v: Array.from(value, (each) => describe(each, depth + 1)) };
  // Prototypes are compared by their place in the chain, since a sandbox has an `Object` of its own.
  const prototype = Object.getPrototypeOf(value) as object | null;
  const isPlain = prototype !== null && Object.getPrototypeOf(prototype) === null && Object.hasOwn(prototype, 'isPrototypeOf');
  const t =
    isPlain && Object.getOwnPropertySymbols(value).length === 0 ? 'record' : prototype === null || isPlain ? 'bare' : 'instance';
  return {
    t,
    v: Object.entries(value)
      .filter(([key]) => t !== 'instance' || !key.startsWith('_'))
      .map(([key, each]) => [key, describe(each, depth + 1)]),
  };
}

function exportOf(module: Record<string, unknown>, name: string): unknown {
  const fallback = module.default as Record<string, unknown> | undefined;
  return name === 'default' ? (typeof module === 'function' ? module : fallback) : (module[name] ?? fallback?.[name]);
}

/** Undefined for a promise that does not settle soon. */
async function observe({ steps }: Call, module: unknown): Promise<Observation | undefined> {
  const flags = { threw: false, awaited: false, drained: false };
  let [receiver, result, args, at]: [unknown, unknown, unknown[], number] = [undefined, undefined, [], 0];
  try {
    for (const step of steps) {
      const member =
        at === 0 ? exportOf(module as Record<string, unknown>, step.name) : (receiver as Record<string, unknown>)[step.name];
      args = step.args?.slice(0, step.args.findLastIndex(Boolean) + 1).map(make) ?? [];
      result = !step.args
        ? member
        : step.constructs
          ? Reflect.construct(member as Callable, args)
          : Reflect.apply(member as Callable, receiver, args);
      if (types.isPromise(result)) result.catch(() => undefined);
      receiver ??= result;
      if (at < steps.length - 1) at++;
    }
    if ((flags.awaited = types.isPromise(result))) {
      let timer: NodeJS.Timeout | undefined;
      const late = Symbol();
      result = await Promise.race([result, new Promise((resolve) => (timer = startTimer(resolve, PATIENCE_MS, late)))]).finally(
        () => stopTimer(timer),
      );
      if (result === late) return undefined;
    } else if ((flags.drained = types.isGeneratorObject(result) && Symbol.iterator in result)) {
      const items = [];
      for (const item of result as Iterable<unknown>) if (items.push(item) > LIMITS.items) return undefined;
      result = items;
    }
    const after = args.map((each) => describe(each));
    const changed =
      args.some((each) => typeof each === 'object') &&
      after.some((each, index) => JSON.stringify(each) !== JSON.stringify(describe(make(steps.at(-1)?.args?.[index] ?? null))));
    return { ...flags, result: describe(result), args: changed ? after : undefined };
  } catch (error) {
    const thrown = describe(error);
    // An error while building the receiver is not the last step's doing.
    return {
      ...flags,
      threw: true,
      result: thrown.t === 'error' && at < steps.length - 1 ? { ...thrown, native: true } : thrown,
    };
  }
}

export async function makeCalls(calls: Call[], recorder: Recorder, importFile: Import): Promise<void> {
  const modules = new Map<string, unknown>();
  for (const { file } of calls) {
    if (!modules.has(file)) modules.set(file, await importFile(join(process.env.CORRAL_ROOT ?? '', file)).catch(() => ({})));
  }
  for (const [index, call] of calls.entries()) {
    recorder.startCall(index);
    recorder.endCall(await observe(call, modules.get(call.file)));
  }
}
