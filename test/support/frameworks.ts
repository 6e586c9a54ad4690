// Projects that lean on a framework's internals. The full suite runs them on each major version.
const MOCKS = { '1000 → 1001': 'killed by assertion', '+ → -': 'killed by assertion' };

export const FRAMEWORK_CASES = [
  {
    framework: 'mocha',
    template: 'js/mocha-esm',
    expected: { '18 → 19': 'killed', '>= → >': 'killed', 'age >= LIMIT → true': 'survived' },
  },
  { framework: 'mocha', template: 'js/mocha-tsx', expected: { '18 → 19': 'killed', '>= → >': 'killed' } },
  { framework: 'jest', template: 'js/ts-jest', expected: { '* → /': 'killed by assertion' }, latestOnly: true },
  { framework: 'jest', template: 'js/babel-jsx', expected: { '> → >=': 'survived', '> → <=': 'killed' }, latestOnly: true },
  { framework: 'jest', template: 'js/jest-esm', expected: { '2 → 3': 'killed', '* → /': 'killed' } },
  { framework: 'jest', template: 'js/jest-mocks', expected: MOCKS, options: { args: ['index.js'] } },
  { framework: 'vitest', template: 'js/vitest-mocks', expected: MOCKS, options: { args: ['index.js'] } },
  { framework: 'vitest', template: 'js/rejection', expected: { '!quiet → true': 'killed', '!quiet → false': 'survived' } },
];
