/** What the shared algorithms need to know of this grammar. */
import { parse } from '../../syntax/tree.ts';
import type { Shape } from '../shape.ts';
import { calleeOf, isBlock, isFunction, isText } from './grammar.ts';

export const shape: Shape = {
  parse: ({ text }) => parse('python', text),
  isFunction: (node) => isFunction(node) || (node.named && node.type === 'lambda'),
  isList: isBlock,
  isText,
  calleeOf,
  refuses: /^(raise (?!NotImplemented)|abort\(|return (False\b|.*(\b40[0-9]\b|Forbidden|BadRequest|NotFound|login)))/,
};
