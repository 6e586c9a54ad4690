/** Gives each fault in a plain expression its signal. A name's value is checked as it runs, since any operator can be defined. */
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault } from '../language.ts';
import { type ShadowSyntax, type Surrounding, surroundingOf, withSignals } from '../shadows.ts';
import { isLogic } from '../shape.ts';
import { canHoldSwitch, isVariable, methodOf } from './grammar.ts';

const OPERATOR = /^([-+*/%!]|not|[<>]=?|[=!]=)$/;
const QUERY = /^(size|length|(nil|empty|zero|positive|negative|even|odd)\?)$/;

const isLiteral = ofType('integer', 'float', 'true', 'false', 'nil', 'simple_symbol', 'string_content', 'escape_sequence');
const isName = (node: SyntaxNode): boolean =>
  node.role !== 'method' && /^(identifier|instance_variable|constant)$/.test(node.type);
const passesOn = (node: SyntaxNode): boolean => node.type === 'parenthesized_statements' || isLogic(node);
const negates = (node: SyntaxNode): boolean => /^(!|not)$/.test(operatorOf(node) ?? '');

function isCondition({ role, parent }: SyntaxNode): boolean {
  return role === 'condition' || (parent !== undefined && passesOn(parent) && isCondition(parent));
}

/** Any other constant may be loaded by its first use. */
function syntaxOf(constants: Set<string>): ShadowSyntax {
  function isPlain(node: SyntaxNode): boolean {
    if (isName(node)) return node.type === 'constant' ? constants.has(node.text) : node.type !== 'identifier' || isVariable(node);
    const receiver = node.type === 'call' && node.parts.length === 2 ? node.field('receiver') : undefined;
    if (receiver) return QUERY.test(methodOf(node)) && isPlain(receiver);
    const isOperation = /^(binary|unary)$/.test(node.type) && OPERATOR.test(operatorOf(node) ?? '');
    return isLiteral(node) || ((isOperation || passesOn(node) || node.type === 'string') && node.parts.every(isPlain));
  }
  return { never: ({ arm = 'false' }) => arm, isPlain, isValue: canHoldSwitch, isCondition, isComparison: () => false };
}

/** What must hold of a name for the method that is called on its value to be Ruby's own. */
function checksOf(name: SyntaxNode, whole: SyntaxNode): string[] {
  const isLocal = name.type === 'identifier' ? [`defined?(${name.text}) == "local-variable"`] : [];
  const user = name.above((each) => !passesOn(each));
  if (!user || user.start < whole.start || user.end > whole.end || user === whole.parent) return isLocal;
  return [...isLocal, `$corral.${user.type === 'call' || negates(user) ? 'built_in' : 'scalar'}?(${name.text})`];
}

function agreement({ node, mutated, isCondition }: Surrounding): string | undefined {
  const names = node.findAll(isName);
  const value = (text: string): string => (isCondition ? `((${text}) ? 1 : 0)` : `(${text})`);
  const same = `$corral.same?(${value(node.text)}, ${value(mutated)})`;
  return names.length > 0 ? [...new Set(names.flatMap((name) => checksOf(name, node))), same].join(' && ') : undefined;
}

export function signalled(root: SyntaxNode, faults: Fault[]): Fault[] {
  const assigned = root.findAll(
    ({ type, role, parent }) => type === 'constant' && role === 'left' && parent?.type === 'assignment',
  );
  const syntax = syntaxOf(new Set(assigned.map(({ text }) => text)));
  return withSignals(faults, (fault) => surroundingOf(fault, root, syntax), agreement);
}
