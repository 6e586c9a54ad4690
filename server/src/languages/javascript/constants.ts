/**
 * Moves the switch of a private constant's literal to the places that read it. The mutant then needs no new load, and
 * meets only the tests that use the constant.
 */
import { groupBy } from '../../support/collections.ts';
import { contains } from '../../syntax/source.ts';
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault } from '../language.ts';
import { shadowOfReader } from './shadows.ts';
import { PURE } from './terms.ts';

const MOST_READERS = 12;
/** A script's constants are open to other scripts, and any file's to `eval`. */
const [IS_MODULE, EVALUATES] = [/^(import|export)\b|\bexports\b/m, /\beval\s*\(|\bwith\s*\(/];

const isLiteral = ofType('number', 'string', 'regex');
const takesValue = ofType('arguments', 'array', 'return_statement', 'ternary_expression', 'template_substitution');

function isRead(node: SyntaxNode): boolean {
  const { parent, role } = node;
  if (node.type !== 'identifier' || !parent || node.above(({ type }) => /^(type_|decorator|enum_)/.test(type))) return false;
  if (node.above(({ type }) => type === 'expression_statement')?.start === node.start) return false;
  const isGiven = role === 'value' && ['pair', 'variable_declarator', 'switch_case'].includes(parent.type);
  const isOperand =
    parent.type === 'binary_expression' || (parent.type === 'unary_expression' && operatorOf(parent) !== 'delete');
  return takesValue(parent) || isGiven || isOperand || role === 'right' || role === 'index' || role === 'object';
}

/** Each reader makes its own copy of a pattern, so no use may depend on its identity or its `lastIndex`. */
function onlyMatches(reader: SyntaxNode, flags: string): boolean {
  const { parent } = reader;
  if (reader.role === 'object')
    return parent?.role === 'function' && PURE.pattern.has(parent.field('property')?.text ?? '') && !/[gy]/.test(flags);
  const method =
    parent?.type === 'arguments' && parent.parts[0] === reader && parent.parent?.field('function')?.field('property');
  return !!method && PURE.matching.has(method.text) && !flags.includes('y');
}

export function withReaders(root: SyntaxNode, faults: Fault[]): Fault[] {
  if (!IS_MODULE.test(root.text) || EVALUATES.test(root.text) || root.findAll(({ broken }) => broken).length > 0) return faults;
  const mentions = groupBy(
    root.findAll(({ type }) => type.endsWith('identifier') || type === 'shorthand_property_identifier_pattern'),
    (node) => (node.type === 'property_identifier' ? '' : node.text),
  );
  const readersAt = new Map<number, { literal: SyntaxNode; readers: SyntaxNode[] }>();
  for (const declaration of root.parts.filter(ofType('lexical_declaration', 'variable_declaration'))) {
    for (const declarator of declaration.parts) {
      const [name, literal] = [declarator.field('name'), declarator.field('value')];
      if (name?.type !== 'identifier' || !literal || !isLiteral(literal)) continue;
      const readers = (mentions.get(name.text) ?? []).filter((node) => node !== name);
      const flags = literal.type === 'regex' ? (literal.field('flags')?.text ?? '') : undefined;
      const fits = (node: SyntaxNode): boolean => isRead(node) && (flags === undefined || onlyMatches(node, flags));
      if (readers.length > 0 && readers.length <= MOST_READERS && readers.every(fits))
        readersAt.set(literal.start, { literal, readers });
    }
  }
  return faults.map((fault) => {
    const { literal, readers } = readersAt.get(fault.start) ?? {};
    if (!literal || !readers || !contains(literal, fault)) return fault;
    const { start, end, replacement, operator } = fault;
    const places = readers.map((reader) => ({
      site: { start: reader.start, end: reader.end, kind: 'expression' },
      // Before its line has run, a constant throws or is undefined, whatever its literal.
      arm: `${reader.text}===void 0?void 0:${replacement}`,
      shadow: shadowOfReader(reader, replacement),
    }));
    return { start, end, replacement, operator, readers: places };
  });
}
