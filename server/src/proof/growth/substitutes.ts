/** The values to try in place of one that a test gives, from the clues in the mutant's code. */
import { wordsIn } from '../../support/words.ts';
import { numberValue, type Value } from '../../verdict/values.ts';
import type { Clues } from './clues.ts';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz';

type Option = [value: Value, cost: number, words?: string];

export const text = (v: string): Value => ({ t: 'string', v });

function numbersFor(old: number, { numbers, shift }: Clues): Option[] {
  const near = numbers.flatMap((each): Option[] => [
    [numberValue(each), 1],
    [numberValue(each + 1), 1.4],
    [numberValue(each - 1), 1.6],
  ]);
  const shifted = shift ? [old + shift, old - shift].map((each): Option => [numberValue(Number(each.toPrecision(12))), 0.8]) : [];
  return [...shifted, ...near, [numberValue(0), 2], [numberValue(old + 1), 2], [numberValue(-1), 3]];
}

/** A text that is a list of fields, without each. One that is a token of several parts, with each spoilt. */
function piecemeal(old: string): Option[] {
  const fields = [...old.matchAll(/([\w-]+)=("[^"]*"|[^\s,;&"]*)([,;&] ?|$)/g)];
  const parts = /^[\w=-]{12,}(\.[\w=-]{12,})+$/.test(old) ? old.split('.') : [];
  return [
    ...(fields.length > 1 ? fields : []).map(([field, key]): Option => [text(old.replace(field, '')), 2, `missing its ${key}`]),
    ...parts.map((_, at): Option => [text(parts.with(at, '!').join('.')), 2, `malformed in part ${at + 1}`]),
  ];
}

function textsFor(old: string, { strings, numbers, text: code }: Clues): Option[] {
  const lengths = /len|size/i.test(code)
    ? numbers.filter((each) => Number.isInteger(each) && each > 0 && each < ALPHABET.length)
    : [];
  const spliced = strings.filter((each) => !/\w/.test(each) && old !== '');
  return [
    ...strings.map((each): Option => [text(each), /\w/.test(each) ? 1.5 : 2.5]),
    ...lengths
      .flatMap((each) => [each, each + 1])
      .map((length): Option => [text(ALPHABET.slice(0, length)), 1.5, `${length} characters long`]),
    ...spliced.flatMap((each): Option[] => [
      [text(old + each), 2.6],
      [text(each + old), 2.8],
      [text(old.replace(/(?<=\w\w)\b/, () => each)), 3.2],
    ]),
    ...(/\W\w+$/.test(old) ? strings.filter((each) => /^\w+$/.test(each)) : []).map((each): Option => [
      text(old.replace(/\w+$/, each)),
      2.1,
      each,
    ]),
    ...piecemeal(old),
    [text(''), 2.2],
    [text(old.replace(/\d+/, (digits) => String(Number(digits) + 1))), 2.8],
    ...(/case|lower|upper/i.test(code) ? [[text(old.toUpperCase()), 1.8, 'in upper case'] satisfies Option] : []),
    ...(/trim|strip/i.test(code) ? [[text(` ${old} `), 1.8, 'padded with spaces'] satisfies Option] : []),
  ];
}

export function optionsFor(old: Value | undefined, clues: Clues): Option[] {
  if (old?.t === 'boolean') return [[{ t: 'boolean', v: !old.v }, 1.2]];
  if (old?.t === 'int' || old?.t === 'float') return numbersFor(Number(old.v), clues);
  return old?.t === 'string' ? textsFor(old.v, clues) : [];
}

/** For a key that no test gives: what its name suggests. */
export function valuesFor(key: string, { numbers, strings }: Clues): Value[] {
  const words = wordsIn(key).join(' ');
  if (/\b(age|count|limit|max|min|size|timeout|ttl|length|delay|ms|version|depth)\b/.test(words))
    return [10, 0, ...numbers.slice(0, 1)].map(numberValue);
  if (/\b(name|key|salt|prefix|path|url|id|type|header|message|scheme|realm)$/.test(words))
    return ['other', ...strings.slice(0, 2)].map(text);
  return [{ t: 'boolean', v: true }, ...strings.slice(0, 2).map(text), { t: 'boolean', v: false }];
}
