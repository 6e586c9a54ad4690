/** What has become of the tests of one file since a result was found with them. */
import { isAmong } from '../commands/changed-first.ts';
import { languageOf } from '../languages/registry.ts';
import { editedTests, plainTestsIn } from '../project/edited-tests.ts';
import { onceFor } from '../support/collections.ts';
import type { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { bestMatch } from '../trial/declarations.ts';
import { nameIn } from '../verdict/test-id.ts';

export interface TestEdits {
  /** Something has changed that any test may use, such as a hook or a table. */
  touchesAll: boolean;
  /** Whether the test of this id still catches what it did. With no id, whether all do. */
  spares(id?: string): boolean;
  isGone(id: string): boolean;
}

const NONE: TestEdits = { touchesAll: false, spares: () => true, isGone: () => false };
const UNKNOWN: TestEdits = { touchesAll: true, spares: () => false, isGone: () => false };
const DELETED: TestEdits = { ...UNKNOWN, isGone: () => true };

/** Comparing means parsing both versions. The answers are kept, by the earlier text, for as long as the present version is. */
const comparisonsWith = onceFor<Source, Map<string, Promise<TestEdits>>>(() => new Map());

async function compare(before: Source, now: Source): Promise<TestEdits> {
  const language = languageOf(now.path);
  const spares = { sparesNewRows: true, sparesLengthened: true };
  const edited = language && (await editedTests(before, now, language, spares).catch(unlessTooDeep));
  if (!language || !edited) return UNKNOWN;
  const were = await plainTestsIn(before, language);
  const names = new Set((await plainTestsIn(now, language)).map((test) => test.names[0]?.source));
  return {
    touchesAll: edited === 'all',
    spares: (id) => edited !== 'all' && !isAmong(id, edited, were),
    isGone(id) {
      const declared = bestMatch(nameIn(id), were);
      return declared !== undefined && !names.has(declared.names[0]?.source);
    },
  };
}

/** `before` is undefined where the earlier text is not known, and `now` where the file is gone. */
export async function testEditsBetween(before: Source | undefined, now: Source | undefined): Promise<TestEdits> {
  if (!now) return DELETED;
  if (!before) return UNKNOWN;
  if (before.text === now.text) return NONE;
  const known = comparisonsWith(now);
  const edits = known.get(before.text) ?? compare(before, now);
  known.set(before.text, edits);
  return edits;
}
