/** The faults that widen access: in a query, in an ORM's chain, and at a handler's door. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import { AUTHORIZES, chainOperatorOf, DROP_AUTHORIZATION, middlewareIn, queryChangesIn } from '../access.ts';
import type { Fault } from '../language.ts';
import { change } from './expression-faults.ts';
import { calleeOf } from './grammar.ts';
import { shape } from './shape.ts';

const FILTERS = /^((and|or)?[wW]here(Not)?(In|Null|Between|Raw|Exists|Like)?|(and)?[hH]aving|distinct)$/;
const ORDERS = /^((add)?[oO]rderBy(Raw)?|limit)$/;
const ROUTE = /\.(get|post|put|patch|delete|all|use)$/;

/** A tagged template is a call, and only the whole call can be switched. */
function inQuery(node: SyntaxNode): Fault[] {
  const template = node.type === 'call_expression' ? node.field('arguments') : undefined;
  return queryChangesIn(template?.type === 'template_string' ? template : node, shape).map((each) =>
    change(node, each, each.replacement, each.operator),
  );
}

function inCall(node: SyntaxNode): Fault[] {
  const [callee, args] = [node.field('function'), node.field('arguments')];
  const [receiver, method] = [callee?.field('object'), callee?.field('property')];
  if (!receiver || !method || !args || receiver.type === 'super') return [];
  const operator = chainOperatorOf(method.text, FILTERS, ORDERS);
  const middleware = ROUTE.test(calleeOf(node)) ? middlewareIn(args.parts, shape) : [];
  return [
    ...(operator && node.parent?.type !== 'expression_statement'
      ? [change(node, { start: receiver.end, end: node.end }, '', operator)]
      : []),
    ...middleware.map((span) => change(node, span, '', DROP_AUTHORIZATION)),
  ];
}

/** A decorator has no place for a switch. */
function inDecorators({ children }: SyntaxNode): Fault[] {
  return children
    .filter(
      ({ type, text }) => type === 'decorator' && AUTHORIZES.test(/^@([\w.]+)/.exec(text)?.[1]?.replace(/^Api.*/, '') ?? ''),
    )
    .map(({ start, end }) => ({ start, end, replacement: '', operator: DROP_AUTHORIZATION }));
}

export function accessFaults(node: SyntaxNode): Fault[] {
  const isHandler = !node.type.endsWith('_parameter');
  return [...inQuery(node), ...(node.type === 'call_expression' ? inCall(node) : []), ...(isHandler ? inDecorators(node) : [])];
}
