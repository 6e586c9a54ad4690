/** The rules by which misses belong to one gap. Each gives sets, and sets that share a miss are one. */
import { groupBy } from '../support/collections.ts';
import { erasedBy, holds, isUnreached, kindOf, type Miss, sharedExitOf, skippedBy } from './miss.ts';
import type { Location } from './verdict.ts';

/** Lines this near are taken for one table, and without a context for one block. */
const NEAR_LINES = 2;
/** Code this long is not written twice by chance. */
const TELLING_TEXT = 24;
/** A fault in a value that gets past so many well-tested uses needs another input, and not a test of a later use. */
const FIRST_USES = 3;

/** The object that a statement sets a part of, or calls a method on: `request` in `request.body = …`. */
const RECEIVER = /^(?:await )?((?:(?:self|this|[a-z])\.)?@?\w+)(?:\.\w+|(?:\[[^\]]*\])+)(?: = |\()/;

const SEVERAL_CLAUSES = / (&&|\|\||and|or) /;

const isClause = ({ context }: Miss): boolean => context?.part === 'clause';
const isReached = (miss: Miss): boolean => !isUnreached(miss);

function inside(outer: Location | undefined, misses: Miss[]): Miss[] {
  return outer ? misses.filter(({ location }) => holds(outer, location)) : [];
}

function partOf({ context, origin, location, function: name, outcome }: Miss): string {
  if (context) return JSON.stringify([context.part, context.location]);
  return origin === 'fake' ? `body of ${name}` : `${outcome === 'uncovered'} ${location.start.line}`;
}

function covered(miss: Miss, all: Miss[]): Miss[] {
  const { context } = miss;
  return [
    ...inside(context?.guard?.location ?? (context?.part === 'block' ? context.location : undefined), all),
    ...inside(skippedBy(miss), all).filter(isReached),
    ...(context?.part === 'condition' ? inside(context.location, all).filter(isClause) : []),
  ];
}

/** Go's `err` and `ok` are new each time. */
function isOfError({ context }: Miss): boolean {
  return /^!?(err|ok)\b/.test(context?.text ?? '');
}

/** What a function says twice, it says of the same thing. */
function isRepeatable(miss: Miss): boolean {
  return isClause(miss) ? !isOfError(miss) : miss.operator === 'return-value' && miss.context !== undefined;
}

/** Constants in a row are a table too. */
function continues(miss: Miss, before: Miss): boolean {
  if (miss.location.start.line - before.location.end.line > NEAR_LINES || miss.function !== before.function) return false;
  const isTable =
    miss.function === null &&
    miss.operator === before.operator &&
    [miss, before].every(({ context }) => ['other', 'wording', undefined].includes(context?.stake));
  return isTable || (!miss.context && miss.outcome === 'uncovered' && before.outcome === 'uncovered');
}

/** The place of a miss, as far as a value that is used there goes: a clause, the guard of a block, or else the fault itself. */
function placeOfUse({ context, location }: Miss): Location {
  return context?.guard?.location ?? (context?.part === 'clause' ? context.location : location);
}

/**
 * A fault in a value goes with the first miss where that value is used, since a test of that use would see both.
 * Other uses may need tests of their own, so it does not join them all.
 */
function firstUseOf(miss: Miss, all: Miss[]): Miss[] {
  const { value, stake } = miss.context ?? {};
  if (!value || !isReached(miss) || stake === 'slight') return [];
  const others = all.filter(
    (other) => other.origin !== 'fake' && !holds(value.location, other.location) && (isReached(other) || other.context?.guard),
  );
  for (const use of value.uses.slice(0, FIRST_USES)) {
    const users = others.filter((other) => holds(placeOfUse(other), use));
    const narrowest = users.find((user) => users.every((other) => holds(placeOfUse(other), placeOfUse(user))));
    if (narrowest) return [narrowest];
  }
  return [];
}

/** A function that no test calls goes with its caller, if it has only one and no test runs that either. */
function onlyCallerOf({ context }: Miss, all: Miss[]): Miss[] {
  const [use, otherUse] = context?.part === 'function' ? (context.value?.uses ?? []) : [];
  if (!use || otherUse) return [];
  return all.filter((other) => isUnreached(other) && holds(other.context?.location, use)).slice(0, 1);
}

/** What a function does to one object, for the same tests. One look at that object would see it all. */
function objectOf(miss: Miss): string | undefined {
  const [, receiver] = (miss.context?.part === 'statement' && RECEIVER.exec(miss.context.text)) || [];
  const isOwn = receiver === undefined || /^(self|this|[a-z])$/.test(receiver);
  return isOwn || kindOf(miss) !== 'needs-assertion' || !miss.coveredBy ? undefined : JSON.stringify([receiver, miss.coveredBy]);
}

/** Outside functions, two declarations that differ only in their names are copies. */
function wordsOf({ context, function: name }: Miss): string {
  const text = context?.text ?? '';
  return name === null ? text.replace(/^\w+ = (?=[\w.]+\()/, '') : text;
}

/** The same fault in the same words in other functions. Unless those words are many, one test must run both. */
function copiesAmong(misses: Miss[]): Miss[][] {
  const keyOf = (miss: Miss): string => JSON.stringify([wordsOf(miss), miss.operator, miss.original]);
  const isCopyable = (miss: Miss): boolean => isReached(miss) && miss.context !== undefined && !isOfError(miss);
  const isCopy = (miss: Miss, other: Miss): boolean =>
    wordsOf(miss).length >= TELLING_TEXT || (other.coveredBy?.some((test) => miss.coveredBy?.includes(test)) ?? false);
  return [...groupBy(misses.filter(isCopyable), keyOf).values()].flatMap((alike) =>
    alike.map((miss) => alike.filter((other) => isCopy(miss, other))),
  );
}

/** The condition that a fault is in. One table of inputs would tell all its clauses apart. */
function conditionOf(miss: Miss): string | undefined {
  const { context, location } = miss;
  if (context?.condition && SEVERAL_CLAUSES.test(context.condition.text)) return context.condition.text;
  return isClause(miss) ? `line ${location.start.line}` : undefined;
}

/** The faults in what one variable is given. */
function variableOf({ context }: Miss): string | undefined {
  return context?.value?.kind === 'variable' ? JSON.stringify(context.value.location) : undefined;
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
  return [
    ...others.map((miss) => [miss, ...covered(miss, others)]),
    ...groupBy(others.filter(objectOf), objectOf).values(),
    ...groupBy(reached.filter(isRepeatable), ({ context }) => context?.text).values(),
    ...groupBy(reached.filter(variableOf), variableOf).values(),
    ...groupBy(reached.filter(conditionOf), conditionOf).values(),
    // One table of bad inputs would trip them all.
    ...groupBy(others.filter(sharedExitOf), sharedExitOf).values(),
    withFakes(fakes, others, isPseudoTested),
  ];
}

/** `misses` are in source order. */
export function setsInFile(misses: Miss[], isPseudoTested: (miss: Miss) => boolean): Miss[][] {
  const firstUses = new Map(misses.map((miss) => [miss, firstUseOf(miss, misses)]));
  // A constant that goes with its use would tie that use to all the rest of its table.
  const unused = misses.filter((miss) => miss.origin !== 'fake' && firstUses.get(miss)?.length === 0);
  return [
    ...unused.map((miss, index) => [miss, ...unused.slice(index + 1, index + 2).filter((next) => continues(next, miss))]),
    ...copiesAmong(misses),
    ...groupBy(misses, partOf).values(),
    ...misses.map((miss) => [
      miss,
      ...inside(erasedBy(miss), misses),
      ...(firstUses.get(miss) ?? []),
      ...onlyCallerOf(miss, misses),
    ]),
    ...groupBy(
      misses.filter(({ proof }) => proof),
      ({ proof }) => proof,
    ).values(),
    ...[...groupBy(misses, (each) => each.function).values()].flatMap((own) => setsInFunction(own, own.some(isPseudoTested))),
  ];
}
