/** Ruby 3.0 and newer. */
import type { Language } from '../language.ts';
import { outline } from './outline.ts';
import { hasTests, homeOf, plans, PROJECT_FILES } from './plans.ts';
import { proving } from './proving/index.ts';
import { cold, switched } from './switches.ts';
import { testsIn } from './tests.ts';

export const ruby: Language = {
  name: 'Ruby',
  extensions: ['.rb'],
  projectFiles: PROJECT_FILES,
  notSubjects: [
    [/(^|\/)(test_[^/]*|[^/]*_(test|spec))\.rb$|^(tests?|spec|features)\//, 'a test'],
    [/^config\/|(^|\/)extconf\.rb$/, 'configuration'],
    [/^db\/|_pb\.rb$/, 'generated'],
  ],
  testConfiguration: /(^|\/)(\.rspec|\.simplecov|Rakefile)$/,
  outline,
  testsIn,
  switched,
  cold,
  proving,
  homeOf,
  hasTests,
  plans,
};
