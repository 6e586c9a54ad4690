/** The rules by which misses belong to one gap. Each gives sets, and sets that share a miss are one. */
import { groupBy } from '../support/collections.ts';
import { comparePositions, erasedBy, isUnreached, type Miss, skippedBy } from './miss.ts';
import type { Location } from './verdict.ts';

/** Lines this near are taken for one table, and without a context for one block. */
const NEAR_LINES = 2;
const LOCAL = /^(?:\w+ )?([a-z_]\w*) :?= /;

const isClause = ({ context }: Miss): boolean => context?.part === 'clause';
const isReached = (miss: Miss): boolean => !isUnreached(miss);

function inside(outer: Location | undefined, misses: Miss[]): Miss[] {
  if (!outer) return [];
  return misses.filter(
    ({ location: { start, end } }) => comparePositions(outer.start, start) <= 0 && comparePositions(end, outer.end) <= 0,
  );
}

function partOf({ context, origin, location, function: name, outcome }: Miss): string {
  if (context) return JSON.stringify([context.part, context.location]);
  return origin === 'fake' ? `body of ${name}` : `${outcome === 'uncovered'} ${location.start.line}`;
}

/** A fault in a whole condition goes with any test that tells its clauses apart, and with all if only all together decide it. */
function clausesOf({ context, operator }: Miss, all: Miss[]): Miss[] {
  if (context?.part !== 'condition') return [];
  const clauses = inside(context.location, all).filter(isClause);
  const otherJoint = { 'condition-false': / (\|\||or) /, 'condition-true': / (&&|and) / }[operator];
  return otherJoint?.test(context.text) === false ? clauses : clauses.slice(0, 1);
}

function covered(miss: Miss, all: Miss[]): Miss[] {
  const { context } = miss;
  return [
    ...inside(context?.guard?.location ?? (context?.part === 'block' ? context.location : undefined), all),
    ...inside(skippedBy(miss), all).filter(isReached),
    ...clausesOf(miss, all),
  ];
}

/** What a function says twice, it says of the same thing. Go's `err` and `ok` are new each time. */
function isRepeatable({ context, operator }: Miss): boolean {
  return context?.part === 'clause' ? !/^!?(err|ok)\b/.test(context.text) : operator === 'return-value' && context !== undefined;
}

/** Constants in a row are a table too. */
function continues(miss: Miss, before: Miss): boolean {
  if (miss.location.start.line - before.location.end.line > NEAR_LINES) return false;
  const isTable =
    miss.function === null &&
    miss.operator === before.operator &&
    [miss, before].every(({ context }) => (context?.stake ?? 'other') === 'other');
  return isTable || (!miss.context && miss.outcome === 'uncovered' && before.outcome === 'uncovered');
}

/** A fault in what a local variable is given goes with the later ones in conditions on it. */
function usesOfLocal({ context, location }: Miss, clauses: Miss[]): Miss[] {
  const [, name] = context?.part === 'statement' ? (LOCAL.exec(context.text) ?? []) : [];
  if (name === undefined) return [];
  const mention = new RegExp(`(?<![.\\w])${name}\\b`);
  return clauses.filter((each) => each.location.start.line > location.start.line && mention.test(each.context?.text ?? ''));
}

/** A lone fake that survives is one more sign of another gap, most likely one in what is returned. */
function withFakes(fakes: Miss[], others: Miss[], isPseudoTested: boolean): Miss[] {
  if (fakes.length === 0) return [];
  const reached = others.filter(isReached);
  const likeliest = [...reached.filter(({ context }) => context?.stake === 'result'), ...reached, ...others].slice(0, 1);
  return [...fakes, ...(fakes.some(isUnreached) ? others : isPseudoTested ? reached : likeliest)];
}

/** `own` are the misses of one function, in source order. */
function setsInFunction(own: Miss[], isPseudoTested: boolean): Miss[][] {
  const [fakes, others] = [own.filter(({ origin }) => origin === 'fake'), own.filter(({ origin }) => origin !== 'fake')];
  const reached = others.filter(isReached);
  const clauses = reached.filter(isClause);
  return [
    ...others.map((miss) => [miss, ...covered(miss, others)]),
    ...others.map((miss, index) => [miss, ...others.slice(index + 1, index + 2).filter((next) => continues(next, miss))]),
    ...groupBy(reached.filter(isRepeatable), ({ context }) => context?.text).values(),
    ...reached.map((miss) => [miss, ...usesOfLocal(miss, clauses)]),
    withFakes(fakes, others, isPseudoTested),
  ];
}

export function setsInFile(misses: Miss[], isPseudoTested: (miss: Miss) => boolean): Miss[][] {
  return [
    ...groupBy(misses, partOf).values(),
    ...misses.map((miss) => [miss, ...inside(erasedBy(miss), misses)]),
    ...groupBy(
      misses.filter(({ proof }) => proof),
      ({ proof }) => proof,
    ).values(),
    ...[...groupBy(misses, (each) => each.function).values()].flatMap((own) => setsInFunction(own, own.some(isPseudoTested))),
  ];
}
