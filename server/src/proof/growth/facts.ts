/** Finds the checks that hold of a value today and not under a mutant, and says how well each would read. */
import { type Access, type Check, type Fact, isCallCount } from '../../languages/growing.ts';
import { childrenOf, type ErrorValue, keyOf, type Value } from '../../verdict/values.ts';
import { isLiteral, tellingWords } from '../difference.ts';

const LONGEST_WHOLE = 400;
const LONGEST_TEXT = 70;
const MOST_FACTS = 60;
/** A check that reaches deeper into a value, or past the first calls of a mock, pins details. */
const DEEPEST = 2;
const MOST_CALLS = 3;
const BRITTLE = /^\.?(content-length|etag|date|expires|last-modified|set-cookie|stack|className)$/i;
const UNSTEADY = new RegExp(
  [
    `${new Date().getFullYear()}`,
    '\\b1[6-9]\\d{8}',
    '0x[\\da-f]{6}',
    '[\\da-f]{8}-[\\da-f]{4}-',
    '[\\w-]{32}',
    '(localhost|127\\.0\\.0\\.1):\\d{4}',
    '/(tmp|var/folders)/',
    '\\[object |<\\w*Mock|\\bNaN\\b',
  ].join('|'),
  'i',
);

type Found = Omit<Fact, 'subject'>;

const textOf = (value: Value | undefined): string | undefined =>
  value?.t === 'string' || value?.t === 'bytes' ? value.v : undefined;
const isKeyed = (value: Value | undefined): boolean =>
  value?.t === 'record' ||
  value?.t === 'bare' ||
  value?.t === 'lookup' ||
  (value?.t === 'instance' && value.v.length > 0 && value.v.every(([key]) => !key.startsWith('.')));

/** A mock that makes its methods when they are first asked for has none for one that was never called. */
function childOf(value: Value | undefined, key: string | number): Value | undefined {
  const child = value && childrenOf(value).find(([own]) => own === key)?.[1];
  const [count] = value?.t === 'mock' && /^\.\w+$/.test(String(key)) ? value.v : [];
  return child ?? (count && { t: 'mock', v: [[count[0], { t: 'int', v: '0' }]] });
}

function isTheError({ name, message }: ErrorValue, wanted: ErrorValue, words: string | undefined): boolean {
  return (wanted.name === '' || name.split(' ').includes(wanted.name)) && message.includes(words ?? '');
}

export function valueAt(whole: Value | undefined, path: Access[]): Value | undefined {
  return path.reduce((part, { key }) => childOf(part, key), whole);
}

export function holds({ path, check }: Pick<Fact, 'path' | 'check'>, whole: Value | undefined): boolean {
  const value = valueAt(whole, path);
  if (!value) return false;
  switch (check.kind) {
    case 'equals':
      return keyOf(value) === keyOf(check.value);
    case 'has':
    case 'lacks':
      return isKeyed(value) && (childOf(value, check.key) !== undefined) === (check.kind === 'has');
    case 'length':
      return value.t === 'list' && value.v.length === check.count;
    case 'throws':
    case 'is-error':
      return value.t === 'error' && isTheError(value, check.error, check.words);
  }
}

export function checksOnError(kind: 'throws' | 'is-error', today: ErrorValue, mutated: Value | undefined): Check[] {
  if (today.native) return [];
  const byName = today.name.split(' ').map((name): Check => ({ kind, error: { ...today, name } }));
  // Where the mutant gives no error, the words still serve, and one test may then catch a fault in the message too.
  const words = tellingWords(today.message, mutated?.t === 'error' ? mutated.message : '');
  const byWords: Check[] = words ? [{ kind, error: today, words }] : [];
  // Every error is an `Error`, so that class alone would not tell the two apart.
  return mutated?.t === 'error' && /^(Error|Exception)$/.test(today.name) ? byWords : [...byName, ...byWords];
}

