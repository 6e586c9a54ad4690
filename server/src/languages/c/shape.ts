/** What the shared algorithms need to know of this grammar. */
import { ofType } from '../../syntax/tree.ts';
import type { Shape } from '../shape.ts';
import { calleeOf, isFunction, isList, parseC } from './grammar.ts';

export const shape: Shape = {
  parse: ({ text }) => parseC(text),
  isFunction,
  isList: (node) => isList(node) || node.type === 'case_statement',
  isText: ofType('string_literal', 'concatenated_string'),
  calleeOf,
  refuses: /^(return\W+(-\w|false\b|NULL\b|\w*(ERR|FAIL))|goto (err|fail)|abort\(|exit\()/,
};
