/** The faults that widen access: in a query, in an ORM's chain, and at a handler's door. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import { AUTHORIZES, chainOperatorOf, DROP_AUTHORIZATION, queryChangesIn } from '../access.ts';
import type { Fault } from '../language.ts';
import { change } from './expression-faults.ts';
import { shape } from './shape.ts';

const [FILTERS, ORDERS] = [/^(filter|filter_by|exclude|where|having)$/, /^order_by$/];
const NOT_QUERIES = /^(np|numpy|torch|tf|jnp|df|fnmatch)$/;

/** With no argument these calls do nothing, whereas a manager without the call is no query at all. */
function inChain(node: SyntaxNode): Fault[] {
  const [callee, args] = [node.type === 'call' ? node.field('function') : undefined, node.field('arguments')];
  const operator = chainOperatorOf(callee?.field('attribute')?.text ?? '', FILTERS, ORDERS);
  const isQuery = operator && args?.parts.length && !NOT_QUERIES.test(callee?.field('object')?.text ?? '');
  return isQuery ? [change(node, args, '()', operator)] : [];
}

/** A decorator goes with its line, and its switch puts one in its place that does nothing. */
function inDecorators({ parts }: SyntaxNode): Fault[] {
  return parts.flatMap(({ type, text, start, parts: [value] }, index) => {
    const [name = '', next] = [/^@(?:\w+\.)*(\w+)/.exec(text)?.[1], parts[index + 1]];
    if (type !== 'decorator' || !next || !value || !AUTHORIZES.test(name)) return [];
    const site = { start: value.start, end: value.end, kind: 'expression' };
    return { start, end: next.start, replacement: '', operator: DROP_AUTHORIZATION, site, arm: 'lambda function: function' };
  });
}

export function accessFaults(node: SyntaxNode): Fault[] {
  return [
    ...queryChangesIn(node, shape).map((each) => change(node, each, each.replacement, each.operator)),
    ...inChain(node),
    ...(node.type === 'decorated_definition' ? inDecorators(node) : []),
  ];
}
