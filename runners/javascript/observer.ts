/** Describes what a watched test could assert on, as lines in the exchange folder's `sightings`. */
import { EventEmitter } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { types } from 'node:util';
import type { Value } from '../../server/src/verdict/values.ts';
import { describe } from './describe.ts';

const [append, { stringify }] = [appendFileSync, JSON];
const LIMITS = { depth: 5, items: 30, values: 400, text: 20_000, getterDepth: 1 };
const [THROWN, MARK] = [-2, -3];
const OPAQUE: Value = { t: 'opaque' };
const RESPONSE = ['status', 'statusCode', 'headers', 'body', 'text', 'payload'];
const ELEMENT = ['textContent', 'className', 'value', 'checked', 'disabled', 'hidden'];

type Fields = Record<string, unknown>;
type Entry = [key: string, read: () => unknown];

const isFunction = (value: unknown): value is (...args: unknown[]) => unknown => typeof value === 'function';
const entriesOf = (value: Fields, keys: string[], dot = ''): Entry[] => keys.map((key) => [dot + key, () => value[key]]);

/** For a mock of jest or vitest, of node:test or of sinon: the code that counts its calls, and that which reads each. */
function callsOf(value: Fields): Entry[] | undefined {
  const each = (count: string, calls: unknown[], code: (index: number) => string): Entry[] => [
    [count, () => calls.length],
    ...calls.map((args, index): Entry => [code(index), () => args]),
  ];
  const mock = value.mock as { calls?: Fields[]; callCount?: unknown } | undefined;
  if (value.isSinonProxy) return each('.callCount', value.args as unknown[], (index) => `.args[${index}]`);
  if (!Array.isArray(mock?.calls)) return undefined;
  return mock.callCount
    ? each(
        '.mock.callCount()',
        mock.calls.map((call) => call.arguments),
        (index) => `.mock.calls[${index}].arguments`,
      )
    : each('.mock.calls.length', mock.calls, (index) => `.mock.calls[${index}]`);
}

function accessorsOf(value: object): string[] {
  const prototype = Object.getPrototypeOf(value) as object | null;
  const descriptors = Object.entries(prototype ? Object.getOwnPropertyDescriptors(prototype) : {});
  return descriptors.flatMap(([key, { get }]) => (get && key !== '__proto__' ? key : []));
}

/** One look at one subject. It calls no mock, and of the project's methods only the getters that it is given. */
class Look {
  private left = LIMITS.values;
  private readonly within = new Set<unknown>();

  constructor(private readonly getters: string[]) {}

  at(read: () => unknown, depth = 0): Value {
    try {
      const value = read();
      if (typeof value === 'string' && value.length > LIMITS.text) return OPAQUE;
      if (value === null || (typeof value !== 'object' && !isFunction(value))) return describe(value);
      if (types.isPromise(value) && depth > 0) value.catch(() => undefined);
      if (depth > LIMITS.depth || this.left-- < 0 || this.within.has(value) || types.isPromise(value)) return OPAQUE;
      this.within.add(value);
      const seen = this.inside(value as Fields, depth);
      this.within.delete(value);
      return seen;
    } catch {
      return OPAQUE;
    }
  }

  private inside(value: Fields, depth: number): Value {
    const all = (t: 'record' | 'bare' | 'instance' | 'lookup' | 'mock', entries: Entry[]): Value => ({
      t: t === 'record' && entries.length > LIMITS.items ? 'bare' : t,
      v: entries.slice(0, LIMITS.items).map(([key, read]): [string, Value] => [key, this.at(read, depth + 1)]),
    });
    const calls = isFunction(value) ? callsOf(value) : undefined;
    if (calls) return all('mock', calls);
    if (Buffer.isBuffer(value) || types.isNativeError(value)) return describe(value);
    if (Array.isArray(value))
      return value.length > LIMITS.items
        ? all('instance', entriesOf(value, ['length']))
        : { t: 'list', v: Array.from(value, (each) => this.at(() => each, depth + 1)) };
    if (value.nodeType === 1) return all('instance', entriesOf(value, ELEMENT));
    if (/^(Map|Headers|URLSearchParams)$/.test(value[Symbol.toStringTag as never] as string)) {
      const pairs = [...(value as unknown as Map<unknown, unknown>)];
      return all(
        'lookup',
        pairs.flatMap(([key, each]): Entry[] => (typeof key === 'string' ? [[key, () => each]] : [])),
      );
    }
    if (typeof (value.status ?? value.statusCode) === 'number' && value.headers)
      return all(
        'instance',
        entriesOf(
          value,
          RESPONSE.filter((key) => key in value && !isFunction(value[key])),
        ),
      );
    if (types.isDate(value) || types.isRegExp(value) || (value instanceof EventEmitter && depth > 0)) return OPAQUE;

    const keys = Object.keys(value);
    const getters = this.getters.filter(
      (name) => depth <= LIMITS.getterDepth && isFunction(value[name]) && !callsOf(value[name] as never),
    );
    const prototype = Object.getPrototypeOf(value) as object | null;
    // Prototypes are compared by their place in the chain, since a sandbox has an `Object` of its own.
    const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
    if (isPlain && getters.length === 0) return all(prototype ? 'record' : 'bare', entriesOf(value, keys));
    const names = [...keys, ...(isFunction(value) ? [] : accessorsOf(value))].filter((key) => !/^[_$]/.test(key));
    return all('instance', [
      ...getters.map((name): Entry => [`.${name}()`, () => (value[name] as () => unknown)()]),
      ...entriesOf(value, names),
    ]);
  }
}

export class Observer {
  private getters: string[] = [];
  private readonly path: string;

  constructor(exchange: string) {
    this.path = join(exchange, 'sightings');
  }

  start(experiment: number, getters: string[]): void {
    this.getters = getters;
    this.look(experiment, -1, []);
  }

  threw(experiment: number, error: unknown): void {
    const isError =
      types.isNativeError(error) && !/Assertion|TestingLibrary/.test(error.constructor.name) && !('matcherResult' in error);
    this.write(experiment, -1, THROWN, isError ? describe(error) : OPAQUE);
  }

  look(experiment: number, step: number, subjects: (() => unknown)[]): void {
    this.write(experiment, step, MARK, OPAQUE);
    subjects.forEach((read, index) => this.write(experiment, step, index, new Look(this.getters).at(read)));
  }

  see<Result>(experiment: number, step: number, subject: number, result: Result): Result {
    this.write(
      experiment,
      step,
      subject,
      new Look(this.getters).at(() => result),
    );
    return result;
  }

  private write(experiment: number, step: number, subject: number, value: Value): void {
    append(this.path, `${experiment} ${step} ${subject} ${stringify(value)}\n`);
  }
}
