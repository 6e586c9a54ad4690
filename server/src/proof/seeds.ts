/** The raw material of a search: the calls and literals of the tests, and the constants of the source. */
import { mentions } from '../languages/editing.ts';
import { unescape } from '../languages/escapes.ts';
import { FILLER } from '../languages/operators.ts';
import type { Parsed, Proving, Target } from '../languages/proving.ts';
import { contains, type Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { append, unique } from '../support/collections.ts';
import { childrenOf, keyOf, type Value } from '../verdict/values.ts';

const LONGEST_STRING = 120;
/** In characters of source: about a statement, and about a function. */
const FOCUS_SIZES = [120, 700];
const isComment = ({ type }: SyntaxNode): boolean => type === 'comment';

export interface WrittenCall {
  /** The value is undefined where the argument is no literal. `isObject` if it is known to be none that could be written as one. */
  args: { keyword?: string | undefined; value: Value | undefined; isObject: boolean }[];
}

/** Values for one target. */
export interface Seeds {
  /** What the tests around its calls use, then what any test does. */
  near: Value[];
  far: Value[];
  /** Text to work into strings, and numbers to try, from the source. */
  tokens: string[];
  numbers: number[];
  /** Names that the source or the tests use as fields. */
  keys: string[];
}

export type Focus = Pick<Seeds, 'tokens' | 'numbers'>;

function withParts(value: Value): Value[] {
  return [value, ...childrenOf(value).flatMap(([, child]) => withParts(child))];
}

/** A table's rows hold arguments, but are none themselves. */
function isTable(value: Value): boolean {
  return childrenOf(value).some(
    ([key, child]) =>
      /^(in|input|args|out|output|expected|want|result)$/.test(String(key)) || (value.t === 'list' && isTable(child)),
  );
}

export function isUsable(value: Value): boolean {
  const fits = (text: string): boolean =>
    text.length <= LONGEST_STRING && !text.includes(FILLER) && !/[^\P{C}\n\t\r]/u.test(text);
  return withParts(value).every((part) => (part.t === 'string' || part.t === 'bytes' ? fits(part.v) : part.t !== 'opaque'));
}

function distinct(values: Value[]): Value[] {
  return [...new Map(values.filter(isUsable).map((value) => [keyOf(value), value])).values()];
}

function literalsIn(root: SyntaxNode, proving: Proving, withKeys = false): (Span & { values: Value[] })[] {
  const found: (Span & { values: Value[] })[] = [];
  root.walk((node) => {
    const value =
      node.named && (withKeys || node.role !== 'key') && !/import/.test(node.parent?.type ?? '')
        ? proving.literal(node)
        : undefined;
    // The first argument of `it("…", () => …)` is a title, and a string that stands alone is documentation.
    const isProse =
      value?.t === 'string' &&
      (/function/.test(node.parent?.parts.at(-1)?.type ?? '') || node.parent?.type === 'expression_statement');
    if (value && !isProse)
      found.push({ start: node.start, end: node.end, values: withParts(value).filter((part) => !isTable(part)) });
    return !value && !isComment(node);
  });
  return found;
}

/** The values of numeric constants, products included: `day = hour * 24`. */
function numbersIn(root: SyntaxNode, proving: Proving): number[] {
  const named = new Map<string, number>();
  const found: number[] = [];
  const evaluate = (node: SyntaxNode | undefined): number => {
    const literal = node && proving.literal(node);
    if (literal) return literal.t === 'int' || literal.t === 'float' ? Number(literal.v) : NaN;
    if (node?.parts.length === 1 && /parenthes|list/.test(node.type)) return evaluate(node.parts[0]);
    const operator = node?.field('operator')?.text;
    if (!operator) return named.get(node?.text ?? '') ?? NaN;
    const [left, right] = [evaluate(node?.field('left')), evaluate(node?.field('right'))];
    return (
      { '*': left * right, '+': left + right, '-': left - right, '**': left ** right, '<<': left * 2 ** right }[operator] ?? NaN
    );
  };
  root.walk((node) => {
    const value = node.named ? evaluate(node) : NaN;
    if (Number.isFinite(value)) found.push(value);
    const name =
      node.role === 'value' || node.role === 'right' ? (node.parent?.field('name') ?? node.parent?.field('left')) : undefined;
    if (name && Number.isFinite(value) && !/binary|comparison/.test(node.parent?.type ?? '')) named.set(name.text, value);
    return true;
  });
  return unique(found);
}

/** Whole strings, and the words and signs inside strings and regular expressions. */
function tokensIn(root: SyntaxNode, proving: Proving): string[] {
  const strings = literalsIn(root, proving, true).flatMap(({ values }) =>
    values.flatMap((value) => (value.t === 'string' || value.t === 'bytes' ? value.v : [])),
  );
  const patterns = [
    ...root.findAll(({ type }) => type === 'regex_pattern').map(({ text }) => text),
    ...strings.filter((text) => /[\\|[]/.test(text)),
  ];
  const inPatterns = patterns.flatMap((pattern) => [
    ...(pattern.replace(/\\[a-zA-Z]|\?<\w+>|\?[:=!]/g, ' ').match(/[a-zA-Z]+|%[\dA-Fa-f]{2}|[^\s\\()[\]{}^$|*]/g) ?? []),
    ...pattern
      .replace(/\(\?i\)|\?:|[$^()[\]+*?]/g, '')
      .replaceAll('\\', '')
      .split('|'),
  ]);
  const escaped = patterns.flatMap((pattern) => pattern.match(/\\(x\w{2}|u\w{4})/g) ?? []).map(unescape);
  // Code that compares character codes names its characters as numbers.
  const codes = /charCode|codePoint|\bord\(/i.test(root.text)
    ? numbersIn(root, proving).filter((code) => Number.isInteger(code) && code > 8 && code < 0xd800)
    : [];
  return unique([...strings, ...inPatterns, ...escaped, ...codes.map((code) => String.fromCodePoint(code))]).filter(
    (text) => text !== '' && text.length <= 24 && isUsable({ t: 'string', v: text }),
  );
}

/** A variable stands for what it was last given. A fixture is an object, and a column of a table is not. */
function argumentAt(node: SyntaxNode, proving: Proving): Omit<WrittenCall['args'][number], 'keyword'> {
  const value = proving.literal(node);
  if (value || !/^(identifier|instance_variable|attribute)$/.test(node.type))
    return {
      value,
      isObject:
        (!value && /^(new_|arrow_|lambda|func|object|dictionary|hash)/.test(node.type)) ||
        /^[A-Z][\w:]*(\.new\b|\()/.test(node.text),
    };
  for (let scope = node.parent; scope; scope = scope.parent) {
    const gives = (each: SyntaxNode): boolean =>
      /assign|declarat/.test(each.type) && (each.field('left') ?? each.field('name'))?.text === node.text;
    const definition = scope.findAll(gives).at(-1);
    const given = definition?.field('right') ?? definition?.field('value');
    if (given && given.type !== node.type)
      return { ...argumentAt(given, proving), ...(/call/.test(given.type) && { isObject: true }) };
    if (scope.type === 'function_definition' && mentions(scope.field('parameters')?.text ?? '', node.text) > 0)
      return { value, isObject: scope.parent?.type !== 'decorated_definition' };
  }
  return { value, isObject: false };
}

export class SeedIndex {
  /** By the name that is called. */
  readonly calls = new Map<string, WrittenCall[]>();
  private readonly near = new Map<string, Value[]>();
  private readonly far: Value[];
  private readonly proving: Proving;
  private readonly foci = new Map<SyntaxNode, Focus>();
  private readonly fromSource = new Map<string, Pick<Seeds, 'tokens' | 'numbers' | 'keys'>>();

  constructor(proving: Proving, sources: Parsed[], tests: Parsed[], names: Set<string>) {
    this.proving = proving;
    const all: Value[] = [];
    for (const { root } of tests) {
      const literals = literalsIn(root, proving);
      all.push(...literals.flatMap(({ values }) => values));
      const blocks = new Map<string, Set<SyntaxNode>>();
      for (const node of root.findAll(({ type }) => /call|new_expression/.test(type))) {
        const call = proving.call(node);
        if (!call || !names.has(call.name)) continue;
        append(this.calls, call.name, {
          args: call.args.map(({ keyword, node: argument }) => ({ keyword, ...argumentAt(argument, proving) })),
        });
        blocks.set(
          call.name,
          (blocks.get(call.name) ?? new Set<SyntaxNode>()).add(node.above((each) => each.parent === root) ?? root),
        );
      }
      for (const [name, own] of blocks) {
        const inside = literals.filter((literal) => [...own].some((block) => contains(block, literal)));
        // A table may stand outside the block that walks it.
        this.near.set(name, [
          ...(this.near.get(name) ?? []),
          ...(inside.length > 3 ? inside : literals).flatMap(({ values }) => values),
        ]);
      }
    }
    this.far = distinct(all);
    for (const { source, root } of sources) {
      const keys = root.findAll(({ role }) => role === 'property').map(({ text }) => text);
      this.fromSource.set(source.path, {
        tokens: tokensIn(root, proving),
        numbers: numbersIn(root, proving),
        keys: unique(keys),
      });
    }
  }

  /** The constants of the code around a span, which are the likeliest to matter to a mutant there. */
  fociOn({ root }: Parsed, span: Span): Focus[] {
    const holders = root.findAll(
      (node) => contains(node, span),
      (node) => !contains(node, span),
    );
    return FOCUS_SIZES.map((size) => {
      const around = holders.find((node) => node.end - node.start < size) ?? holders.at(-1) ?? root;
      const focus = this.foci.get(around) ?? { tokens: tokensIn(around, this.proving), numbers: numbersIn(around, this.proving) };
      this.foci.set(around, focus);
      return focus;
    });
  }

  seedsFor({ name, file, members }: Target): Seeds {
    const names = [name, ...members.map((member) => member.name)];
    const given = names
      .flatMap((each) => this.calls.get(each) ?? [])
      .flatMap(({ args }) => args.flatMap(({ value }) => (value ? withParts(value) : [])));
    const own = this.fromSource.get(file) ?? { tokens: [], numbers: [], keys: [] };
    const others = [...this.fromSource.values()].flatMap(({ tokens }) => tokens.filter((token) => token.length <= 3));
    return {
      ...own,
      tokens: [...own.tokens, ...unique(others)],
      near: distinct([...given, ...names.flatMap((each) => this.near.get(each) ?? [])]),
      far: this.far,
    };
  }
}
