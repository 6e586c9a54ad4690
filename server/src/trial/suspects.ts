/** Guesses from their text which tests assert nothing. That only chooses whose strength is measured first. */
import { mentions } from '../languages/editing.ts';
import { nameOfFunction, type Shape } from '../languages/shape.ts';
import { onceFor, unique } from '../support/collections.ts';
import type { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import type { TrialContext } from './context.ts';
import type { Declaration } from './declarations.ts';
import type { TestProfile } from './profile.ts';

/** Some word of an assertion, in any framework. A false match only makes a test wait its turn with the others. */
const ASSERTS =
  /assert|expect|should|must|refute|raises|verify|snapshot|\.check\(|\.(Error|Fatal|Fail)|\b(t|s|suite|require)\.\w+\(/i;

/** The names of a file's functions whose bodies assert. */
async function assertingFunctionsIn(source: Source, shape: Shape): Promise<string[]> {
  const root = await shape.parse(source).catch(unlessTooDeep);
  const asserting = root?.findAll(shape.isFunction).filter((each) => ASSERTS.test(each.field('body')?.text ?? '')) ?? [];
  return unique(asserting.map(nameOfFunction)).filter((name) => name !== '' && !/^test/i.test(name));
}

/** The tests that reach the audited code, and that neither have an assertion nor name a helper of their file that has. */
export async function withoutAssertion(tests: TestProfile[], { declarations, language }: TrialContext): Promise<TestProfile[]> {
  const files = unique(tests.map(({ id }) => id.file));
  const helpersIn = onceFor((source: Source) => assertingFunctionsIn(source, language.shape));
  const asserts = async ({ source, nameSpan, end }: Declaration): Promise<boolean> => {
    const text = source.slice({ start: nameSpan.end, end });
    return ASSERTS.test(text) || (await helpersIn(source)).some((name) => mentions(text, name) > 0);
  };
  const found: TestProfile[] = [];
  for (const test of tests.filter(({ reached }) => reached.size > 0)) {
    const own = await declarations.of(test.id, test.line);
    if (!own || own.isTitleOnly) continue;
    const texts = own.isHeir ? await declarations.inheritedAs(test.id.name, files) : [own];
    const answers = await Promise.all(texts.map(asserts));
    if (answers.length === 0 || answers.includes(false)) found.push(test);
  }
  return found;
}
