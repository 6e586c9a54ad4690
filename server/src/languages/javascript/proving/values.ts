/** JavaScript literals to values, and back. */
import type { SyntaxNode } from '../../../syntax/tree.ts';
import { type Call, numberValue, type Value } from '../../../verdict/values.ts';
import { hex, markFor, quoteWith, unescape } from '../../escapes.ts';
import { callNamed, everyValue, joinSteps, type Proving, type Target } from '../../proving.ts';

export const isName = (text: string): boolean => /^[A-Za-z_$][\w$]*$/.test(text);

export function literal(node: SyntaxNode): Value | undefined {
  switch (node.named && node.type) {
    case 'string':
    case 'template_string':
      return node.child('template_substitution') ? undefined : { t: 'string', v: unescape(node.text.slice(1, -1)) };
    case 'number':
    case 'unary_expression': {
      const number = Number(node.text.replaceAll('_', ''));
      return Number.isNaN(number) ? undefined : numberValue(number);
    }
    case 'true':
    case 'false':
      return { t: 'boolean', v: node.type === 'true' };
    case 'null':
      return { t: 'null' };
    case 'array': {
      const v = everyValue(node.parts, literal);
      return v && { t: 'list', v };
    }
    case 'object': {
      const keys = node.parts.map((pair) => pair.field('key')?.text.replace(/^['"]|['"]$/g, '') ?? '');
      const values = everyValue(
        node.parts.map((pair) => (pair.field('key')?.type === 'computed_property_name' ? undefined : pair.field('value'))),
        literal,
      );
      return values && { t: 'record', v: values.map((value, index) => [keys[index] ?? '', value]) };
    }
    default:
      return undefined;
  }
}

export const call: Proving['call'] = (node) => {
  const callee = node.field('function') ?? node.field('constructor');
  return callNamed((callee?.field('property') ?? callee)?.text, node);
};

export function showText(text: string, mark: string): string {
  return quoteWith(text, markFor(text, mark), (code) => (code > 0xffff ? `\\u{${hex(code, 5)}}` : `\\u${hex(code, 4)}`));
}

export function show(value: Value, mark = '"'): string {
  switch (value.t) {
    case 'string':
      return showText(value.v, mark);
    case 'bytes':
      return `Buffer.from(${showText(value.v, mark)}${/^[\0-\x7f]*$/.test(value.v) ? '' : `, ${showText('latin1', mark)}`})`;
    case 'bigint':
      return `${value.v}n`;
    case 'int':
    case 'float':
    case 'boolean':
    case 'printed':
      return String(value.v);
    case 'list':
    case 'tuple':
      return `[${value.v.map((each) => show(each, mark)).join(', ')}]`;
    case 'record':
    case 'bare':
    case 'lookup':
    case 'instance': {
      // Written plainly, `__proto__` would set the prototype.
      const keyOf = (key: string): string =>
        key === '__proto__' ? `[${showText(key, mark)}]` : isName(key) ? key : showText(key, mark);
      return value.v.length === 0 ? '{}' : `{ ${value.v.map(([key, each]) => `${keyOf(key)}: ${show(each, mark)}`).join(', ')} }`;
    }
    case 'error':
      return `${value.name}(${showText(value.message.slice(0, 60), mark)})`;
    case 'opaque':
      return '…';
    default:
      return value.t;
  }
}

/** Each step's own text, such as `new Stack()` and `.push(1)`. `names` stands variables in for the last step's arguments. */
export function showSteps({ steps }: Call, head: string, mark = '"', names: Record<number, string> = {}): string[] {
  return steps.map(({ name, args, constructs }, at) => {
    const given = args
      ?.slice(0, args.findLastIndex(Boolean) + 1)
      .map((value, index) => (at === steps.length - 1 ? names[index] : undefined) ?? (value ? show(value, mark) : 'undefined'));
    return (at > 0 ? `.${name}` : constructs ? `new ${head}` : head) + (given ? `(${given.join(', ')})` : '');
  });
}

export function showCall(each: Call, target: Target): string {
  return joinSteps(showSteps(each, target.name));
}
