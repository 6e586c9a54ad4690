/** How hard a call is to read, and the simpler calls near it. A value that the tests already use costs least. */
import { pascalCase } from '../languages/escapes.ts';
import { sum } from '../support/collections.ts';
import { type Call, childrenOf, keyOf, numberValue, type Value } from '../verdict/values.ts';
import type { Seeds } from './seeds.ts';

const MOST_MODELS = 60;
const PLAIN_WORDS = ['foo', 'word', 'apple', 'orange', 'example', 'elephant', 'pineapple', 'strawberry'];

function sharedEnds(a: string, b: string): number {
  let [head, tail] = [0, 0];
  const most = Math.min(a.length, b.length);
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return head + tail;
}

export class Readability {
  private readonly familiar: Set<string>;
  private readonly models: string[];
  private readonly words: Set<string>;
  private readonly wholeWords: Set<string>;
  private readonly numbers: number[];

  constructor({ near, tokens, numbers }: Seeds) {
    this.familiar = new Set(near.map(keyOf));
    const strings = near.flatMap((value) => (value.t === 'string' ? value.v : []));
    this.models = strings.slice(0, MOST_MODELS);
    this.words = new Set(
      [...strings, ...tokens, ...PLAIN_WORDS, ...PLAIN_WORDS.map(pascalCase), 'a Foo bar'].flatMap(
        (text) => text.match(/\p{L}+|\d+/gu) ?? [],
      ),
    );
    this.wholeWords = new Set([...this.words].map((word) => word.toLowerCase()));
    this.numbers = numbers;
  }

  costOfCall({ steps }: Call): number {
    return sum(steps.map(({ args = [] }) => 1 + sum(args.map((value) => (value ? this.costOf(value) : 0)))));
  }

  simpler(value: Value): Value[] {
    if (value.t === 'string' || value.t === 'bytes') {
      const parts: string[] = value.v.match(/\p{L}+|\d+|[^]/gu) ?? [];
      const cuts = [1, 2, 4, 8, 16].flatMap((length) => parts.map((_, at) => parts.toSpliced(at, length).join('')));
      const plainer = parts.flatMap((part, at) =>
        (/^\p{L}/u.test(part)
          ? ['a', 'foo', part.toLowerCase(), ...this.wordsAsLongAs(part)]
          : /^\d/.test(part)
            ? ['1']
            : []
        ).map((word) => parts.with(at, word).join('')),
      );
      const worded = [...parts.keys(), parts.length].flatMap((at) =>
        /[\p{L}\d]/u.test((parts[at - 1] ?? '') + (parts[at] ?? '')) ? [] : parts.toSpliced(at, 0, 'foo').join(''),
      );
      return [...cuts, ...plainer, ...worded, ...this.models.slice(0, 10)].map((v) => ({
        t: value.t,
        v,
      }));
    }
    if (value.t === 'int' || value.t === 'float') {
      const number = Number(value.v);
      return [
        0,
        1,
        2,
        10,
        100,
        1000,
        Math.abs(number),
        Math.round(number),
        ...[1, 2, 3].map((digits) => Number(number.toPrecision(digits))),
      ].map(numberValue);
    }
    if (value.t === 'list')
      return value.v
        .flatMap((item, at) => [value.v.toSpliced(at, 1), ...this.simpler(item).map((each) => value.v.with(at, each))])
        .map((v) => ({ t: 'list', v }));
    if (value.t !== 'record') return [];
    return value.v
      .flatMap(([key, item], at) => [
        value.v.toSpliced(at, 1),
        ...this.simpler(item).map((each) => value.v.with(at, [key, each])),
      ])
      .map((v) => ({ t: 'record', v }));
  }

  /** Whole words to stand for a broken one, where its length or its capital matters. */
  private wordsAsLongAs(part: string): string[] {
    const word = PLAIN_WORDS.find(({ length }) => length === part.length) ?? '';
    const mended = [...this.words].filter((each) => each.includes(part)).slice(0, 2);
    return [word, pascalCase(word), ...mended, ...mended.map((each) => each.toLowerCase())];
  }

  private costOf(value: Value): number {
    const isFamiliar = this.familiar.has(keyOf(value));
    // An empty string is an edge case of its own, and should not stand in for any value at all.
    if ((value.t === 'string' || value.t === 'bytes') && value.v === '') return 1.6;
    if (value.t === 'string' || value.t === 'bytes')
      return isFamiliar && /\w\w/.test(value.v)
        ? 0.5 + 0.04 * value.v.length
        : 0.9 + 0.05 * value.v.length + this.strangeness(value.v) + this.junkIn(value.v);
    if (value.t === 'int' || value.t === 'float') {
      const digits = value.v.replace(/^-|0+$/g, '').length;
      return (
        (isFamiliar ? 0.3 : 0.5) +
        (isFamiliar || this.numbers.includes(Number(value.v)) ? 0.05 * digits : 0.4 + 0.3 * digits + 0.05 * value.v.length) +
        (value.v.startsWith('-') ? 0.3 : 0)
      );
    }
    return (
      (value.t === 'null' || value.t === 'undefined' ? 1.5 : 0.7) +
      sum(childrenOf(value).map(([, child]) => 0.5 + this.costOf(child)))
    );
  }

  /** Signs with no word, and what none of the tests' strings has: a doubled sign, or such a start. */
  private junkIn(text: string): number {
    const isNew = (piece: string): boolean => !this.models.some((model) => model.includes(piece));
    const doubled = (text.match(/([^\p{L}\d])\1/gu) ?? []).filter(isNew);
    const startsOddly = /^[^\p{L}\d]/u.test(text) && !this.models.some((model) => model[0] === text[0]);
    return 3 * Number(text.length > 1 && !/[\p{L}\d]/u.test(text)) + 1.5 * doubled.length + Number(startsOddly);
  }

  /** The cheaper of two readings: a small edit to one of the tests' strings, or a few known words and signs. Words stay whole. */
  private strangeness(text: string): number {
    const spelt = sum(
      (text.match(/\p{L}+|\d+|[^]/gu) ?? []).map((part) =>
        this.words.has(part) ? 0.25 : /^[ -~]$/.test(part) ? 0.45 : 0.5 + 0.3 * part.length,
      ),
    );
    const edited = this.models.map((model) => {
      const kept = sharedEnds(text, model);
      return 0.5 * (text.length - kept) + 0.2 * (model.length - kept);
    });
    const broken = (text.match(/\p{L}{3,}/gu) ?? []).filter((word) => !this.wholeWords.has(word.toLowerCase()));
    return Math.min(spelt, ...edited) + 1.5 * broken.length;
  }
}
