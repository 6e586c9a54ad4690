/** A value as data. */
import { types } from 'node:util';
import type { Value } from '../../server/src/verdict/values.ts';

export const LIMITS = { depth: 4, items: 40 };
const NATIVE =
  /is not (a function|iterable|defined|a constructor|an object)|^Cannot (read|set|convert|destructure|use|assign|create|mix|access)|^Invalid (array|string|count|time|regular|typed|code point)|Maximum call stack|URI malformed|^Unexpected (token|end)|called on|argument must be/;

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
