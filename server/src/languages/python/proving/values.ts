/** Python literals to values, and back. */
import type { SyntaxNode } from '../../../syntax/tree.ts';
import type { Call, Value } from '../../../verdict/values.ts';
import { hex, markFor, quoteWith, unescape } from '../../escapes.ts';
import { everyValue, numberIn, type Proving } from '../../proving.ts';

export function literal(node: SyntaxNode): Value | undefined {
  switch (node.named && node.type) {
    case 'string': {
      const prefix = node.child('string_start')?.text.toLowerCase() ?? '';
      const content = node.child('string_content')?.text ?? '';
      return prefix.includes('f')
        ? undefined
        : { t: prefix.includes('b') ? 'bytes' : 'string', v: prefix.includes('r') ? content : unescape(content) };
    }
    case 'integer':
    case 'float':
    case 'unary_operator':
      return numberIn(node.text);
    case 'true':
    case 'false':
      return { t: 'boolean', v: node.type === 'true' };
    case 'none':
      return { t: 'null' };
    case 'list':
    case 'tuple': {
      const v = everyValue(node.parts, literal);
      return v && { t: node.type === 'list' ? 'list' : 'tuple', v };
    }
    case 'dictionary': {
      const [keys, values] = [
        everyValue(
          node.parts.map((pair) => pair.field('key')),
          literal,
        ),
        everyValue(
          node.parts.map((pair) => pair.field('value')),
          literal,
        ),
      ];
      if (!values || !keys?.every((key) => key.t === 'string')) return undefined;
      return { t: 'record', v: values.map((value, index) => [keys[index]?.v ?? '', value]) };
    }
    default:
      return undefined;
  }
}

export const call: Proving['call'] = (node) => {
  const callee = node.field('function');
  const name = (callee?.field('attribute') ?? callee)?.text;
  const args = node
    .field('arguments')
    ?.parts.map((each) =>
      each.type === 'keyword_argument'
        ? { keyword: each.field('name')?.text, node: each.field('value') ?? each }
        : { node: each },
    );
  return name === undefined ? undefined : { name, args: args ?? [] };
};

export function showText(text: string, mark: string): string {
  return quoteWith(text, markFor(text, mark), (code) =>
    code > 0xffff ? `\\U${hex(code, 8)}` : code > 0xff ? `\\u${hex(code, 4)}` : `\\x${hex(code, 2)}`,
  );
}

export function show(value: Value, mark = '"'): string {
  switch (value.t) {
    case 'string':
      return showText(value.v, mark);
    case 'bytes':
      return `b${quoteWith(value.v, markFor(value.v, mark), (code) => `\\x${hex(code, 2)}`, /[^ -~]/)}`;
    case 'float':
      if (/NaN|Infinity/.test(value.v)) return `float(${showText(value.v.replace('Infinity', 'inf').toLowerCase(), mark)})`;
      return /[.e]/.test(value.v) ? value.v : `${value.v}.0`;
    case 'int':
    case 'bigint':
    case 'printed':
      return value.v;
    case 'boolean':
      return value.v ? 'True' : 'False';
    case 'list':
    case 'tuple': {
      const items = value.v.map((each) => show(each, mark)).join(', ');
      return value.t === 'list' ? `[${items}]` : `(${items}${value.v.length === 1 ? ',' : ''})`;
    }
    case 'record':
    case 'bare':
    case 'lookup':
      return `{${value.v.map(([key, each]) => `${showText(key, mark)}: ${show(each, mark)}`).join(', ')}}`;
    case 'instance':
      return `<object ${value.v.map(([key, each]) => `${key.slice(1)}=${show(each, mark)}`).join(' ')}>`;
    case 'error':
      return `${value.name}(${showText(value.message.slice(0, 60), mark)})`;
    case 'opaque':
      return '…';
    default:
      return 'None';
  }
}

/** Each step's own text. After an argument that is left out, the rest go by name, as in the runner. */
export function showSteps({ steps }: Call, head: string, mark = '"', variables: Record<number, string> = {}): string[] {
  return steps.map(({ name, args, names = [] }, at) => {
    const given = args?.flatMap((value, index) => {
      const byName = names[index]?.startsWith('*') || args.slice(0, index).includes(null);
      const text = value && ((at === steps.length - 1 ? variables[index] : undefined) ?? show(value, mark));
      return text ? (byName ? `${names[index]?.replace('*', '')}=` : '') + text : [];
    });
    return (at > 0 ? `.${name}` : head) + (given ? `(${given.join(', ')})` : '');
  });
}
