/** Names a test of one call: as a sentence that shows the call, and as a few words for an identifier. */
import { SIGNS } from '../languages/escapes.ts';
import type { Proving, TestCase } from '../languages/proving.ts';
import { entryOf } from '../support/collections.ts';
import { wordsIn } from '../support/words.ts';
import type { Call, Value } from '../verdict/values.ts';

const LONGEST_TITLE = 70;

type Named = Pick<TestCase, 'target' | 'call' | 'expectation'> & { cues: string[] };

function argumentsOf({ call }: Pick<Named, 'call'>): { name: string; value: Value }[] {
  const { args = [], names = [] } = call.steps.findLast((step) => step.args?.some(Boolean)) ?? {};
  return args.flatMap((value, index) => (value ? { name: names[index]?.replace('*', '') ?? '', value } : []));
}

function verbFor({ target, call, expectation }: Named): string | undefined {
  if (expectation.kind === 'throws' || expectation.value.t === 'error') return 'rejects';
  const { value, path, argument } = expectation;
  // Of any other predicate, such as `isUnsafe`, "rejects" could say the opposite of what it does.
  const isPredicate = call.steps.length === 1 && /^(is_?)?(valid|check|allow)/i.test(target.name);
  if (value.t === 'boolean' && isPredicate && path.length === 0) return value.v ? 'accepts' : 'rejects';
  return argument === undefined ? undefined : 'updates';
}

function fieldOf({ expectation }: Named): string {
  const keys = expectation.kind === 'equals' ? expectation.path.filter((key) => typeof key === 'string') : [];
  return keys.join('.').replace(/^\.|(?<=\.)\./g, '');
}

const withArticle = (words: string): string => `${/^[aeiou]/.test(words) ? 'an' : 'a'} ${words}`;

/** Where a text has a sign that the fault's code looks for, such as "a trailing slash". */
function cueIn(text: string, cues: string[]): string | undefined {
  const decoded = (cue: string): string =>
    cue.replace(/^%([\da-f]{2})$/i, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  const found = cues.flatMap((cue) => {
    const name = entryOf(SIGNS, decoded(cue));
    const [form] = [cue, decoded(cue)].filter((each) => text.toLowerCase().includes(each.toLowerCase()));
    return name && form
      ? { name: form === decoded(cue) ? name : `encoded ${name}`, parts: text.toLowerCase().split(form.toLowerCase()) }
      : [];
  });
  const { name, parts } =
    found.find((each) => each.parts.length > 2) ?? found.find((each) => each.parts.includes('')) ?? found[0] ?? {};
  if (!name || !parts) return undefined;
  if (parts.length > 2) return `more than one ${name}`;
  return withArticle(`${parts[0] === '' ? (parts[1] === '' ? 'lone ' : 'leading ') : parts[1] === '' ? 'trailing ' : ''}${name}`);
}

/** What is special about a call's input, in the terms of the code that it is meant for. */
function specialIn(call: Call, cues: string[]): string | undefined {
  const given = argumentsOf({ call });
  const [special] = given.toReversed().flatMap(({ name, value }) => {
    const text = value.t === 'string' ? value.v : '';
    const wide = /[^\0-\uffff]/u.test(text)
      ? 'a character above U+FFFF'
      : /[^\0-\x7f]/.test(text)
        ? 'text outside ASCII'
        : undefined;
    const words = wide ?? cueIn(text, cues);
    return words ? `${words}${given.length > 1 && name ? ` in ${name}` : ''}` : [];
  });
  return special;
}

/** A few words for a call's input. Only the most unusual argument is named. */
export function inputOf(call: Call, cues: string[]): string {
  const given = argumentsOf({ call }).map(({ name, value }) => ({ name, character: characterOf(value) }));
  const [odd] = given.toSorted((a, b) => b.character[1] - a.character[1]);
  const name = given.length > 1 && odd && odd.name.length > 2 ? odd.name : '';
  return specialIn(call, cues) ?? `${odd?.character[0] ?? 'defaults'} ${name}`.trim();
}

export function titleOf(test: Named, proving: Proving): string {
  const { call, expectation } = test;
  const given = argumentsOf(test);
  const args = given.map(({ name, value }) => [given.length > 1 ? name : '', proving.show(value)].join(' ').trim()).join(' and ');
  const [input, verb, field] = [args || 'no arguments', verbFor(test), fieldOf(test)];
  const method = call.steps.length > 1 ? `${call.steps.at(-1)?.name} ` : '';
  const special = specialIn(call, test.cues);
  if (special) return `${method}${verb ?? 'handles'} ${special}`;
  if (verb ?? expectation.kind === 'throws') return `${method}${verb} ${input}`;
  const full = `${method}${field ? `sets ${field} to` : 'returns'} ${'value' in expectation ? proving.show(expectation.value) : ''} for ${input}`;
  return full.length <= LONGEST_TITLE ? full : `${method}handles ${input}`;
}

/** What kind of value it is, and how unusual that is. */
function characterOf(value: Value): [words: string, oddness: number] {
  if (value.t === 'boolean') return [String(value.v), 1];
  if (!('v' in value)) return ['nothing', 3];
  if (value.v.length === 0) return ['empty', 3];
  if (typeof value.v !== 'string')
    return [
      value.t === 'record'
        ? value.v
            .map(([key]) => key)
            .slice(0, 2)
            .join(' and ')
        : 'a list',
      1,
    ];
  if (value.t === 'string' || value.t === 'bytes') {
    const [sign] = /[^\p{L}\d]/u.exec(value.v) ?? [];
    if (sign) return [`${/[\p{L}\d]/u.test(value.v) ? 'text with ' : ''}${SIGNS[sign] ?? 'a sign'}`, 2];
    return /^[A-Za-z\d]{1,12}$/.test(value.v) ? [value.v, 0] : [/^[ -~]*$/.test(value.v) ? 'long text' : 'accents', 1];
  }
  const number = Number(value.v);
  if (number <= 0) return [number < 0 ? 'negative' : 'zero', 2];
  return Number.isInteger(number) ? (number < 1e5 ? [value.v, 0] : ['large numbers', 2.5]) : ['fractions', 2];
}

export function wordsFor(test: Named): string[] {
  const [field, verb] = [fieldOf(test), verbFor(test)];
  return wordsIn(field && !verb ? `sets ${field}` : `${verb ?? 'handles'} ${inputOf(test.call, test.cues).replace(/^an? /, '')}`);
}
