/** Gives each fault in a plain expression its shadow. The runtime parses the two texts itself. */
import type { Source } from '../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault } from '../language.ts';
import { type ShadowSyntax, surroundingOf } from '../shadows.ts';

/** Looking into a frame would change what these see. */
const SEES_LOCALS = /\b(locals|vars|exec|eval)\(|\bf_locals\b/;
/** What `runners/python/corral_terms.py` may call. */
const CALLABLE = new Set(
  `abs bool float int isinstance len max min round str count endswith find get isalnum isalpha isdigit lower lstrip
  partition removeprefix removesuffix replace rfind rpartition rsplit rstrip split startswith strip upper`.split(/\s+/),
);

const isOperation = ofType(...'binary boolean comparison not unary'.split(' ').map((kind) => `${kind}_operator`));
const isJoint = ofType('argument_list', 'slice', 'parenthesized_expression');
const isWord = ofType(
  ...'identifier integer float true false none string_start string_content string_end escape_sequence'.split(' '),
);
const isCompound = ofType('attribute', 'subscript', 'conditional_expression', 'string', 'tuple');
const mayBeTarget = ofType('attribute', 'subscript', 'identifier', 'tuple');

function isPlain(node: SyntaxNode): boolean {
  const callee = node.type === 'call' ? node.field('function') : undefined;
  const isKnown = callee
    ? CALLABLE.has((callee.field('attribute') ?? callee).text)
    : isOperation(node) || isJoint(node) || isCompound(node);
  return isWord(node) || (isKnown && node.parts.every(isPlain));
}

function isCondition(node: SyntaxNode): boolean {
  const { parent } = node;
  if (parent?.type === 'boolean_operator' || parent?.type === 'parenthesized_expression') return isCondition(parent);
  const isMiddle = parent?.type === 'conditional_expression' && parent.parts[1] === node;
  return node.role === 'condition' || isMiddle || parent?.type === 'not_operator' || parent?.type === 'if_clause';
}

function isValue(node: SyntaxNode): boolean {
  if (isJoint(node) || node.type.startsWith('string_') || node.parent?.type === 'concatenated_string') return false;
  const user = node.above(({ type }) => type !== 'parenthesized_expression');
  const isUsed = !!user && (isOperation(user) || user.type === 'return_statement' || user.type === 'argument_list');
  // The grammar may read `*a.b` as `(*a).b`.
  return node.characterAt(node.start) !== '*' && (!mayBeTarget(node) || isUsed || isCondition(node) || node.role === 'right');
}

const syntax: ShadowSyntax = { never: () => 'False', isPlain, isValue, isCondition, isComparison: ofType('comparison_operator') };

export function withShadows(source: Source, root: SyntaxNode, faults: Fault[]): Fault[] {
  if (SEES_LOCALS.test(source.text)) return faults;
  return faults.map((fault) => {
    const found = surroundingOf(fault, root, syntax);
    if (!found) return fault;
    const { node, site, mutated, comparison } = found;
    // Comparisons are known by their place among those of the original, outermost and leftmost first.
    const place = comparison && node.findAll(ofType('comparison_operator')).indexOf(comparison);
    return { ...fault, shadow: { site, original: node.text, mutated, isCondition: found.isCondition, comparison: place } };
  });
}
