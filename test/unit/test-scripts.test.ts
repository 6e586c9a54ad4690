import assert from 'node:assert/strict';
import { plans } from '../../server/src/languages/javascript/plans.ts';
import { Project } from '../support/project.ts';

const CASES = [
  [
    { test: 'pnpm lint && vitest run --coverage', lint: 'eslint .' },
    'vitest: vitest run --coverage.enabled=false --typecheck.enabled=false',
  ],
  [{ test: 'cross-env NODE_ENV=test nyc --reporter text mocha "test/**/*.js"' }, 'mocha: NODE_ENV=test mocha "test/**/*.js"'],
  [{ test: 'run-s test:*', 'test:types': 'tsc', 'test:unit': 'c8 --100 node --test' }, 'node:test: node --test'],
  [
    { test: 'jest --env node && jest --env jsdom' },
    'jest: jest --env node --coverage=false && jest --env jsdom --coverage=false',
  ],
  [{ pretest: 'standard', test: 'node gen.js && tape test/*.js | tap-spec' }, 'cold: node gen.js; tape test/*.js | tap-spec'],
  [{ test: 'pnpm run /^test:/', 'test:lint': 'oxlint', 'test:unit': 'mocha', other: 'jest' }, 'mocha: mocha'],
  [{ test: 'mocha && node test/extra.js' }, 'mocha: mocha', 'cold: node test/extra.js'],
  [{ test: 'npm run unit -- --grep "a b"', unit: 'mocha' }, 'mocha: mocha --grep "a b"'],
];

describe('test scripts', () => {
  for (const [scripts, ...expected] of CASES) {
    it(scripts.test, async () => {
      const { path } = new Project(undefined, { 'package.json': JSON.stringify({ scripts }) });
      const [{ steps }] = await plans({ root: path, folder: '.', command: undefined, paths: [] });
      assert.deepEqual(
        steps.map(({ command, runner }) => `${runner?.framework ?? 'cold'}: ${command}`),
        expected,
      );
    });
  }
});
