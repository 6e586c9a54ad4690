/** Writes one check of a Go test: with testify where the file uses it, and else as an `if`. */
import { type Fact, routeOf, type Style, type WrittenCheck } from '../../growing.ts';
import { show, showText } from '../proving/values.ts';

/** `failure` is the condition under which it fails, and `testify` the same check as a method and its arguments. */
interface Comparison {
  failure: string;
  wanted: string;
  testify?: string;
  imports?: string[];
}

function compare({ check, found }: Fact, got: string): Comparison | undefined {
  const asText = found.t === 'bytes' ? `string(${got})` : got;
  switch (check.kind) {
    case 'equals': {
      const { value } = check;
      if (value.t === 'null')
        return { failure: `${got} != nil`, wanted: 'nil', testify: `${/^err/.test(got) ? 'NoError' : 'Nil'}(t, ${got})` };
      if (value.t === 'boolean')
        return {
          failure: value.v ? `!${got}` : got,
          wanted: String(value.v),
          testify: `${value.v ? 'True' : 'False'}(t, ${got})`,
        };
      if (!('v' in value) || typeof value.v !== 'string') return undefined;
      const wanted = value.t === 'bytes' ? showText(value.v) : show(value);
      return {
        failure: `${asText} != ${wanted}`,
        wanted,
        testify: `Equal${value.t === 'int' ? 'Values' : ''}(t, ${wanted}, ${asText})`,
      };
    }
    case 'length':
      return {
        failure: `len(${got}) != ${check.count}`,
        wanted: `${check.count} items`,
        testify: `Len(t, ${got}, ${check.count})`,
      };
    case 'is-error': {
      const { error, words } = check;
      if (words) {
        const failure = `${got} == nil || !strings.Contains(${got}.Error(), ${showText(words)})`;
        return {
          failure,
          wanted: `an error about ${showText(words)}`,
          testify: `ErrorContains(t, ${got}, ${showText(words)})`,
          imports: ['"strings"'],
        };
      }
      return error.name
        ? {
            failure: `!errors.Is(${got}, ${error.name})`,
            wanted: error.name,
            testify: `ErrorIs(t, ${got}, ${error.name})`,
            imports: ['"errors"'],
          }
        : { failure: `${got} == nil`, wanted: 'an error', testify: `Error(t, ${got})` };
    }
    default:
      return undefined;
  }
}

export function write(given: Fact, { host }: Style): WrittenCheck | undefined {
  // `Get` would not tell a missing header from an empty one.
  const fact: Fact =
    given.check.kind === 'lacks' && given.found.t === 'lookup'
      ? {
          ...given,
          path: [...given.path, { of: { t: 'record', v: [] }, key: given.check.key }],
          check: { kind: 'equals', value: { t: 'null' } },
        }
      : given;
  const { subject, path, check, found } = fact;
  const results = path[0]?.of.t === 'tuple' ? path[0].of.v : undefined;
  const route = routeOf(results ? path.slice(1) : path, (key, { t }) =>
    t === 'lookup' ? `.Get(${showText(key)})` : `[${showText(key)}]`,
  );
  const isLast = !results || path[0]?.key === results.length - 1;
  const name = route === '' && (check.kind === 'is-error' || (found.t === 'null' && isLast)) ? 'err' : 'got';
  const isCall = /(\)|"\])$/.test(subject + route) || results !== undefined;
  const actual = results ? name + route : subject + route;

  const library = /\b(assert|require)\.\w+\(t\b/.exec(host)?.[1];
  const direct = library && !results ? compare(fact, actual)?.testify : undefined;
  if (direct) return { text: `${library}.${direct}`, actual, imports: [] };
  const got = results || !isCall ? actual : name;
  const comparison = compare(fact, got);
  if (!comparison) return undefined;
  const { failure, wanted, imports = [] } = comparison;
  const opening = results
    ? `${results.map((_, index) => (index === path[0]?.key ? name : '_')).join(', ')} := ${subject}; `
    : isCall
      ? `${name} := ${actual}; `
      : '';
  const label = (results ? subject + route : actual).replace(/\((?:[^()]|\([^()]*\)){45,}\)/s, '()');
  const message = `${label.replaceAll('%', '%%')} = ${found.t === 'string' || found.t === 'bytes' ? '%q' : '%v'}, want ${wanted.replaceAll('%', '%%')}`;
  const quoted = /["\\]/.test(message) && !/[`\n]/.test(message) ? `\`${message}\`` : showText(message);
  return {
    text: `if ${opening}${failure} {\n\tt.Errorf(${quoted}, ${got})\n}`,
    actual: results ? subject + route : actual,
    imports,
  };
}
