/** C, under any build. */
import type { Language } from '../language.ts';
import { outline } from './outline.ts';
import { hasTests, homeOf, plans, TEST_FILE } from './plans.ts';
import { proving } from './proving/index.ts';
import { shape } from './shape.ts';
import { cold, switched } from './switches.ts';
import { testsIn } from './tests.ts';

export const c: Language = {
  name: 'C',
  extensions: ['.c', '.h'],
  projectFiles: ['CMakeLists.txt'],
  installed: { folders: ['CMakeFiles'], markers: ['CMakeCache.txt'] },
  notSubjects: [
    [TEST_FILE, 'a test'],
    [/(^|\/)fuzz(ing|ers?)?\//, 'not product code'],
    [/(^|\/)(deps|extern(al)?|unity)\//, 'vendored'],
  ],
  // Most hold only declarations, and one with code is as likely to be a copied library or test framework.
  lastResort: [/\.h$/, 'a header, which is audited only if it is named'],
  testConfiguration: /(^|\/)(CMakeLists\.txt|(GNUm|M|m)akefile)$/,
  unsteady: {
    clock: /\b(time|clock|gettimeofday|clock_gettime|sleep|usleep|nanosleep|pthread_create)\s*\(/,
    // Until it is seeded, `rand` gives the same numbers in every run.
    chance: /\b(s?rand(om)?\s*\(.*\b(time|getpid|clock)|getrandom|arc4random\w*)\s*\(|\/dev\/u?random/,
  },
  readsFile: (name) => new RegExp(`^(?!\\s*(#|//|/?\\*)).*["/]${name}"`, 'm'),
  stepFloor: 60_000_000,
  lineComment: '//',
  shape,
  outline,
  testsIn,
  switched,
  cold,
  proving,
  homeOf,
  hasTests,
  plans,
};
