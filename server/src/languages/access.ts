/** What the languages share of the faults that widen access: in a query, in an ORM's chain, and at a handler's door. */
import { operatorOf, ofType, type SyntaxNode } from '../syntax/tree.ts';
import type { Shape } from './shape.ts';
import { changesInQuery, type QueryChange } from './sql.ts';

export const DROP_AUTHORIZATION = 'drop-authorization';
/** The name of a decorator, a filter or a middleware that lets only some requests through. */
export const AUTHORIZES =
  /auth(?!or(?!i[sz]))|(login|jwt|token|admin|staff(_member)?|roles?|permissions?|scopes?)_?required|(require|ensure|check|verify|has|is)s?_?(login|logged|user|admin|role|permission|scope|token|jwt)|^(UseGuards|Roles|protect|user_passes_test)$/i;

/** A mutant of these could do harm to a real database, so it never runs where it might meet one. */
export function widensAccess({ operator }: { operator: string }): boolean {
  return operator.startsWith('sql-') || operator === DROP_AUTHORIZATION;
}

const isInterpolation = ofType('template_substitution', 'interpolation');
const isContent = ({ type }: SyntaxNode): boolean => /_(fragment|content)$/.test(type);

/** The faults in a string, or in a sum of strings, that holds a query. Their offsets are the source's. */
export function queryChangesIn(node: SyntaxNode, shape: Shape): QueryChange[] {
  const isSum = (each: SyntaxNode | undefined): boolean => each?.type.startsWith('binary') === true && operatorOf(each) === '+';
  const holdsText = (each: SyntaxNode): boolean => shape.isText(each) || each.type === 'heredoc_body' || isSum(each);
  if (!holdsText(node) || (node.parent && holdsText(node.parent)) || !/\b(from|set)\b/i.test(node.text)) return [];

  const units = Array<string>(node.text.length).fill(' ');
  const inside = new Set<number>();
  const write = ({ start, end }: SyntaxNode, text: string, isInside: boolean): void => {
    for (let at = start - node.start; at < end - node.start; at++) {
      units[at] = text.charAt(at + node.start - start) || '_';
      if (isInside) inside.add(at);
    }
  };
  const unescaped = (text: string): string =>
    text.replace(/\\([^])/g, (_, mark: string) => (/['"`]/.test(mark) ? ` ${mark}` : '  '));
  node.walk((each) => {
    if (isInterpolation(each)) write(each, '', true);
    else if (isContent(each) || each.type === 'escape_sequence') write(each, unescaped(each.text), true);
    else if (each.named && isSum(each.parent) && each !== node && !holdsText(each) && each.type !== 'comment')
      write(each, '', false);
    else return true;
    return false;
  });
  return changesInQuery(units.join(''), node.text)
    .filter(({ start, end }) => inside.has(start) && inside.has(end - 1) && units[start - 1] !== '\\')
    .map((each) => ({ ...each, start: each.start + node.start, end: each.end + node.start }));
}

/** The operator for dropping this method from an ORM's chain, if it filters or orders. */
export function chainOperatorOf(method: string, filters: RegExp, orders: RegExp): string | undefined {
  return filters.test(method) ? 'sql-drop-filter' : orders.test(method) ? 'sql-drop-order' : undefined;
}

/** Of the arguments of a route, those between its path and its handler that authorize, each with the comma after it. */
export function middlewareIn(args: SyntaxNode[], shape: Shape): { start: number; end: number }[] {
  return args.flatMap((each, index) => {
    const [name, next] = [shape.calleeOf(each) || (/^[\w.]+$/.test(each.text) ? each.text : ''), args[index + 1]];
    return index > 0 && next && AUTHORIZES.test(name) ? { start: each.start, end: next.start } : [];
  });
}
