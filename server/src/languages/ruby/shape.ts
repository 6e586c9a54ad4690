/** What the shared algorithms need to know of this grammar. */
import { parse } from '../../syntax/tree.ts';
import type { Shape } from '../shape.ts';
import { calleeOf, isBlock, isList, isMethod, isText } from './grammar.ts';

export const shape: Shape = {
  parse: ({ text }) => parse('ruby', text),
  isFunction: (node) => isMethod(node) || isBlock(node),
  isList,
  isText,
  calleeOf,
  refuses:
    /^((raise|fail)\b\W+(?!NotImplemented)|halt\b|return false\b)|^[^\n]*(:(forbidden|unauthorized|not_found)\b|\b40[0-9]\b)/,
};
