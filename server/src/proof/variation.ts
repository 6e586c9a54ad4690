/** Makes values of a shape, and small changes to them. */
import type { Shape } from '../languages/proving.ts';
import { keyOf, numberValue, type Value } from '../verdict/values.ts';
import type { Random } from './random.ts';
import type { Focus, Seeds } from './seeds.ts';

const PLAIN_STRINGS = ['', 'a', 'foo', 'Foo', '1', 'foo bar'];
const PLAIN_TOKENS = [
  ' ',
  '  ',
  '\t',
  'a',
  'A',
  '0',
  '1',
  '10',
  '-',
  '_',
  '.',
  '/',
  '"',
  'é',
  '😀',
  '𐀀',
  'ａ',
  '\\',
  ':',
  '@',
  '?',
  '#',
  '=',
  ',',
];
const PLAIN_NUMBERS = [0, 1, 2, -1, 10, 0.5, 1.5, 1e6, 1e12, 2e18];
const ANY: Shape = { kind: 'any' };

export function fits(value: Value, shape: Shape): boolean {
  switch (shape.kind) {
    case 'any':
      return true;
    case 'union':
      return shape.of.some((each) => fits(value, each));
    case 'constant':
      return keyOf(value) === keyOf(shape.value);
    case 'number': {
      const number = value.t === 'int' || (value.t === 'float' && !shape.whole) ? Number(value.v) : undefined;
      return number !== undefined && !(number < (shape.least ?? -Infinity)) && !(number > (shape.most ?? Infinity));
    }
    case 'list':
      return value.t === 'list' && value.v.every((item) => fits(item, shape.of));
    case 'record': {
      if (value.t !== 'record') return false;
      const isKnown = ([key, item]: [string, Value]): boolean =>
        shape.fields.length === 0
          ? fits(item, shape.of ?? ANY)
          : shape.fields.some((field) => field.name === key && fits(item, field.shape));
      return (
        value.v.every(isKnown) && shape.fields.every(({ name, optional }) => optional || value.v.some(([key]) => key === name))
      );
    }
    default:
      return value.t === shape.kind;
  }
}

export class Variations {
  /** Constants to favour for now. */
  focus: Focus | undefined;
  private readonly random: Random;
  private readonly seeds: Seeds;
  private readonly fitting = new Map<Shape, { near: Value[]; far: Value[] }>();

  constructor(random: Random, seeds: Seeds) {
    this.random = random;
    this.seeds = seeds;
  }

  /** The tests' own values of this shape. */
  known(shape: Shape): { near: Value[]; far: Value[] } {
    const { near, far } = this.seeds;
    const known = this.fitting.get(shape) ?? {
      near: near.filter((each) => fits(each, shape)),
      far: far.filter((each) => fits(each, shape)),
    };
    this.fitting.set(shape, known);
    return known;
  }

  make(shape: Shape, depth = 0): Value {
    const { random } = this;
    const { near, far } = this.known(shape);
    const known = random.oneIn(3) ? undefined : random.pick(random.oneIn(4) || near.length === 0 ? far : near);
    if (known) return known;
    switch (shape.kind) {
      case 'constant':
        return shape.value;
      case 'null':
        return { t: 'null' };
      case 'boolean':
        return { t: 'boolean', v: random.oneIn(2) };
      case 'string':
      case 'bytes':
        return this.text(shape.kind, random.oneIn(2) ? this.token() : (random.pick(PLAIN_STRINGS) ?? ''));
      case 'number':
        return this.number(shape, this.constant());
      case 'union':
        return this.make(random.pick(shape.of) ?? ANY, depth);
      case 'list':
        return { t: 'list', v: Array.from({ length: depth > 1 ? 0 : random.below(4) }, () => this.make(shape.of, depth + 1)) };
      case 'record': {
        const needed = shape.fields
          .filter(({ optional }) => !optional)
          .map(({ name, shape: own }): [string, Value] => [name, this.make(own, depth + 1)]);
        return depth > 1 || random.oneIn(4) ? { t: 'record', v: needed } : this.withField(needed, shape, depth);
      }
      case 'any':
        return this.make(random.pick(ANY_SHAPES.slice(0, depth > 1 ? 5 : undefined)) ?? ANY, depth + 1);
    }
  }

  vary(value: Value, declared: Shape): Value {
    const { random } = this;
    const shape = narrowed(value, declared);
    if (random.oneIn(8)) return this.make(declared);
    if ((value.t === 'string' || value.t === 'bytes') && shape.kind !== 'constant')
      return this.text(value.t, this.varyText(value.v));
    if ((value.t === 'int' || value.t === 'float') && shape.kind !== 'constant')
      return this.number(shape, random.oneIn(2) ? Number(value.v) : this.constant());
    if (value.t === 'list') {
      const [at, of] = [random.below(value.v.length + 1), shape.kind === 'list' ? shape.of : ANY];
      const item = value.v[at];
      return {
        t: 'list',
        v:
          item && random.oneIn(3)
            ? value.v.toSpliced(at, 1)
            : value.v.toSpliced(at, 1, item ? this.vary(item, of) : this.make(of, 1)),
      };
    }
    if (value.t !== 'record') return this.make(declared);
    const record = shape.kind === 'record' ? shape : { fields: [] };
    const [key, item] = random.pick(value.v) ?? [];
    if (key === undefined || !item || random.oneIn(3)) return this.withField(value.v, record, 0);
    const own = record.fields.find(({ name }) => name === key)?.shape ?? ('of' in record ? record.of : undefined) ?? ANY;
    return { t: 'record', v: value.v.map(([name, old]) => [name, name === key ? this.vary(old, own) : old]) };
  }

