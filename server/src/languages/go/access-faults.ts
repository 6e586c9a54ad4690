/** The faults that widen access: in a query, in an ORM's chain, and at a handler's door. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import { AUTHORIZES, chainOperatorOf, DROP_AUTHORIZATION, middlewareIn, queryChangesIn } from '../access.ts';
import type { Change } from './faults.ts';
import { calleeOf, type Uses } from './grammar.ts';
import { shape } from './shape.ts';

const [FILTERS, ORDERS] = [/^(Where|Having|Distinct)$/, /^(Order(By)?|Limit)$/];
const ROUTE = /\.(GET|POST|PUT|PATCH|DELETE|Get|Post|Put|Patch|Delete|Any|Handle(Func)?)$/;

function inCall(node: SyntaxNode): Change[] {
  const [callee, args = []] = [node.field('function'), node.field('arguments')?.parts];
  const [receiver, operator] = [callee?.field('operand'), chainOperatorOf(callee?.field('field')?.text ?? '', FILTERS, ORDERS)];
  if (receiver && operator && node.parent?.type !== 'expression_statement')
    return [{ start: receiver.end, end: node.end, replacement: '', operator }];
  if (!ROUTE.test(calleeOf(node))) return [];
  const handler = args.at(-1);
  const [wrapped, other] = handler && AUTHORIZES.test(calleeOf(handler)) ? (handler.field('arguments')?.parts ?? []) : [];
  return [
    ...middlewareIn(args, shape).map((span) => ({ ...span, replacement: '', operator: DROP_AUTHORIZATION })),
    ...(handler && wrapped && !other
      ? [{ start: handler.start, end: handler.end, replacement: wrapped.text, operator: DROP_AUTHORIZATION }]
      : []),
  ];
}

export function accessFaults(node: SyntaxNode, uses: Uses): Change[] {
  if (node.type !== 'call_expression') return queryChangesIn(node, shape);
  return inCall(node).filter((each) => !uses.orphans(node, each, each.replacement));
}
