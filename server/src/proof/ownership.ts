/** Tells which draft a new test belongs to, from the name that the runner gives it. */
import { escapePattern } from '../languages/patterns.ts';
import { languageOf } from '../languages/registry.ts';
import { Source } from '../syntax/source.ts';
import { declarationIn } from '../trial/declarations.ts';
import type { Draft } from './drafts.ts';
import { essenceOf } from './placing.ts';

/** Frameworks change the spaces and signs of a name, as Go does in a subtest's. */
const squeezed = (text: string): string => text.replace(/[^\p{L}\d]+/gu, '');

/** Without its groups, its parameters and the number that tells namesakes apart. */
function titleOf(name: string): string {
  const plain = name.replace(/ \(\d+\)$|\[.*\]$|#\d+$/s, '');
  return plain.split(/ > |::|#(?=\w)/).at(-1) ?? plain;
}

function onlyOne(drafts: Draft[]): Draft | undefined {
  return drafts.length === 1 ? drafts[0] : undefined;
}

/** `file` has the drafts in place. Undefined unless exactly one draft fits. */
export async function ownerOfTest(name: string, drafts: Draft[], file: Source): Promise<Draft | undefined> {
  const language = languageOf(file.path);
  const declared = language && (await declarationIn(file, name, language));
  const text = declared && essenceOf(file.slice(declared));
  const byDeclaration = text ? drafts.filter(({ test }) => essenceOf(test.source).includes(text)) : [];
  const title = squeezed(titleOf(name));
  return onlyOne(byDeclaration) ?? onlyOne(drafts.filter(({ test }) => title !== '' && squeezed(test.source).includes(title)));
}

/** A subtest of a test that was there before is a draft's if that draft alone has its name. */
export function ownerOfSubtest(name: string, drafts: Draft[], original: Source | undefined): Draft | undefined {
  const title = name.split('/')[0] ?? name;
  const pattern = new RegExp(
    `(["\`]|\\) )${[...title].map((each) => (each === '_' ? '[_\\s]' : escapePattern(each))).join('')}["\`(]`,
  );
  return pattern.test(original?.text ?? '') ? undefined : onlyOne(drafts.filter(({ test }) => pattern.test(test.source)));
}
