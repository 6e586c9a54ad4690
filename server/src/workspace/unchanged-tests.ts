/** Finds the tests of a file that are as an audit met them. They have missed its gaps once, and would again. */
import type { DeclaredTest } from '../languages/declared-test.ts';
import { spliceAll } from '../languages/editing.ts';
import type { Language } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { Source, type Span } from '../syntax/source.ts';
import { bestMatch } from '../trial/declarations.ts';
import { fileIn, nameIn, type TestId } from '../verdict/test-id.ts';
import type { Layer } from './layer.ts';
import { HARMLESS } from './test-edits.ts';

/** Each test with all that is its own, such as decorators. */
async function testsIn(source: Source, language: Language): Promise<DeclaredTest[]> {
  const root = await language.shape.parse(source);
  return (await language.testsIn(source))
    .filter(({ end, nameSpan }) => end > nameSpan.end)
    .map((each) => {
      const { start, end } = language.growing?.read(root, each)?.whole ?? each;
      return { ...each, start, end };
    });
}

function outside(tests: Span[], { text }: Source): string {
  const rest = spliceAll(
    text,
    tests.map((span) => ({ ...span, replacement: '' })),
  );
  return linesOf(rest)
    .filter((line) => !HARMLESS.test(line))
    .join('')
    .replace(/[\s;]/g, '');
}

/** None if anything has changed that stands outside the tests, such as a hook or a table. */
export async function unchangedTests({ tests, verdict }: Layer, path: string, text: string): Promise<TestId[]> {
  const [language, audited] = [languageOf(path), tests.get(path)];
  if (!language || !verdict || audited === undefined) return [];
  const [before, now] = [new Source(path, Buffer.from(audited)), new Source(path, Buffer.from(text))];
  const [were, are] = [await testsIn(before, language), await testsIn(now, language)];
  const texts = new Set(are.map((each) => now.slice(each)));
  if (outside(were, before) !== outside(are, now)) return [];
  return verdict.tests.flatMap(({ id, file }) => {
    const declared = file === path ? bestMatch(nameIn(id), were) : undefined;
    return declared && texts.has(before.slice(declared)) ? { file: fileIn(id), name: nameIn(id) } : [];
  });
}
