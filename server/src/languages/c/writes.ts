/** How C assigns, calls and declares. */
import { ofType } from '../../syntax/tree.ts';
import type { WriteSyntax } from '../writes.ts';
import { isFunction } from './grammar.ts';

const isDeclaration = ofType('declaration', 'parameter_declaration');

export const writeSyntax: WriteSyntax = {
  isFunction,
  isLoop: ofType('for_statement', 'while_statement', 'do_statement'),
  targetsOf: (node) => (/^(assignment|update)_expression$/.test(node.type) ? node.parts.slice(0, 1) : []),
  callOf: (node) =>
    node.type === 'call_expression'
      ? {
          name: node.field('function')?.text ?? '',
          receiver: undefined,
          isStatement: node.parent?.type === 'expression_statement',
        }
      : undefined,
  declared(node) {
    const isLocal = isDeclaration(node) && !/^(static|extern)\b/.test(node.text);
    const names = isLocal ? node.findAll(({ type, role }) => type === 'identifier' && role === 'declarator') : [];
    return { names: names.map(({ text }) => text), value: node.type === 'declaration' ? node : undefined };
  },
  // An array or a struct on the stack.
  isNew: (declaration) => declaration.findAll(ofType('pointer_declarator')).length === 0,
};
