/** Ruby 3.0 and newer. */
import type { Language } from '../language.ts';
import { growing } from './growing/index.ts';
import { outline } from './outline.ts';
import { hasTests, homeOf, plans, PROJECT_FILES } from './plans.ts';
import { proving } from './proving/index.ts';
import { shape } from './shape.ts';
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
  sharedFixtures: /(^|\/)(spec_|test_|rails_)?helper\.rb$/,
  unsteady: {
    clock: /\b(Time|Date|DateTime)\.(now|today|current)\b|\b(clock_gettime|sleep|Timeout\.timeout|Thread\.new)\b/,
    chance: /\brand\b|\.(sample|shuffle)\b|\b(Secure)?Random\.|\bFaker::/,
  },
  readsFile: (name) =>
    new RegExp(`^(?!.*\\b(require|load|require_relative)\\b)[^#\\n]*(\\b${name}["']|\\*\\.rb["']|\\bsource_location\\b)`, 'm'),
  stepFloor: 8_000_000,
  lineComment: '#',
  shape,
  outline,
  testsIn,
  switched,
  cold,
  proving,
  growing,
  homeOf,
  hasTests,
  plans,
};
