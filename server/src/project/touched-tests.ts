/** Finds the existing tests that a change touches: by editing or removing them, or a helper, data or a setting that they use. */
import { posix } from 'node:path';
import { isInside } from '../jail/paths.ts';
import type { DeclaredTest } from '../languages/declared-test.ts';
import { languageOf } from '../languages/registry.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { type FileChange, Changes } from './changes.ts';
import { plainTestsIn, FOCUSED, editedTests } from './edited-tests.ts';
import { fromDisk } from './files.ts';
import { Mentions } from './mentions.ts';
import type { Project } from './project.ts';
import { holdsTests, isTestMatter, isTestConfiguration } from './test-files.ts';

/** In a file such as package.json, only a line with one of these words is taken to bear on the tests. */
const ABOUT_TESTS = /test|spec|jest|mocha|\bava\b|\btap|addopts|ignore|exclude|skip/i;
const VERSION = /\d+\.\d+/;

/** By the path of each test file at the merge base. */
export type TouchedTests = Map<string, DeclaredTest[] | 'all'>;

async function changesTestSettings(change: FileChange, changes: Changes): Promise<boolean> {
  const path = change.path ?? change.was ?? '';
  const { texts } = await changes.lines(change);
  const matters = (line: string): boolean =>
    ABOUT_TESTS.test(`${posix.basename(path)} ${line}`) && /\w/.test(line) && !VERSION.test(line);
  return texts.some(matters);
}

async function declaresTests(source: Source | undefined): Promise<boolean> {
  const language = source && languageOf(source.path);
  const tests = language && (await plainTestsIn(source, language).catch(unlessTooDeep));
  return tests !== undefined && tests.length > 0;
}

function isSharedFixture(path: string): boolean {
  return languageOf(path)?.sharedFixtures?.test(path) ?? false;
}

async function editsIn({ path, was }: FileChange, changes: Changes): Promise<DeclaredTest[] | 'all'> {
  const now = changes.now(path);
  // Nothing old uses a new file, unless the framework loads it unasked.
  const isLoadedUnasked = now && (isSharedFixture(now.path) || FOCUSED.test(now.text));
  const before =
    was === undefined && now && isLoadedUnasked ? new Source(now.path, Buffer.from('\n')) : await changes.before(was);
  const language = languageOf(path ?? '');
  if (!before) return [];
  // Under another name, a file may no longer be taken for tests.
  if (!now || !language || holdsTests(before.path) !== holdsTests(now.path)) return 'all';
  const isMoved = posix.dirname(before.path) !== posix.dirname(now.path);
  if (isMoved) return 'all';
  return (await editedTests(before, now, language, { sparesNewRows: true }).catch(unlessTooDeep)) ?? 'all';
}

/** `base` is the project as it was. */
export async function touchedTests(base: Project, changes: Changes): Promise<TouchedTests> {
  const read = fromDisk(base.root, base.unsaved);
  const code = base.files.filter(isTestMatter);
  const testFiles: string[] = [];
  for (const path of code) if (holdsTests(path) || (await declaresTests(read(path)))) testFiles.push(path);
  const under = (folder: string): string[] => testFiles.filter((path) => isInside(path, folder));

  const usersOf = (path: string, text: string): string[] => {
    const language = languageOf(path);
    const home = language?.homeOf(path, base.root) ?? '.';
    if (FOCUSED.test(text)) return under(home);
    if (isSharedFixture(path) || language?.sharesTestFolder) return under(posix.dirname(path));
    const naming = new Mentions([path, ...code], (each) => `${each}\n${read(each)?.text}`).leadingTo([path], code);
    const users = testFiles.filter((each) => naming.has(each));
    return users.length > 0 && ![...naming].some(isSharedFixture) ? users : under(home);
  };

  const touched: TouchedTests = new Map();
  const sources = new Set(base.subjects.map(({ source }) => source.path));
  for (const change of changes.files) {
    const path = change.was ?? change.path ?? '';
    if (sources.has(path)) continue;
    if (isTestConfiguration(path)) {
      if (await changesTestSettings(change, changes)) for (const each of under(posix.dirname(path))) touched.set(each, 'all');
    } else if (isTestMatter(path)) {
      const edits = await editsIn(change, changes);
      // The tests of a mixin or of shared examples run in the files that use them.
      if (edits === 'all' || (edits.length > 0 && !holdsTests(path)))
        for (const each of usersOf(path, changes.now(change.path)?.text ?? '')) touched.set(each, 'all');
      else if (edits.length > 0 && !touched.has(path)) touched.set(path, edits);
    }
  }
  return touched;
}
