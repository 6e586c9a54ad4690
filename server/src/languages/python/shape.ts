/** What the shared algorithms need to know of this grammar. */
import type { Shape } from '../shape.ts';
import { calleeOf, isBlock, isFunction, isText, parsePython } from './grammar.ts';

export const shape: Shape = {
  parse: ({ text }) => parsePython(text),
  isFunction: (node) => isFunction(node) || (node.named && node.type === 'lambda'),
  isList: isBlock,
  isText,
  calleeOf,
  refuses: /^(raise (?!NotImplemented)|abort\(|return (False\b|.*(\b40[0-9]\b|Forbidden|BadRequest|NotFound|login)))/,
};
