/** C literals to values, and back. */
import type { SyntaxNode } from '../../../syntax/tree.ts';
import type { Call, Value } from '../../../verdict/values.ts';
import { quoteWith, unescape } from '../../escapes.ts';
import { callNamed, numberIn, type Proving, type Shape, type Target } from '../../proving.ts';

export function literal(node: SyntaxNode): Value | undefined {
  switch (node.named && node.type) {
    case 'string_literal':
      return { t: 'string', v: unescape(node.text.slice(node.text.indexOf('"') + 1, -1)) };
    case 'number_literal':
    case 'unary_expression':
      return numberIn(node.text.replace(/^(-?0x[\da-f]+|.*?)[ulf]*$/i, '$1'));
    case 'char_literal':
      return { t: 'int', v: String(unescape(node.text.slice(1, -1)).charCodeAt(0)) };
    case 'true':
    case 'false':
      return { t: 'boolean', v: node.type === 'true' };
    case 'cast_expression':
      return literal(node.field('value') ?? node.parts[0] ?? node);
    default:
      return undefined;
  }
}

export const call: Proving['call'] = (node) =>
  callNamed(node.type === 'call_expression' ? node.field('function')?.text : undefined, node);

/** Octal escapes end by themselves, and `??` could begin a trigraph. */
function showText(text: string): string {
  const octal = (code: number): string => `\\${code.toString(8).padStart(3, '0')}`;
  return quoteWith(Buffer.from(text).toString('latin1'), '"', octal, /[^ -~]/).replace(/(?<=\?)\?/g, '\\?');
}

export function show(value: Value): string {
  switch (value.t) {
    case 'string':
      return showText(value.v);
    case 'float':
      return /[.eN]|Inf/.test(value.v) ? value.v : `${value.v}.0`;
    case 'int':
      return value.v;
    case 'boolean':
      return value.v ? '1' : '0';
    case 'null':
      return 'NULL';
    case 'record':
      return `{${value.v.map(([field, each]) => `.${field} = ${show(each)}`).join(', ')}}`;
    default:
      return '…';
  }
}

export function structLiteral({ text = '' }: Shape, fields: [name: string, value: string][]): string {
  return `&(${text.replace(/^const | \*$/g, '')}){${fields.map(([name, value]) => `.${name} = ${value}`).join(', ')}}`;
}

export function showCall({ steps: [step] }: Call, { name, parameters }: Target): string {
  const args = step?.args?.map((value, index) => {
    const shape = parameters[index]?.shape;
    if (shape && value?.t === 'record')
      return structLiteral(
        shape,
        (shape.kind === 'record' ? shape.fields : []).flatMap(({ name: field }) =>
          value.v.filter(([key]) => key === field).map(([, each]): [string, string] => [field, show(each)]),
        ),
      );
    const type = shape?.text ?? '';
    return (/unsigned char.*\*/.test(type) ? `(${type})` : '') + (value ? show(value) : '0');
  });
  return `${name}(${args?.join(', ') ?? ''})`;
}
