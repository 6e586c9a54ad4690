/** Takes one test, and the imports that it needs, out of what a model wrote. */
import { dedented, mentions } from '../../editing.ts';
import type { DeclaredTest } from '../../declared-test.ts';
import type { Parsed, TestSetting, WrittenTest } from '../../proving.ts';
import { binds, importLine, importsOf, usesModules } from './imports.ts';
import { showText } from './values.ts';

const PLAIN_TEST = /^(it|test)\s*\($/;
/** Of the names that a runner may supply, those that a test can use. */
const RUNNER_NAMES = ['it', 'test', 'expect', 'assert', 'vi', 'jest', 'mock'];

export function adopt(
  { source, root }: Parsed,
  declared: DeclaredTest[],
  setting: TestSetting,
  rename: (name: string) => string,
  style: { mark: string; end: string; verb: string },
): Omit<WrittenTest, 'subject'> | undefined {
  const test = declared.find(({ start, nameSpan }) => PLAIN_TEST.test(source.text.slice(start, nameSpan.start).trim()));
  const title = test && /^(['"`])([^\\$\n]+)\1$/.exec(source.slice(test.nameSpan))?.[2];
  if (!test || !title) return undefined;
  const name = rename(title.trim());
  const rest = dedented(source, test)
    .replace(/^[^(]*\(\s*/, '')
    .slice(test.nameSpan.end - test.nameSpan.start);
  const text = `${style.verb}(${showText(name, style.mark)}${rest}${style.end}`;
  if (/\.only\b/.test(text)) return undefined;

  const [theirs, given] = [importsOf(setting.model?.root), importsOf(root)];
  const line = (what: string, from: string): string => importLine(what, from, usesModules(setting), style);
  const isWanted = (each: string): boolean => mentions(text, each) > 0 && (setting.isNew || !binds(theirs, each));
  const runner = theirs.find(({ from }) => /^(vitest|@jest\/globals|(node|bun):test)$/.test(from));
  const fromRunner = RUNNER_NAMES.filter(isWanted).flatMap((each) => {
    const origin = theirs.find((candidate) => binds([candidate], each));
    if (origin) return line(origin.whole === each ? each : `{ ${each} }`, origin.from);
    if (each === 'assert') return line(each, 'node:assert');
    return runner && new RegExp(`(?<![\\w.])${each}[.(]`).test(text) ? line(`{ ${each} }`, runner.from) : [];
  });
  // A model guesses relative paths, so those imports are Corral's to supply.
  const fromLibraries = given
    .filter(({ from, member }) => !from.startsWith('.') && !member)
    .flatMap(({ from, whole, names }) => [
      ...(whole ? [[whole, whole, from]] : []),
      ...(names?.parts ?? []).filter((part) => /^[\w$]+$/.test(part.text)).map((part) => [part.text, `{ ${part.text} }`, from]),
    ])
    .filter(([each = '']) => isWanted(each) && !RUNNER_NAMES.includes(each))
    .map(([, what = '', from = '']) => line(what, from));
  return { name, source: text, imports: [...fromRunner, ...fromLibraries] };
}

export function readsSource(names: string): RegExp {
  const subject = `(?:[\\w$]+\\.)*(?:${names})(?:\\.prototype\\.\\w+)?`;
  return new RegExp(
    `require\\.(resolve|cache)|import\\.meta\\.resolve|\\?raw|child_process|Function\\.prototype|\\b${subject}(\\.toString\\b|\\s*\\+\\s*['"])|(String\\(|\\$\\{|['"]\\s*\\+)\\s*${subject}\\s*[)};]|\\.stack\\b`,
  );
}
