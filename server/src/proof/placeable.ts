/** What can be said against a draft before anything runs. */
import { languageOf } from '../languages/registry.ts';
import { nodeAt } from '../languages/shape.ts';
import { unique } from '../support/collections.ts';
import { Source } from '../syntax/source.ts';
import { UsageError } from '../verdict/refusal.ts';
import { errorCountIn } from './apply.ts';
import type { Draft } from './drafts.ts';
import { withTests } from './placing.ts';

/** A test may not look at the switches, which would let it tell a fault without noticing what the code does. */
export const TOUCHES_CORRAL = /__corral|\bcorral[A-Z_.]|CORRAL_|\/corral\b/;
const LEAVES_EARLY = /^\s*return\b/;

/** How many tests have the name of an earlier one in their class or block. A second function of a name replaces the first in silence. */
async function namesakesIn(file: Source | undefined): Promise<number> {
  const language = file && languageOf(file.path);
  if (!file || !language) return 0;
  const root = await language.shape.parse(file);
  const names = (await language.testsIn(file)).map((test) => {
    const block = nodeAt(root, test).above((node) => language.shape.isList(node));
    return `${block?.start} ${file.slice(test.nameSpan)}`;
  });
  return names.length - unique(names).length;
}

/** Words that complete "the test written for it", or undefined if it can go into its file. */
export async function problemWith({ file, test }: Draft, original: Source | undefined): Promise<string | undefined> {
  if (test.host && !original) return 'adds to a test that is gone';
  if (original?.canEncode([test.source, ...test.imports].join('\n')) === false)
    return 'has a character that its file cannot hold';
  if (test.insertions) {
    const text = [...test.imports, test.source].join('\n');
    if (/[^\P{Cc}\t\n]/u.test(text)) return 'holds control characters';
    if (TOUCHES_CORRAL.test(text)) return "reads Corral's switches, in place of calling the code";
    if (test.insertions.some(({ code }) => LEAVES_EARLY.test(code))) return 'would cut an existing test short';
  }
  let placed: Source;
  try {
    placed = await withTests(file, original, [test]);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return test.host ? 'adds to a test that has changed' : 'was to go before a line that its file does not have';
  }
  if (!test.insertions) return undefined;
  if ((await errorCountIn(placed)) > (original ? await errorCountIn(original) : 0)) return 'does not parse where it was to go';
  return (await namesakesIn(placed)) > (await namesakesIn(original)) ? 'has the name of a test that is already there' : undefined;
}
