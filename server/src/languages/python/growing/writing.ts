/** Writes one assertion as pytest or unittest would have it. */
import type { Value } from '../../../verdict/values.ts';
import { type Access, type Fact, isCallCount, routeOf, type Style, type WrittenCheck } from '../../growing.ts';
import { indentOf, markOf, Names } from '../proving/style.ts';
import { show, showText } from '../proving/values.ts';

function expressionFor(subject: string, path: Access[], mark: string): string {
  const route = routeOf(path, (key) => `[${showText(key, mark)}]`);
  return (route && subject.startsWith('await ') ? `(${subject})` : subject) + route;
}

/** A mock's own assertions, where it was called once at most and its arguments can be written. */
function ofMock({ subject, path, found }: Fact, mark: string): string | undefined {
  const last = path.at(-1);
  if (last?.of.t !== 'mock' || !/^\.call_/.test(String(last.key))) return undefined;
  const mock = expressionFor(subject, path.slice(0, -1), mark);
  if (isCallCount(last)) return { 0: `${mock}.assert_not_called()`, 1: `${mock}.assert_called_once()` }[show(found)];
  const [count, args, keywords] = last.of.v.map(([, each]): Value => each);
  if (!count || show(count) !== '1' || args?.t !== 'tuple' || keywords?.t !== 'record') return undefined;
  const written = [...args.v.map((each) => show(each, mark)), ...keywords.v.map(([key, each]) => `${key}=${show(each, mark)}`)];
  return /"t":"(opaque|instance|mock|lookup)"/.test(JSON.stringify([args, keywords]))
    ? undefined
    : `${mock}.assert_called_once_with(${written.join(', ')})`;
}

export function write(fact: Fact, { file, host, framework }: Style): WrittenCheck | undefined {
  const { subject, path, check } = fact;
  const mark = markOf(file.root);
  const hasBareAsserts = (text: string): boolean => /^\s*assert\b/m.test(text);
  const isUnittest = /\(self\b/.test(host) && !hasBareAsserts(host) && (host.includes('self.assert') || framework !== 'pytest');
  const [actual, names] = [expressionFor(subject, path, mark), new Names(file.root)];
  const stating = (method: string, left: string, operator: string, right: string): string =>
    isUnittest ? `self.assert${method}(${left}, ${right})` : `assert ${left} ${operator} ${right}`;

  function stated(): string | undefined {
    switch (check.kind) {
      case 'equals': {
        const expected = show(check.value, mark);
        if (isUnittest && check.value.t === 'null') return `self.assertIsNone(${actual})`;
        const isSingleton = check.value.t === 'boolean' || check.value.t === 'null';
        return (
          ofMock(fact, mark) ?? (isSingleton ? stating('Is', actual, 'is', expected) : stating('Equal', actual, '==', expected))
        );
      }
      case 'has':
        return stating('In', showText(check.key, mark), 'in', actual);
      case 'lacks':
        return stating('NotIn', showText(check.key, mark), 'not in', actual);
      case 'length':
        return stating('Equal', `len(${actual})`, '==', String(check.count));
      case 'throws':
        return names
          .raising(check.error, check.words && showText(check.words, mark), isUnittest)
          ?.concat(`\n${indentOf(file.source.text)}${subject}`);
      case 'is-error':
        return undefined;
    }
  }
  const text = stated();
  return text === undefined ? undefined : { text, actual, imports: names.imports };
}
