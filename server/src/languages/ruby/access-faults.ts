/** The faults that widen access: in a query, in an ORM's chain, and at a handler's door. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import { AUTHORIZES, chainOperatorOf, DROP_AUTHORIZATION, queryChangesIn } from '../access.ts';
import type { Fault } from '../language.ts';
import { change } from './expression-faults.ts';
import { binds, methodOf } from './grammar.ts';
import { shape } from './shape.ts';

const [FILTERS, ORDERS] = [/^(where|having|distinct)$/, /^((re)?order|limit)$/];

export function authorizes(call: SyntaxNode): boolean {
  return (
    /^(prepend_)?before_(action|filter)$/.test(methodOf(call)) && AUTHORIZES.test(call.field('arguments')?.parts[0]?.text ?? '')
  );
}

/** A model without the call is no relation, so `all` stands in for it. */
function inCall(node: SyntaxNode): Fault[] {
  const [receiver, name, args] = [node.field('receiver'), methodOf(node), node.field('arguments')];
  if (authorizes(node)) return [{ ...change(node, node, '', DROP_AUTHORIZATION), arm: 'nil' }];
  const method = (name === 'not' && methodOf(receiver) === 'where' ? receiver : node)?.field('method');
  const operator = chainOperatorOf(method?.text ?? '', FILTERS, ORDERS);
  const isQuery = operator && method && (args !== undefined || name === 'distinct') && !binds(node);
  return isQuery ? [change(node, { start: method.start, end: node.end }, 'all', operator)] : [];
}

/** The body of a heredoc stands apart from its expression, and has no place for a switch. */
export function accessFaults(node: SyntaxNode): Fault[] {
  if (node.type === 'call') return inCall(node);
  const changes = queryChangesIn(node, shape);
  return node.type === 'heredoc_body' ? changes : changes.map((each) => change(node, each, each.replacement, each.operator));
}
