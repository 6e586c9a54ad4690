/** Works out an expression with no effect on the program. It throws wherever a getter, a proxy or a conversion could run. */
import { types } from 'node:util';
import { runInThisContext } from 'node:vm';
import { PURE, type Term } from '../../server/src/languages/javascript/terms.ts';

/** For each variable, its value in a list, or a function that reads it. */
export type Inputs = Record<string, [unknown] | (() => unknown)>;

// Not an Error, whose stack would cost more than the rest.
const DOUBT: unknown = Symbol('doubt');
/** What is left of an optional chain that met nothing. */
const SKIPPED = Symbol('skipped');
/** A fault can make a pattern take very long, but not on a short text and with no repeated group. */
const [LONGEST_MATCHED, REPEATED_GROUP] = [128, /\)[*+{]/];
const LONGEST_SEARCHED = 10_000;

const { apply, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
const sourceOf: () => string = Reflect.get(Function.prototype, 'toString');
const literals = new Map<string, unknown>();
const builtIns = new WeakMap<object, string>();

/** Each is given primitives, which the operator converts as it does in the program. */
const OPERATORS: Record<string, (left: number, right: number) => unknown> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  '>>>': (a, b) => a >>> b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};
const SIGNS: Record<string, (operand: number) => unknown> = { '-': (a) => -a, '+': (a) => Number(a), '~': (a) => ~a };

export const isObject = (value: unknown): value is object =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';
const isNothing = (value: unknown): boolean => value === null || value === undefined;
/** A big integer can make one operation take minutes. */
const isSmall = (value: unknown): boolean => !isObject(value) && typeof value !== 'bigint';

function unlessInDoubt(isSure: unknown): asserts isSure {
  if (!isSure) throw DOUBT;
}

/** The name of a function of the engine's own, in any realm. A spy, a proxy and a bound function have none. */
function builtInName(callee: unknown): string {
  if (typeof callee !== 'function') return '';
  const name =
    builtIns.get(callee) ?? /^function ([\w ]+)\(\) \{ \[native code\] \}$/.exec(apply(sourceOf, callee, []))?.[1] ?? '';
  builtIns.set(callee, name);
  return name;
}

/** `lastIndex` is state. `isReset` says that the use leaves it at zero, or that nothing else holds the pattern. */
function isQuietPattern(value: unknown, text: unknown, isReset: boolean): boolean {
  if (!types.isRegExp(value) || ownKeys(value).length > 1 || builtInName(Reflect.get(value, 'exec')) !== 'exec') return false;
  const isShort = typeof text === 'string' && text.length <= LONGEST_MATCHED;
  return isShort && !REPEATED_GROUP.test(value.source) && !value.sticky && (!value.global || (isReset && value.lastIndex === 0));
}

export class Evaluation {
  /** The objects that it made itself, which nothing else can hold. */
  readonly made = new Set<unknown>();
  onComparison: ((at: number, left: unknown, right: unknown) => void) | undefined;

  constructor(private readonly inputs: Inputs) {}

  of(term: Term): unknown {
    const value = this.link(term);
    return value === SKIPPED ? undefined : value;
  }

  private link(term: Term): unknown {
    switch (term[0]) {
      case 'literal':
        return this.literal(term[1]);
      case 'name': {
        const input = this.inputs[term[1]];
        unlessInDoubt(input);
        return typeof input === 'function' ? input() : input[0];
      }
      case 'group':
        return this.of(term[1]);
      case 'unary':
        return this.unary(term[1], this.of(term[2]));
      case 'binary':
        return this.binary(term[1], this.of(term[2]), term[3], term[4]);
      case 'choice':
        return this.of(this.of(term[1]) ? term[2] : term[3]);
      case 'member':
        return this.member(term).value;
      case 'call': {
        const { object, value } = term[1][0] === 'member' ? this.member(term[1]) : { object: undefined, value: this.of(term[1]) };
        if (value === SKIPPED) return value;
        const args = term[2].map((each) => this.of(each));
        unlessInDoubt(this.isPure(builtInName(value), object, args));
        const result: unknown = apply(value as () => unknown, object, args);
        if (isObject(result) && (typeof object === 'string' || types.isRegExp(object))) this.made.add(result);
        return result;
      }
    }
  }

