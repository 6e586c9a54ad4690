/** What the shared algorithms need to know of this grammar. */
import { ofType } from '../../syntax/tree.ts';
import type { Shape } from '../shape.ts';
import { calleeOf, isFunction, isStatementList, parseScript } from './grammar.ts';

export const shape: Shape = {
  parse: ({ path, text }) => parseScript(path, text),
  isFunction,
  isList: (node) => isStatementList(node) || node.type === 'class_body' || node.type === 'switch_body',
  isText: ofType('string', 'template_string'),
  calleeOf,
  refuses: /^(throw\b(?! \w+;?$)|return false\b)|^[^\n]*(\b(send)?[sS]tatus\(4|\b(reject|next|callback|cb|done)\(new )/,
};
