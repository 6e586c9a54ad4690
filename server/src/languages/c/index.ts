/** C, under any build. */
import type { Language } from '../language.ts';
import { outline } from './outline.ts';
import { hasTests, homeOf, plans, TEST_FILE } from './plans.ts';
import { proving } from './proving/index.ts';
import { cold, switched } from './switches.ts';
import { testsIn } from './tests.ts';

export const c: Language = {
  name: 'C',
  extensions: ['.c'],
  projectFiles: ['CMakeLists.txt'],
  installed: { folders: ['CMakeFiles'], markers: ['CMakeCache.txt'] },
  notSubjects: [
    [TEST_FILE, 'a test'],
    [/(^|\/)fuzz(ing|ers?)?\//, 'not product code'],
    [/(^|\/)(deps|extern(al)?|unity)\//, 'vendored'],
  ],
  testConfiguration: /(^|\/)(CMakeLists\.txt|(GNUm|M|m)akefile)$/,
  outline,
  testsIn,
  switched,
  cold,
  proving,
  homeOf,
  hasTests,
  plans,
};
