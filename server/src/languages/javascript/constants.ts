/**
 * Ties the faults in a module's private constants to the code that reads them, so that they meet only the tests that do.
 * The switch of a single literal moves to its readers, and then needs no new load either.
 */
import { groupBy } from '../../support/collections.ts';
import { contains } from '../../syntax/source.ts';
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import { widensAccess } from '../access.ts';
import type { Fault } from '../language.ts';
import { isFunction } from './grammar.ts';
import { isShadowed } from './scopes.ts';
import { shadowOfReader } from './shadows.ts';
import { PURE } from './terms.ts';

const MOST_READERS = 12;
/** A script's constants are open to other scripts, and any file's to `eval`. */
const [IS_MODULE, EVALUATES] = [/^(import|export)\b|\bexports\b/m, /\beval\s*\(|\bwith\s*\(/];

const isLiteral = ofType('number', 'string', 'regex');
const isInert = ofType(
  ...'object array pair property_identifier number string string_fragment escape_sequence true false null comment'.split(' '),
);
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

function movedTo(readers: SyntaxNode[], { start, end, replacement, operator }: Fault): Fault {
  const places = readers.map((reader) => ({
    site: { start: reader.start, end: reader.end, kind: 'expression' },
    // Before its line has run, a constant throws or is undefined, whatever its literal.
    arm: `${reader.text}===void 0?void 0:${replacement}`,
    shadow: shadowOfReader(reader, replacement),
  }));
  return { start, end, replacement, operator, readers: places };
}

function entryBefore(reader: SyntaxNode): number | undefined {
  const body = reader.above(isFunction)?.field('body');
  return body && contains(body, reader) ? (body.type === 'statement_block' ? body.parts[0] : body)?.start : undefined;
}

/** What to make of each fault in a constant's value, where its readers allow anything. */
function tieFor(value: SyntaxNode, readers: SyntaxNode[]): ((fault: Fault) => Fault) | undefined {
  const flags = value.type === 'regex' ? (value.field('flags')?.text ?? '') : undefined;
  const fits = (node: SyntaxNode): boolean => isRead(node) && (flags === undefined || onlyMatches(node, flags));
  if (isLiteral(value) && readers.length > 0 && readers.length <= MOST_READERS && readers.every(fits))
    return (fault) => movedTo(readers, fault);
  const entries = readers.map(entryBefore);
  const isTable = value.findAll((node) => node.named && !isInert(node)).length === 0;
  return isTable && entries.every((each) => each !== undefined) ? (fault): Fault => ({ ...fault, entries }) : undefined;
}

export function withReaders(root: SyntaxNode, faults: Fault[]): Fault[] {
  if (!IS_MODULE.test(root.text) || EVALUATES.test(root.text) || root.findAll(({ broken }) => broken).length > 0) return faults;
  const mentions = groupBy(
    root.findAll(({ type }) => type.endsWith('identifier') || type === 'shorthand_property_identifier_pattern'),
    (node) => (node.type === 'property_identifier' ? '' : node.text),
  );
  const declarators = root.parts.filter(ofType('lexical_declaration', 'variable_declaration')).flatMap(({ parts }) => parts);
  const ties = declarators.flatMap((declarator) => {
    const [name, value] = [declarator.field('name'), declarator.field('value')];
    const readers = mentions.get(name?.text ?? '')?.filter((node) => node !== name && !isShadowed(node));
    const tie = name?.type === 'identifier' && value && readers && tieFor(value, readers);
    return tie ? { value, tie } : [];
  });
  return faults.map(
    (fault) => (widensAccess(fault) ? undefined : ties.find(({ value }) => contains(value, fault)))?.tie(fault) ?? fault,
  );
}
