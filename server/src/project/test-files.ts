/** Tells tests, and what they use, from other files by their paths. */
import { posix } from 'node:path';
import type { Language } from '../languages/language.ts';
import { languageOf, languages } from '../languages/registry.ts';

/** Tests, helpers and test data in any language, by the name of a folder or of the file. */
const TEST_MATTER = [
  /(^|\/)(__)?(tests?|specs?|testdata|testing|fixtures|mocks|snapshots|test[-_]?(utils?|helpers?|support|lib))(__)?\//i,
  /(^|[/._-])(tests?|specs?)([._-][^/]*)?\.(?!(md|rst|ya?ml|html|log|xml)$)\w+$|\.(bats|snap)$/,
  /(^|\/)(test|spec)[-_]?(utils?|helpers?|support|setup)\.\w+$/i,
];

function isTestIn({ notSubjects }: Language, path: string): boolean {
  return notSubjects.find(([pattern]) => pattern.test(path))?.[1] === 'a test';
}

/** Whether it is code that its own language takes for a test. */
export function isTest(root: string, path: string): boolean {
  const language = languageOf(path);
  return language !== undefined && isTestIn(language, posix.relative(language.homeOf(path, root), path));
}

/** A file that is not code is tried against the patterns of every language. */
export function isTestFile(path: string): boolean {
  const own = languageOf(path);
  return (own ? [own] : languages).some((language) => isTestIn(language, path));
}

const NAMED_FOR_TESTS =
  /(^|\/)(?!conftest)(?![^/]*(helper|setup))[^/]*(test|spec)[^/]*$|(^|\/)tests?\/(?![^/]*(helper|setup))[^/]+\.[cm]?[jt]s$/i;

/** Whether its name says that it declares tests, and is no helper of theirs. */
export function holdsTests(path: string): boolean {
  return languageOf(path) !== undefined && isTestFile(path) && NAMED_FOR_TESTS.test(path);
}

export function isTestMatter(path: string): boolean {
  return isTestFile(path) || TEST_MATTER.some((pattern) => pattern.test(path));
}

export function isTestConfiguration(path: string): boolean {
  return languages.some(({ testConfiguration }) => testConfiguration.test(path));
}
