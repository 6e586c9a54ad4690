/** Writes one assertion with the library that a JavaScript test uses. */
import type { ErrorValue } from '../../../verdict/values.ts';
import { mentions } from '../../editing.ts';
import { type Access, type Fact, isCallCount, routeOf, type Style, type WrittenCheck } from '../../growing.ts';
import { assertionsIn, isDeep, STANDARD_ERRORS } from '../proving/assertions.ts';
import { binds, importLine, importsOf } from '../proving/imports.ts';
import { punctuationOf } from '../proving/style.ts';
import { isName, show, showText } from '../proving/values.ts';

function expressionFor(subject: string, path: Access[], mark: string): string {
  const route = routeOf(path, (key, { t }) =>
    t === 'lookup' ? `.get(${showText(key, mark)})` : isName(key) ? `.${key}` : `[${showText(key, mark)}]`,
  );
  return (route && /^await /.test(subject) ? `(${subject})` : subject) + route;
}

/** The matchers of jest and vitest for a mock's calls. */
function ofMock({ subject, path, found, check }: Fact, mark: string): string | undefined {
  const last = path.at(-1);
  if (last?.of.t !== 'mock' || check.kind !== 'equals' || last.of.v[0]?.[0] !== '.mock.calls.length') return undefined;
  const expectation = `expect(${expressionFor(subject, path.slice(0, -1), mark)})`;
  if (isCallCount(last))
    return show(found) === '0' ? `${expectation}.not.toHaveBeenCalled()` : `${expectation}.toHaveBeenCalledTimes(${show(found)})`;
  const [args, position] = [show(check.value, mark).slice(1, -1), last.of.v.findIndex(([key]) => key === last.key)];
  if (last.of.v.length === 2) return `${expectation}.toHaveBeenCalledWith(${args})`;
  return position === last.of.v.length - 1
    ? `${expectation}.toHaveBeenLastCalledWith(${args})`
    : `${expectation}.toHaveBeenNthCalledWith(${[position, args].filter(Boolean).join(', ')})`;
}

/** By its class where the test file has that or can take it from a package, and else by a few words. */
function patternFor(
  { name, message }: ErrorValue,
  words: string | undefined,
  { file, sources }: Style,
): { pattern?: string; imports: string[] } {
  const own = importsOf(file.root);
  const from = sources
    .flatMap(({ root }) => importsOf(root))
    .find((each) => binds([each], name) && each.names && !each.from.startsWith('.'))?.from;
  if (words === undefined && (STANDARD_ERRORS.test(name) || binds(own, name))) return { pattern: name, imports: [] };
  const isModule = own.some(({ statement }) => statement.type === 'import_statement');
  if (words === undefined && from)
    return { pattern: name, imports: [importLine(`{ ${name} }`, from, isModule, punctuationOf(file.root))] };
  const telling = words ?? /[A-Za-z]+(?: [A-Za-z]+){0,3}/.exec(message)?.[0];
  return { ...(telling && { pattern: `/${telling}/` }), imports: [] };
}

export function write(fact: Fact, style: Style): WrittenCheck | undefined {
  const { subject, path, found, check } = fact;
  const { file, host, framework } = style;
  const { mark, end } = punctuationOf(file.root);
  const assertions = assertionsIn(file.source.text, framework);
  const { needs, context } = assertions;
  if (context && mentions(host, context) === 0) return undefined;
  const own = importsOf(file.root);
  const isModule = own.some(({ statement }) => statement.type === 'import_statement');
  const imports = needs === 'assert' && !binds(own, needs) ? [importLine(needs, 'node:assert', isModule, { mark, end })] : [];
  const actual = expressionFor(subject, path, mark);

  function stated(): string | undefined {
    switch (check.kind) {
      case 'equals':
        return (
          (assertions.hasMockMatchers ? ofMock(fact, mark) : undefined) ??
          assertions.equals(actual, show(check.value, mark), isDeep(check.value))
        );
      case 'has':
      case 'lacks':
        return found.t === 'lookup'
          ? assertions.equals(`${actual}.has(${showText(check.key, mark)})`, String(check.kind === 'has'), false)
          : assertions.hasProperty(actual, showText(check.key, mark), check.kind === 'has');
      case 'length':
        return assertions.hasLength(actual, check.count);
      case 'throws': {
        const { pattern, imports: more } = patternFor(check.error, check.words, style);
        imports.push(...more);
        return assertions.throws(subject.replace(/^await /, ''), pattern, subject.startsWith('await '));
      }
      case 'is-error':
        return check.words
          ? assertions.includes(`${actual}.message`, showText(check.words, mark), true)
          : assertions.equals(`${actual}.message`, showText(check.error.message, mark), false);
    }
  }
  const text = stated();
  return text === undefined ? undefined : { text: text + end, actual, imports };
}