  private literal(text: string): unknown {
    if (!literals.has(text)) literals.set(text, runInThisContext(`(${text})`));
    const value = literals.get(text);
    if (!types.isRegExp(value)) return value;
    const pattern = new RegExp(value);
    this.made.add(pattern);
    return pattern;
  }

  private unary(operator: string, operand: unknown): unknown {
    if (operator === '!') return !operand;
    if (operator === 'typeof') return typeof operand;
    if (operator === 'void') return undefined;
    const sign = SIGNS[operator];
    unlessInDoubt(sign && isSmall(operand));
    return sign(operand as number);
  }

  private binary(operator: string, left: unknown, rest: Term, at: number): unknown {
    if (operator === '&&') return left ? this.of(rest) : left;
    if (operator === '||') return left ? left : this.of(rest);
    if (operator === '??') return left ?? this.of(rest);
    const right = this.of(rest);
    this.onComparison?.(at, left, right);
    if (operator === '===' || operator === '!==') return (left === right) === (operator === '===');
    const areSmall = isSmall(left) && isSmall(right);
    if (operator === '==' || operator === '!=') {
      unlessInDoubt(areSmall || isNothing(left) || isNothing(right));
      return (left == right) === (operator === '==');
    }
    const operation = OPERATORS[operator];
    unlessInDoubt(operation && areSmall);
    return operation(left as number, right as number);
  }

  private member([, from, index, isOptional]: Extract<Term, ['member', ...unknown[]]>): { object: unknown; value: unknown } {
    const object = this.link(from);
    if (object === SKIPPED || (isOptional && isNothing(object))) return { object, value: SKIPPED };
    const key = this.of(index);
    unlessInDoubt(!isNothing(object) && !isObject(key));
    // A primitive's methods are those of the realm that the code runs in.
    const box = (getPrototypeOf(this.inputs) as { constructor: (value: unknown) => object }).constructor;
    for (let holder: object | null = box(object); holder; holder = getPrototypeOf(holder)) {
      unlessInDoubt(!types.isProxy(holder));
      const found = getOwnPropertyDescriptor(holder, key as PropertyKey);
      if (!found) continue;
      const getter: unknown = Reflect.get(found, 'get');
      unlessInDoubt(!getter || /^(get )?(length|size)$/.test(builtInName(getter)));
      return { object, value: getter ? apply(getter as () => unknown, object, []) : found.value };
    }
    return { object, value: undefined };
  }

  private isPure(name: string, receiver: unknown, args: unknown[]): boolean {
    const [first, ...rest] = args;
    if (typeof receiver === 'string' && PURE.matching.has(name)) {
      // `match` and `search` make a pattern of a string.
      const isText = typeof first === 'string' && name !== 'match' && name !== 'search' && receiver.length <= LONGEST_SEARCHED;
      return (isText || isQuietPattern(first, receiver, true)) && rest.every(isSmall);
    }
    if (typeof receiver === 'string') return PURE.text.has(name) && args.every(isSmall);
    if (types.isRegExp(receiver)) return PURE.pattern.has(name) && isQuietPattern(receiver, first, this.made.has(receiver));
    if (types.isMap(receiver) || types.isSet(receiver)) return PURE.keyed.has(name);
    if (Array.isArray(receiver))
      return PURE.list.has(name) && receiver.length <= LONGEST_SEARCHED && (name === 'at' ? args : rest).every(isSmall);
    return PURE.testing.has(name) || ((PURE.math.has(name) || PURE.converting.has(name)) && args.every(isSmall));
  }
}
