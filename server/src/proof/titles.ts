/** Names a test of one call: as a sentence that shows the call, and as a few words for an identifier. */
import { SIGNS } from '../languages/escapes.ts';
import type { Proving, TestCase } from '../languages/proving.ts';
import { wordsIn } from '../support/words.ts';
import type { Value } from '../verdict/values.ts';

const LONGEST_TITLE = 70;

type Named = Pick<TestCase, 'target' | 'call' | 'expectation'>;

function argumentsOf({ call }: Named): { name: string; value: Value }[] {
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

export function titleOf(test: Named, proving: Proving): string {
  const { call, expectation } = test;
  const given = argumentsOf(test);
  const args = given.map(({ name, value }) => [given.length > 1 ? name : '', proving.show(value)].join(' ').trim()).join(' and ');
  const [input, verb, field] = [args || 'no arguments', verbFor(test), fieldOf(test)];
  const method = call.steps.length > 1 ? `${call.steps.at(-1)?.name} ` : '';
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

/** Only the most unusual argument is named. */
export function wordsFor(test: Named): string[] {
  const given = argumentsOf(test).map(({ name, value }) => ({ name, character: characterOf(value) }));
  const [odd] = given.toSorted((a, b) => b.character[1] - a.character[1]);
  const name = given.length > 1 && odd && odd.name.length > 2 ? odd.name : '';
  const field = fieldOf(test);
  return wordsIn(
    field && !verbFor(test) ? `sets ${field}` : `${verbFor(test) ?? 'handles'} ${odd?.character[0] ?? 'defaults'} ${name}`,
  );
}
