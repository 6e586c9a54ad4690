/** Keeps a function's body plain as well. Both copies stay as they are indented, under an `if` that is indented less. */
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import type { Site } from '../language.ts';
import { indentOf, isDocstring, isFunction, isScope } from './grammar.ts';

export interface BodySite extends Site {
  indent?: string;
  docstring?: string;
}

/** A second copy would declare its names after their use. */
const declaresScope = ofType('global_statement', 'nonlocal_statement');

export function twinOf(definition: SyntaxNode): BodySite[] {
  const [colon, body, outer] = [definition.child(':'), definition.field('body'), indentOf(definition)];
  const first = body?.parts[0];
  if (!colon || !body || !first || outer === undefined || definition.above(isFunction)) return [];
  const indent = `${outer} `;
  const isDescribed = isDocstring(first) && /^[ru]?['"]/i.test(first.text);
  const hasRoom = indentOf(first)?.startsWith(`${indent} `) && !first.text.startsWith('(');
  if (!hasRoom || body.findAll((node) => node.broken).length + body.findAll(declaresScope, isScope).length > 0) return [];
  return [{ start: colon.end, end: body.end, kind: 'body', indent, docstring: isDescribed ? first.text : '' }];
}
