/** Writes one assertion as RSpec, minitest or its expectations would have it. */
import type { Value } from '../../../verdict/values.ts';
import { type Access, type Fact, isCallCount, routeOf, type Style, type WrittenCheck } from '../../growing.ts';
import { markOf, show, showKey, showText } from '../proving/values.ts';

interface Dialect {
  equals(actual: string, expected: string): string;
  isNil(actual: string): string;
  includes(actual: string, part: string, holds: boolean): string;
  raises(action: string, type: string, words: string | undefined): string | undefined;
  /** Rails' own assertions on its response. */
  hasStatus(status: string): string;
  redirects(place: string): string;
}

const TEST_HOST = /(?<=^.)http:\/\/(www\.example\.com|test\.host)(?=\/)/;

/** Ruby takes a leading brace for a block, and warns of a leading sign. */
const calling = (method: string, args: string): string => (/^[{-]/.test(args) ? `${method}(${args})` : `${method} ${args}`);

const RSPEC: Dialect = {
  equals: (actual, expected) => `expect(${actual}).to ${/^(true|false)$/.test(expected) ? 'be' : 'eq'}(${expected})`,
  isNil: (actual) => `expect(${actual}).to be_nil`,
  includes: (actual, part, holds) => `expect(${actual}).${holds ? 'to' : 'not_to'} include(${part})`,
  raises: (action, type, words) => `expect { ${action} }.to raise_error(${type}${words ? `, /${words}/` : ''})`,
  hasStatus: (status) => `expect(response).to have_http_status(${status})`,
  redirects: (place) => `expect(response).to redirect_to(${place})`,
};
const ASSERTIONS: Dialect = {
  equals: (actual, expected) => calling('assert_equal', `${expected}, ${actual}`),
  isNil: (actual) => `assert_nil ${actual}`,
  includes: (actual, part, holds) => `${holds ? 'assert' : 'refute'}_includes ${actual}, ${part}`,
  raises: (action, type, words) =>
    words ? `assert_match(/${words}/, assert_raises(${type}) { ${action} }.message)` : `assert_raises(${type}) { ${action} }`,
  hasStatus: (status) => `assert_response ${status}`,
  redirects: (place) => `assert_redirected_to ${place}`,
};
const EXPECTATIONS: Dialect = {
  ...ASSERTIONS,
  equals: (actual, expected) => calling(`_(${actual}).must_equal`, expected),
  isNil: (actual) => `_(${actual}).must_be_nil`,
  includes: (actual, part, holds) => `_(${actual}).${holds ? 'must' : 'wont'}_include ${part}`,
  raises: (action, type, words) => (words ? undefined : `_ { ${action} }.must_raise ${type}`),
};

const expressionFor = (subject: string, path: Access[], mark: string): string =>
  subject + routeOf(path, (key) => `[${showKey(key, mark)}]`).replace(/\[0\](?=\.)/g, '.first');

/** A stub's calls have no expression, so only all of one call, or their count, can be checked. */
function ofStub({ subject, path, found, check }: Fact, mark: string): string | undefined {
  const [method, last] = path.slice(-2);
  if (!method || last?.of.t !== 'mock' || check.kind !== 'equals') return undefined;
  const [expectation, received] = [
    `expect(${expressionFor(subject, path.slice(0, -2), mark)})`,
    `have_received(:${String(method.key).slice(1)})`,
  ];
  if (!isCallCount(last))
    return `${expectation}.to ${received}.with(${
      show(found, mark)
        .slice(1, -1)
        .replace(/\{ (\w+: [^{}]*) \}$/, '$1') || 'no_args'
    })`;
  const times = { 0: '', 1: '.once', 2: '.twice' }[show(found)] ?? `.exactly(${show(found)}).times`;
  return `${expectation}.${times ? 'to' : 'not_to'} ${received}${times}`;
}

/** Where a response of Rails sends the client, which is null if it does not. Other responses have no such reader. */
function redirectOf({ path: [first] }: Fact): Value | undefined {
  return first?.of.t === 'instance' ? first.of.v.find(([key]) => key === '.redirect_url')?.[1] : undefined;
}

/** A redirect is told by its place, unless that holds a row's number, which depends on the tests that ran before. */
function ofRailsResponse(fact: Fact, actual: string, dialect: Dialect, mark: string): string | undefined {
  const [redirect, { check }] = [redirectOf(fact), fact];
  const hasPlace = redirect?.t === 'string' && !/\/\d/.test(redirect.v);
  if (check.kind !== 'equals') return undefined;
  if (actual === 'response.status') return hasPlace ? undefined : dialect.hasStatus(show(check.value));
  return hasPlace ? dialect.redirects(show(check.value, mark).replace(TEST_HOST, '')) : undefined;
}

export function write(fact: Fact, { file, host, framework }: Style): WrittenCheck | undefined {
  const { subject, path, found, check } = fact;
  const mark = markOf(file);
  const expects = /\.(must|wont)_/.test(/\b(assert|refute)/.test(host) ? host : file.source.text);
  const dialect = framework === 'rspec' ? RSPEC : expects ? EXPECTATIONS : ASSERTIONS;
  const actual = expressionFor(subject, path, mark);

  function stated(): string | undefined {
    if (found.t === 'mock' || path.some(({ of }) => of.t === 'mock')) return ofStub(fact, mark);
    if (redirectOf(fact) && /^response\.(status|redirect_url)$/.test(actual)) return ofRailsResponse(fact, actual, dialect, mark);
    switch (check.kind) {
      case 'equals':
        return check.value.t === 'null' ? dialect.isNil(actual) : dialect.equals(actual, show(check.value, mark));
      case 'has':
      case 'lacks':
        return dialect.includes(actual, showKey(check.key, mark), check.kind === 'has');
      case 'length':
        return dialect.equals(`${actual}.size`, String(check.count));
      case 'throws':
        return dialect.raises(
          subject,
          [check.error.module?.replaceAll('.', '::'), check.error.name].filter(Boolean).join('::'),
          check.words,
        );
      case 'is-error':
        return dialect.includes(`${actual}.message`, showText(check.words ?? check.error.message, mark), true);
    }
  }
  const text = stated();
  return text === undefined ? undefined : { text, actual, imports: [] };
}
