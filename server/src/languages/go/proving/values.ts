/** Go literals to values, and back. */
import type { SyntaxNode } from '../../../syntax/tree.ts';
import { type Call, numberValue, type Value } from '../../../verdict/values.ts';
import { hex, quoteWith, unescape } from '../../escapes.ts';
import { callNamed, type Proving, type Shape, type Target } from '../../proving.ts';

export function literal(node: SyntaxNode): Value | undefined {
  switch (node.named && node.type) {
    case 'interpreted_string_literal':
      return { t: 'string', v: unescape(node.text.slice(1, -1)) };
    case 'rune_literal':
      return { t: 'string', v: unescape(node.text.slice(1, -1)) };
    case 'raw_string_literal':
      return { t: 'string', v: node.text.slice(1, -1) };
    case 'int_literal':
    case 'float_literal':
    case 'unary_expression': {
      const text = node.text.replaceAll('_', '');
      return /^-?[1-9]\d*$/.test(text)
        ? { t: 'int', v: text }
        : Number.isNaN(Number(text))
          ? undefined
          : numberValue(Number(text));
    }
    case 'true':
    case 'false':
      return { t: 'boolean', v: node.type === 'true' };
    default:
      return undefined;
  }
}

export const call: Proving['call'] = (node) => {
  const callee = node.field('function');
  return callNamed((callee?.field('field') ?? callee)?.text, node);
};

export function showText(text: string): string {
  return quoteWith(text, '"', (code) => (code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`));
}

export function show(value: Value, shape?: Shape): string {
  switch (value.t) {
    case 'string':
    case 'printed':
      return showText(value.v);
    case 'bytes':
      return `[]byte(${quoteWith(value.v, '"', (code) => `\\x${hex(code, 2)}`, /[^ -~]/)})`;
    case 'int':
    case 'bigint':
    case 'float': {
      const special = { NaN: 'math.NaN()', Infinity: 'math.Inf(1)', '-Infinity': 'math.Inf(-1)', '-0': 'math.Copysign(0, -1)' }[
        value.v
      ];
      return (
        special ??
        (shape?.text === '*big.Int'
          ? `big.NewInt(${value.v})`
          : shape?.text === '*big.Float'
            ? `big.NewFloat(${value.v})`
            : value.v)
      );
    }
    case 'boolean':
      return String(value.v);
    case 'list':
      return `${shape?.text ?? ''}{${value.v.map((each) => show(each)).join(', ')}}`;
    case 'tuple':
      return value.v.map((each) => show(each)).join(', ');
    case 'error':
      return `error ${showText(value.message.slice(0, 60))}`;
    case 'null':
      return 'nil';
    default:
      return '…';
  }
}

export function showSteps({ steps }: Call, target: Target, qualifier = ''): string[] {
  return steps.map(({ name, args = [] }, at) => {
    const { parameters = [] } = (at === 0 ? target : target.members.find((member) => member.name === name)) ?? {};
    return `${at > 0 ? '.' : qualifier}${name}(${args.flatMap((value, index) => (value ? show(value, parameters[index]?.shape) : [])).join(', ')})`;
  });
}
