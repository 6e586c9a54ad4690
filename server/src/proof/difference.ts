/** Finds the one thing that a test should check, given what a call does today and what it does under a mutant. */
import type { Expectation } from '../languages/proving.ts';
import { childrenOf, keyOf, type Observation, type Value } from '../verdict/values.ts';

const LONGEST_TEXT = 160;
const LONGEST_WHOLE = 220;
const MOST_WORDS = 4;

export function isLiteral(value: Value): boolean {
  if (value.t === 'string' || value.t === 'bytes' || value.t === 'printed') return value.v.length <= LONGEST_TEXT;
  if (value.t === 'error') return false;
  return (
    !['opaque', 'instance', 'bare', 'lookup', 'mock'].includes(value.t) &&
    childrenOf(value).every(([, child]) => isLiteral(child))
  );
}

function differingPart(
  today: Value,
  mutated: Value | undefined,
  path: (string | number)[],
): { path: (string | number)[]; value: Value } | undefined {
  if (mutated && keyOf(today) === keyOf(mutated)) return undefined;
  // Results that come as a tuple are checked one at a time.
  if (today.t !== 'tuple' && isLiteral(today) && (keyOf(today).length <= LONGEST_WHOLE || childrenOf(today).length === 0))
    return { path, value: today };
  const theirs = new Map(mutated ? childrenOf(mutated) : []);
  for (const [key, child] of childrenOf(today)) {
    // In a language that returns its errors, one is a part of the result like any other.
    const other = theirs.get(key);
    if (child.t === 'error' && other?.t !== 'error') return { path: [...path, key], value: { ...child, message: '' } };
    const words = child.t === 'error' && other?.t === 'error' ? tellingWords(child.message, other.message) : undefined;
    if (child.t === 'error' && words) return { path: [...path, key], value: { ...child, message: words } };
    // Beside an error, the other results mean nothing.
    if (childrenOf(today).some(([, each]) => each.t === 'error')) continue;
    const part = differingPart(child, other, [...path, key]);
    if (part) return part;
  }
  // A key that only the mutant's object has. Languages mark an attribute with a dot, and cannot read a missing one.
  // The word that a fault plants would mean nothing in a test.
  const extra =
    today.t === 'bare' || today.t === 'instance'
      ? [...theirs.keys()].find((key) => /^(?!corral$)\w+$/.test(String(key)) && !today.v.some(([own]) => own === key))
      : undefined;
  return extra === undefined ? undefined : { path: [...path, extra], value: { t: 'undefined' } };
}

/** A few plain words of today's message that the mutant's lacks. */
export function tellingWords(today: string, mutated: string): string | undefined {
  return today
    .match(/(?<![\w'"])[A-Za-z]+(?: [A-Za-z]+)*(?![\w'"])/g)
    ?.flatMap((phrase) => phrase.split(' ').map((_, at, words) => words.slice(at, at + MOST_WORDS).join(' ')))
    .find((words) => words.length > 5 && !mutated.includes(words));
}

/** Undefined where they do not differ in anything that a test should pin. */
export function expectationFrom(today: Observation, mutated: Observation): Expectation | undefined {
  const { result } = today;
  if (today.threw) {
    if (result.t !== 'error' || result.native) return undefined;
    if (!mutated.threw || mutated.result.t !== 'error') return { kind: 'throws', error: result };
    // Every error is an `Error`, so that class alone would not tell the two apart.
    if (mutated.result.name !== result.name && !/^(Error|Exception)$/.test(result.name)) return { kind: 'throws', error: result };
    const words = tellingWords(result.message, mutated.result.message);
    return words === undefined ? undefined : { kind: 'throws', error: result, words };
  }
  const isComparable = !mutated.threw && mutated.drained === today.drained;
  const part = differingPart(result, isComparable ? mutated.result : undefined, []);
  if (part) return { kind: 'equals', ...part };
  for (const [argument, value] of today.result.t === 'opaque' ? [] : (today.args?.entries() ?? [])) {
    const changed = childrenOf(value).length > 0 ? differingPart(value, mutated.args?.[argument], []) : undefined;
    if (changed) return { kind: 'equals', argument, ...changed };
  }
  return undefined;
}

/** Results that look like an accident, such as "NaNms", make a test that nobody would merge. Wording is a last resort. */
export function costOfExpectation(expectation: Expectation): number {
  if (expectation.kind === 'throws') return expectation.words ? 1 : 0;
  const text = keyOf(expectation.value);
  return text.length / 60 + (expectation.value.t === 'string' && /undefined|NaN|\[object|Infinity|None|%!/.test(text) ? 20 : 0);
}