  private withField(
    entries: [string, Value][],
    { fields, of = ANY }: Omit<Extract<Shape, { kind: 'record' }>, 'kind'>,
    depth: number,
  ): Value {
    const { random, seeds } = this;
    const field = random.pick(fields);
    const seen = random.pick(
      seeds.near.flatMap((value) => (value.t === 'record' ? value.v.filter(([, item]) => fits(item, of)) : [])),
    );
    const invented = (): [string, Value] => [
      (random.oneIn(2) ? random.pick(seeds.keys) : undefined) ?? 'foo',
      this.make(of, depth + 1),
    ];
    const entry: [string, Value] = field
      ? [field.name, this.make(field.shape, depth + 1)]
      : seen && !random.oneIn(4)
        ? seen
        : invented();
    return { t: 'record', v: [...entries.filter(([key]) => key !== entry[0]), entry] };
  }

  private text(t: 'string' | 'bytes', v: string): Value {
    return { t, v: t === 'bytes' ? v.replace(/[^\t\n -~]/gu, '') : v };
  }

  private token(): string {
    return this.oneOf(this.focus?.tokens, this.seeds.tokens, PLAIN_TOKENS) ?? '';
  }

  private constant(): number {
    return this.oneOf(this.focus?.numbers, this.seeds.numbers, PLAIN_NUMBERS) ?? 0;
  }

  private oneOf<Item>(near: Item[] = [], own: Item[], plain: Item[]): Item | undefined {
    const { random } = this;
    return random.pick(random.pick([near, near, own, plain]) ?? own) ?? random.pick(own) ?? random.pick(plain);
  }

  /** A number, or a neighbour of it, that fits the shape. */
  private number(shape: Shape, near: number): Value {
    const neighbours = [
      near,
      near,
      near,
      near + 1,
      near - 1,
      -near,
      near * 1.5,
      near * 2,
      near * 10,
      near / 2,
      near * this.constant(),
      near + this.constant(),
    ];
    const number = Number((this.random.pick(neighbours) ?? 0).toPrecision(15)) || 0;
    // A language with whole numbers of its own may hold more of them exactly than this one does.
    const large: Value[] =
      shape.kind === 'number' && shape.whole && Number.isInteger(number) ? [{ t: 'int', v: String(BigInt(number)) }] : [];
    return (
      [...large, ...[number, Math.abs(Math.round(number)), 1].map(numberValue)].find((value) => fits(value, shape)) ??
      numberValue(0)
    );
  }

  private varyText(text: string): string {
    const { random } = this;
    const characters = [...text];
    const [at, length] = [random.below(characters.length + 1), 1 + random.below(4)];
    const parts = text.match(/\p{L}+|\d+|[^]/gu) ?? [];
    const part = random.below(parts.length);
    const size = Math.round(this.constant()) + random.below(3) - 1;
    const other = random.pick(this.known(STRING).near);
    const edits = [
      (): string => text + this.token(),
      (): string => this.token() + text,
      (): string => this.token(),
      (): string => this.token() + this.token() + this.token(),
      (): string => text + text,
      (): string => parts.toSpliced(part, 1, this.token(), this.token()).join(''),
      (): string => text + this.token().repeat(2),
      (): string => characters.toSpliced(at, 0, this.token()).join(''),
      (): string => characters.toSpliced(at, length).join(''),
      (): string => parts.toSpliced(part, 0, this.token()).join(''),
      (): string => parts.toSpliced(part, 1, this.token()).join(''),
      (): string => parts.toSpliced(part, 1).join(''),
      (): string => parts.toSpliced(part, 0, parts[part] ?? '').join(''),
      (): string => text.replace(/\p{L}+$/u, () => this.token()),
      (): string => text.replace(/-?[\d.]+/, String(this.constant() + random.below(2))),
      (): string => (random.oneIn(2) ? text.toUpperCase() : text.toLowerCase()),
      (): string =>
        size < 0 || size > 110
          ? text
          : size <= characters.length
            ? characters.toSpliced(Math.min(at, size), characters.length - size).join('')
            : text.padStart(size, characters[0] ?? 'a'),
      (): string => text + this.token() + (other?.t === 'string' ? other.v : 'a'),
    ];
    return random.pick(edits)?.() ?? text;
  }
}

const STRING: Shape = { kind: 'string' };
const ANY_SHAPES: Shape[] = [
  STRING,
  STRING,
  { kind: 'number' },
  { kind: 'boolean' },
  { kind: 'null' },
  { kind: 'list', of: ANY },
  { kind: 'record', fields: [] },
];

function narrowed(value: Value, shape: Shape): Shape {
  return shape.kind === 'union' ? narrowed(value, shape.of.find((each) => fits(value, each)) ?? ANY) : shape;
}