function checksOn(today: Value, mutated: Value | undefined): Check[] {
  if (today.t === 'error') return checksOnError('is-error', today, mutated);
  if ((textOf(today)?.length ?? 0) > LONGEST_TEXT) return [];
  const whole: Check[] =
    isLiteral(today) && keyOf(today).length <= LONGEST_WHOLE && !UNSTEADY.test(keyOf(today))
      ? [{ kind: 'equals', value: today }]
      : [];
  if (today.t === 'list') return [...whole, { kind: 'length', count: today.v.length }];
  const keysOnlyIn = (a: Value | undefined, b: Value | undefined): string[] =>
    a && isKeyed(a) && isKeyed(b) ? childrenOf(a).flatMap(([key]) => (key && !childOf(b, key) ? String(key) : [])) : [];
  return [
    ...whole,
    ...keysOnlyIn(today, mutated).map((key): Check => ({ kind: 'has', key })),
    ...keysOnlyIn(mutated, today).map((key): Check => ({ kind: 'lacks', key })),
  ];
}

/** What grows from run to run, such as the calls of a mock that all tests share, differs with no mutant. */
function accumulates(first: Value, second: Value | undefined): boolean {
  return (
    (first.t === 'mock' || first.t === 'list') &&
    second?.t === first.t &&
    keyOf(first.t === 'mock' ? first.v[0] : first.v.length) !== keyOf(second.t === 'mock' ? second.v[0] : second.v.length)
  );
}

/**
 * `again` is from a second run with no mutant, and `mutated` is undefined where the mutant never got that far.
 * `isHidden` tells the fields that a test must not read.
 */
export function factsTelling(
  today: Value,
  again: Value | undefined,
  mutated: Value | undefined,
  isHidden: (field: string) => boolean,
): Found[] {
  const facts: Found[] = [];
  function compare(found: Value, theirs: Value | undefined, path: Access[]): void {
    const isUnknown = (theirs?.t === 'opaque' && childrenOf(found).length > 0) || accumulates(found, valueAt(again, path));
    if (facts.length > MOST_FACTS || isUnknown || (theirs && keyOf(found) === keyOf(theirs))) return;
    facts.push(...checksOn(found, theirs).map((check) => ({ path, found, check })));
    const keys = new Set(
      [found, ...(found.t === 'mock' && theirs ? [theirs] : [])].flatMap((each) => childrenOf(each).map(([key]) => key)),
    );
    const depth = path.filter(({ of }) => of.t !== 'mock' && of.t !== 'tuple').length;
    if (depth >= DEEPEST && found.t !== 'mock') return;
    if (found.t === 'mock' && found.v.filter(([key]) => /\d/.test(key)).length > MOST_CALLS) return;
    // Beside an error, the other results mean nothing.
    const hasFailed = found.t === 'tuple' && found.v.at(-1)?.t === 'error';
    for (const key of keys) {
      const child = childOf(found, key);
      const isBarred =
        BRITTLE.test(String(key)) || (found.t === 'instance' && isHidden(String(key))) || (hasFailed && child?.t !== 'error');
      if (child && !isBarred) compare(child, childOf(theirs, key), [...path, { of: found, key }]);
    }
  }
  compare(today, mutated, []);
  return facts.filter((fact) => !holds(fact, mutated));
}

/** A short, positive check of a value near the surface costs least. */
export function costOfFact({ path, check }: Found, written: string): number {
  const isEmpty = check.kind === 'equals' && /^(null|undefined)$/.test(check.value.t);
  const kinds: Partial<Record<Check['kind'], number>> = { lacks: 0.8, has: 1.2, length: 0.8 };
  const isInsideCall = path.slice(0, -1).some(({ of }, at) => of.t === 'mock' && path[at + 1]?.of.t !== 'mock');
  const isVague = 'error' in check && check.error.name === '';
  const pinsWords = 'error' in check && check.words !== undefined;
  return (
    written.length / 50 +
    0.25 * path.length +
    (kinds[check.kind] ?? 0) +
    0.6 * (Number(isEmpty) + Number(isInsideCall) + Number(isVague)) +
    0.4 * Number(pinsWords) +
    0.5 * Number(isCallCount(path.at(-1)))
  );
}
