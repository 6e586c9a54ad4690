/** Ruby literals to values, and back. A symbol is known by its printed form, and a hash's key keeps its colon. */
import { onceFor } from '../../../support/collections.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import type { Call, Value } from '../../../verdict/values.ts';
import { hex, preferredMark, quoteWith, unescape } from '../../escapes.ts';
import { everyValue, numberIn, type Parsed, type Proving, type Target } from '../../proving.ts';

function keyOf(node: SyntaxNode | undefined): string | undefined {
  if (node?.type === 'hash_key_symbol' || node?.type === 'simple_symbol') return node.text.replace(/^:?/, ':');
  const key = node && literal(node);
  return key?.t === 'string' && !key.v.startsWith(':') ? key.v : undefined;
}

export function literal(node: SyntaxNode): Value | undefined {
  switch (node.named && node.type) {
    case 'string': {
      const content = node.parts.map(({ text }) => text).join('');
      return node.child('interpolation')
        ? undefined
        : { t: 'string', v: /^('|%q)/.test(node.text) ? content : unescape(content) };
    }
    case 'integer':
    case 'float':
    case 'unary':
      return numberIn(node.text);
    case 'true':
    case 'false':
      return { t: 'boolean', v: node.type === 'true' };
    case 'nil':
      return { t: 'null' };
    case 'string_array':
      return { t: 'list', v: node.parts.map(({ text }) => ({ t: 'string', v: text })) };
    case 'array': {
      const v = everyValue(node.parts, literal);
      return v && { t: 'list', v };
    }
    case 'hash': {
      const keys = node.parts.map((pair) => keyOf(pair.field('key')));
      const values = everyValue(
        node.parts.map((pair) => pair.field('value')),
        literal,
      );
      return values && keys.every(Boolean)
        ? { t: 'record', v: values.map((value, index) => [keys[index] ?? '', value]) }
        : undefined;
    }
    default:
      return undefined;
  }
}

/** The class of the nearest `describe Account` around the node. */
function describedClassAt(node: SyntaxNode): string | undefined {
  const describedBy = (call: SyntaxNode): string | undefined => {
    const first = call.field('method')?.text === 'describe' ? call.field('arguments')?.parts[0] : undefined;
    return first?.type === 'constant' || first?.type === 'scope_resolution' ? first.text : undefined;
  };
  const group = node.above((each) => describedBy(each) !== undefined);
  return group && describedBy(group);
}

export const call: Proving['call'] = (node) => {
  const [method, written] = [node.field('method')?.text, node.field('receiver')?.text];
  const receiver = written === 'described_class' ? describedClassAt(node) : written;
  if (node.type !== 'call' || method === undefined) return undefined;
  const args = (node.field('arguments')?.parts ?? []).map((each) =>
    each.type === 'pair' ? { keyword: each.field('key')?.text, node: each.field('value') ?? each } : { node: each },
  );
  return { name: method === 'new' && receiver ? receiver.replace(/.*::/, '') : method, args };
};

const markIn = onceFor((root: SyntaxNode) =>
  preferredMark(
    root.findAll(ofType('string')).map(({ text }) => text),
    '"',
  ),
);

export const markOf = (file: Parsed | undefined): string => (file ? markIn(file.root) : '"');

export function showText(text: string, mark: string): string {
  if (mark === "'" && /^[ -&(-[\]-~]*$/.test(text)) return `'${text}'`;
  return quoteWith(text, '"', (code) => `\\u{${hex(code, 2)}}`).replace(/#(?=[{$@])/g, '\\#');
}

export function showKey(key: string, mark: string): string {
  return /^:[a-z_]\w*$/i.test(key) ? key : showText(key, mark);
}

export function show(value: Value, mark = '"'): string {
  switch (value.t) {
    case 'string':
    case 'bytes':
      return showText(value.v, mark);
    case 'float':
      if (/NaN|Infinity/.test(value.v)) return value.v.toUpperCase().replace(/\w+/, 'Float::$&');
      return /[.e]/.test(value.v) ? value.v : `${value.v}.0`;
    case 'int':
    case 'bigint':
    case 'printed':
    case 'boolean':
      return String(value.v);
    case 'list':
    case 'tuple':
      return `[${value.v.map((each) => show(each, mark)).join(', ')}]`;
    case 'record':
    case 'bare':
    case 'lookup': {
      const pairs = value.v.map(([key, each]) => `${showKey(key, mark)} => ${show(each, mark)}`.replace(/^:(\w+) =>/, '$1:'));
      return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
    }
    case 'instance':
      return `<object ${value.v.map(([key, each]) => `${key.slice(1)}=${show(each, mark)}`).join(' ')}>`;
    case 'error':
      return `${value.name}.new(${showText(value.message.slice(0, 60), mark)})`;
    case 'opaque':
      return '…';
    default:
      return 'nil';
  }
}

/** Each step's own text. `variables` names those arguments of the last step that stand in a variable. */
export function showSteps({ steps }: Call, target: Target, mark = '"', variables: Record<number, string> = {}): string[] {
  return steps.map(({ name, args = [], names = [] }, at) => {
    const given = args.flatMap((value, index) => {
      const text = value && ((at === steps.length - 1 ? variables[index] : undefined) ?? show(value, mark));
      return text ? (names[index]?.startsWith('*') ? `${names[index].slice(1)}: ` : '') + text : [];
    });
    const head = at > 0 ? `.${name}` : (target.exported ?? name);
    return head + (given.length > 0 ? `(${given.join(', ')})` : '');
  });
}
