/** What the shared algorithms need to know of this grammar. */
import { ofType } from '../../syntax/tree.ts';
import type { Shape } from '../shape.ts';
import { calleeOf, isFunction, isText, parseGo } from './grammar.ts';

export const shape: Shape = {
  parse: ({ text }) => parseGo(text),
  isFunction,
  isList: ofType('source_file', 'block', 'statement_list'),
  isText,
  calleeOf,
  // To pass on an error that came from elsewhere is no refusal.
  refuses: /^(panic\((?!err)|http\.Error\(|\w+\.Abort|return\b(?!.*\berr\b).*(\bfalse$|\bErr[A-Z]|errors\.New|Errorf?\())/,
};
