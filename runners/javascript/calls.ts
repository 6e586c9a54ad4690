/** Makes the calls of a witness search, and describes what each did as data. */
import { join } from 'node:path';
import { clearTimeout, setTimeout } from 'node:timers';
import { types } from 'node:util';
import type { Call, Observation, Value } from '../../server/src/verdict/values.ts';
import { describe, LIMITS } from './describe.ts';
import type { Recorder } from './recorder.ts';

const [startTimer, stopTimer] = [setTimeout, clearTimeout];
const PATIENCE_MS = 200;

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
