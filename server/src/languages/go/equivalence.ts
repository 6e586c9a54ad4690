/** The faults of this language that cannot change what the code does. */
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import { plainIfAt, type Rule, statementsAfter, tokensOf } from '../equivalence.ts';
import { ancestry } from '../shape.ts';
import { isFunction } from './grammar.ts';

const rootOf = (node: SyntaxNode): SyntaxNode => ancestry(node).at(-1) ?? node;
const namesOf = (node: SyntaxNode): string[] => node.children.filter(({ role }) => role === 'name').map(({ text }) => text);

/** In an interface, `0` is not the zero value, so each literal is checked against its field's type. */
function isZeroOf(type: string, value: string): boolean {
  if (value === 'nil') return true;
  return { false: /^bool$/, '""': /^string$/, '0': /^(u?int\d*|byte|rune|float\d+)$/ }[value]?.test(type) ?? false;
}

function typeOfField(root: SyntaxNode, struct: string, field: string): string | undefined {
  const [spec, other] = root.findAll((each) => each.type === 'type_spec' && each.field('name')?.text === struct);
  const fields = other ? [] : (spec?.field('type')?.child('field_declaration_list')?.parts ?? []);
  return fields.find((each) => namesOf(each).includes(field))?.field('type')?.text;
}

/** As the second line of `c := &T{a: 1}; c.b = nil`. Between the two, only other fields of `c` may be set. */
const fieldIsAlreadyZero: Rule = (fault, node, shape) => {
  const [, variable, field = '', value = ''] = /^(\w+)\.(\w+) = (\S+)$/.exec(node.text) ?? [];
  const statement = ancestry(node).find(({ parent }) => parent?.type === 'statement_list');
  if (fault.operator !== 'delete-statement' || variable === undefined || statement?.text !== node.text) return undefined;
  const mentions = (text: string): number => text.split(/\W+/).filter((word) => word === variable).length;
  const earlier = statement.parent?.parts.filter(({ end }) => end <= statement.start) ?? [];
  const setsOtherField = ({ text }: SyntaxNode): boolean =>
    mentions(text) === 1 && new RegExp(`^${variable}\\.(?!${field}\\b)\\w+ = `).test(text);
  const birth = earlier.findLast(
    (each) => each.type === 'labeled_statement' || (mentions(each.text) > 0 && !setsOtherField(each)),
  );
  const [, struct] = new RegExp(`^${variable}:=&?(\\w+)\\{`).exec(birth ? tokensOf(birth, shape) : '') ?? [];
  const literal = birth?.findAll(ofType('composite_literal'))[0];
  if (struct === undefined || !literal || literal.end !== birth?.end) return undefined;
  const isLeftOut = literal.field('body')?.parts.every(({ type, parts }) => type === 'keyed_element' && parts[0]?.text !== field);
  const type = typeOfField(rootOf(node), struct, field);
  return isLeftOut && type !== undefined && isZeroOf(type, value) ? `\`${variable}.${field}\` already has that value` : undefined;
};

/** Whether it is a parameter that is declared as a slice or a map. An empty channel would block a loop over it. */
function isCollection(name: string, node: SyntaxNode): boolean {
  const owner = node.above(isFunction);
  const parameter = owner?.field('parameters')?.parts.find((each) => namesOf(each).includes(name));
  const declares = (each: SyntaxNode): boolean =>
    /^(short_var_declaration|var_spec|range_clause|type_switch_statement|receive_statement)$/.test(each.type) &&
    (each.field('left')?.text ?? each.field('alias')?.text ?? namesOf(each).join()).split(/\W+/).includes(name);
  if (!parameter || owner?.field('body')?.findAll(declares).length) return false;
  return parameter.type === 'variadic_parameter_declaration' || /^(slice|map)_type$/.test(parameter.field('type')?.type ?? '');
}

const loopsOver = (statement: SyntaxNode | undefined, name: string): boolean =>
  statement?.type === 'for_statement' && statement.child('range_clause')?.field('right')?.text === name;

/** As in `if len(a) == 0 { return false }`, before a loop over `a` and then `return false`. */
const loopMakesUpForGuard: Rule = (fault, node, shape) => {
  const found = /^(delete-guard|condition-false)$/.test(fault.operator) ? plainIfAt(fault, node, shape) : undefined;
  const [, name] = /^len\((\w+)\) == 0$/.exec(found?.condition.text ?? '') ?? [];
  if (!found || name === undefined || !isCollection(name, node)) return undefined;
  const [loop, next] = statementsAfter(found.statement);
  const [only, other] = found.body;
  const isSame = only && !other && next && /^return\b/.test(only.text) && tokensOf(only, shape) === tokensOf(next, shape);
  return isSame && loopsOver(loop, name) ? 'the loop does nothing when it is empty, and the same is returned' : undefined;
};

/** As in `if len(a) > 0 { for … range a { … } }`. */
const guardOnlyHoldsLoop: Rule = (fault, node, shape) => {
  const found = fault.operator === 'condition-true' ? plainIfAt(fault, node, shape) : undefined;
  const [, name] = /^len\((\w+)\) (?:>|!=) 0$/.exec(found?.condition.text ?? '') ?? [];
  const holdsLoop = name !== undefined && found?.body.length === 1 && loopsOver(found.body[0], name) && isCollection(name, node);
  return holdsLoop ? 'the loop does nothing when it is empty' : undefined;
};

export const equivalenceRules: Rule[] = [fieldIsAlreadyZero, loopMakesUpForGuard, guardOnlyHoldsLoop];
