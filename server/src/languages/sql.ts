/** Faults in the text of a query. Each leaves a valid query with the same placeholders. */
import { astVisitor, type Expr, parse, type PGNode, type Statement } from 'pgsql-ast-parser';
import { attempt } from '../support/attempt.ts';
import { type Span, splice, type Splice } from '../syntax/source.ts';
import { BOUNDARIES } from './operators.ts';

export interface QueryChange extends Splice {
  operator: string;
}

const MAY_BE_QUERY = /^\W*(select\s[^]*\sfrom|update\s[^]*\sset|delete\s+from|insert\s[^]*\sselect|with\s[^]*\sas)\b/i;
/** The parser slows down on longer ones. */
const LONGEST = 4000;
const PLACEHOLDER = /'[^']*'|\?\d*|%(\(\w+\))?[sdvq]|(?<![:\w])[:@]\w+|\{\w*\}/g;

/** Other dialects' placeholders and quotes, as names of the same length. */
function disguised(query: string): string {
  return query.replace(PLACEHOLDER, (text) => (text.startsWith("'") ? text : '_'.repeat(text.length))).replaceAll('`', '"');
}

const parsed = (query: string): Statement[] | undefined => attempt(() => parse(query, { locationTracking: true }));

function conjunctsOf(condition: Expr | null | undefined): Expr[] {
  if (!condition) return [];
  return condition.type === 'binary' && condition.op === 'AND'
    ? [condition.left, condition.right].flatMap(conjunctsOf)
    : [condition];
}

/** `query` has a name in place of each interpolation. `written` is the same stretch of source, character for character. */
export function changesInQuery(query: string, written: string): QueryChange[] {
  const text = disguised(query);
  const statements = text.length <= LONGEST && MAY_BE_QUERY.test(text) ? parsed(text) : undefined;
  const found: [operator: string, Span, rewrite: (old: string) => string][] = [];
  const spanOf = (node: PGNode): Span => node._location ?? { start: 0, end: 0 };
  /** The last match in a stretch. The tree does not say where its keywords are. */
  const word = (operator: string, { start, end }: Span, pattern: RegExp, rewrite: (old: string) => string): void => {
    const match = [...text.slice(start, end).matchAll(pattern)].at(-1);
    if (match) found.push([operator, { start: start + match.index, end: start + match.index + match[0].length }, rewrite]);
  };
  const conditions = (condition: Expr | null | undefined): void => {
    for (const each of conjunctsOf(condition)) found.push(['sql-condition', spanOf(each), (old) => `(${old} OR 1=1)`]);
  };

  const visitor = astVisitor((inner) => ({
    selection(query) {
      const { start, end } = spanOf(query);
      conditions(query.where);
      conditions(query.having);
      const [column] = query.columns ?? [];
      if (query.distinct === 'distinct' && column)
        word('sql-distinct', { start, end: spanOf(column).start }, /\bdistinct\s/gi, () => '');
      for (const { by, order, ...key } of query.orderBy ?? [])
        if (order)
          word('sql-order', { start: spanOf(by).end, end: spanOf(key).end }, /\b(asc|desc)\b/gi, () =>
            order === 'ASC' ? 'DESC' : 'ASC',
          );
        else found.push(['sql-order', spanOf(by), (old) => `${old} DESC`]);
      const { limit } = query.limit ?? {};
      // MySQL takes no sum here, so only a number is changed.
      if (limit?.type === 'integer') found.push(['sql-limit', spanOf(limit), () => String(limit.value + 1)]);
      query.from?.forEach(({ join }, index) => {
        conditions(join?.on);
        const before = query.from?.[index - 1];
        if (!before || !join?.on || !/^(INNER|LEFT) /.test(join.type)) return;
        const from = Math.max(spanOf(before.join?.on ?? before).end, start);
        const between = { start: from, end: Math.min(spanOf(join.on).start, end) };
        word('sql-join', between, /(?<!\bjoin\b[^]*)\b((inner|left(\s+outer)?)\s+)?join\b/gi, () =>
          join.type === 'INNER JOIN' ? 'LEFT JOIN' : 'JOIN',
        );
      });
      inner.super().selection(query);
    },
    update(query) {
      conditions(query.where);
      inner.super().update(query);
    },
    delete(query) {
      conditions(query.where);
      inner.super().delete(query);
    },
    binary(node) {
      const moved = BOUNDARIES[node.op];
      if (moved) word('sql-boundary', { start: spanOf(node.left).end, end: spanOf(node.right).start }, /[<>]=?/g, () => moved);
      inner.super().binary(node);
    },
  }));
  for (const statement of statements ?? []) visitor.statement(statement);

  const balance = (part: string): number => part.split('(').length - part.split(')').length;
  return found.flatMap(([operator, { start, end }, rewrite]) => {
    const old = text.slice(start, end);
    const isWhole = old !== '' && balance(old) === 0 && !/^[^(]*\)/.test(old);
    const isValid = isWhole && parsed(splice(text, { start, end, replacement: rewrite(old) })) !== undefined;
    return isValid ? { start, end, replacement: rewrite(written.slice(start, end)), operator } : [];
  });
}
