/** Names a grown test for its behaviour: what happens, and then what was changed for it to happen. */
import { SIGNS } from '../../languages/escapes.ts';
import { type Fact, isCallCount } from '../../languages/growing.ts';
import { wordsIn } from '../../support/words.ts';
import type { Value } from '../../verdict/values.ts';

const MOST_WORDS = 4;

/** A few words for a piece of code: a literal's value, or what it calls or reads. */
export function describing(code: string): string {
  if (/^(["'`]{2}|[\w.[\]]*(\[\s*\]|\{\s*\}))$/.test(code)) return 'empty';
  if (/^(null|nil|None|undefined)$/.test(code)) return 'missing';
  if (/^-?[\d.]+$/.test(code)) return code.replace('-', 'minus ');
  const [, quoted] = /^["'`](.*)["'`]$/s.exec(code) ?? [];
  if (quoted !== undefined && !/[\p{L}\d]/u.test(quoted)) return `a ${SIGNS[quoted[0] ?? ''] ?? 'sign'}`;
  if (quoted !== undefined)
    return /^[ -~]{1,24}$/.test(quoted) && !/["'`\\]/.test(quoted) ? quoted : wordsIn(quoted).slice(-MOST_WORDS).join(' ');
  const [, keyword] = /^@?[\w.]*[({]\s*["']?([\w-]+)["']?\s*[=:]/.exec(code) ?? [];
  const head = code.replace(/^await |\.mock[A-Z]\w*(?=\()|\.return_value\b/g, '').split(/[(=]| :/)[0] ?? code;
  return keyword ?? /([\w$]+)\W*$/.exec(head)?.[1] ?? 'another value';
}

function describeValue(value: Value): string | undefined {
  if (value.t === 'null' || value.t === 'undefined') return 'nothing';
  if (value.t === 'boolean' || value.t === 'int' || value.t === 'float') return String(value.v).replace('-', 'minus ');
  if (!('v' in value)) return undefined;
  if (value.v.length === 0) return 'nothing';
  return typeof value.v === 'string' && /^[\w ]{1,20}$/.test(value.v) ? value.v : undefined;
}

/** The name of the mock whose calls a fact is about. */
export function mockIn({ subject, path }: Fact): string | undefined {
  const index = path.findLastIndex(({ of }) => of.t === 'mock');
  return index === -1 ? undefined : describing(String(path[index - 1]?.key ?? subject));
}

/** Undefined where it has no short words. */
export function outcomeOf(fact: Fact, isResult: boolean): string | undefined {
  const { subject, path, check } = fact;
  const keys = path
    .filter(({ of }) => of.t !== 'mock' && of.t !== 'tuple' && of.t !== 'list')
    .map(({ key }) => String(key).replace(/^\.|\(.*/g, ''));
  const noun = keys.at(-1) ?? (isResult ? undefined : /(\w[\w-]*)\W*$/.exec(subject.replace(/\[\d+\]$/, ''))?.[1]);
  const mock = mockIn(fact);
  if (mock !== undefined) {
    const isIdle = isCallCount(path.at(-1)) && check.kind === 'equals' && describeValue(check.value) === '0';
    return `${isIdle ? 'does not call' : 'calls'} ${mock}`;
  }
  switch (check.kind) {
    case 'throws':
      return /^(Error|Exception|)$/.test(check.error.name) ? 'fails' : `throws ${check.error.name}`;
    case 'is-error':
      return 'fails';
    case 'has':
    case 'lacks':
      return `${{ has: 'sets', lacks: 'omits' }[check.kind]} ${describing(`"${check.key}"`)}`;
    case 'length':
      return `gives ${check.count} ${noun ?? 'items'}`;
    case 'equals': {
      const value = describeValue(check.value);
      if (/^(status_?(code)?|code)$/i.test(noun ?? '')) return `responds with ${value}`;
      if (/^err/.test(noun ?? '') && value === 'nothing') return 'succeeds';
      if (noun === undefined || /^(result|got|output|res|actual)$/.test(noun)) return value ? `returns ${value}` : undefined;
      if (check.value.t === 'null' || check.value.t === 'undefined') return `leaves ${noun} unset`;
      return value === 'nothing' ? `leaves ${noun} empty` : `sets ${noun}${value ? ` to ${value}` : ''}`;
    }
  }
}

/** The words of a host's name that say what it is about. Of a long name that is the first, if the test calls something of that name. */
export function topicOf(title: string, code: string): string[] {
  const words = wordsIn(title).filter((word, index) => index > 0 || word !== 'test');
  const called = (code.match(/\w+(?=\()/g) ?? []).flatMap(wordsIn);
  return words.length <= 3 ? words : words.slice(0, 1).filter((word) => called.includes(word));
}
