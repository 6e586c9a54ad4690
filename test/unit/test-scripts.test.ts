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
  [{ test: 'cd a && npm test && cd ../b && npm test' }, 'cold: cd a; npm test', 'cold: cd a; cd ../b; npm test'],
  [{ test: 'npm test -w a && npm test --prefix=b' }, 'cold: npm test -w a', 'cold: npm test --prefix=b'],
  [{ test: 'for f in test/*.js; do node $f || exit 1; done' }, 'cold: for f in test/*.js ; do node $f || exit 1 ; done'],
  [{ test: 'nyc --require ts-node/register mocha' }, 'mocha: NODE_OPTIONS="$NODE_OPTIONS --require ts-node/register" mocha'],
  [{ test: 'vitest --coverage.include src unit' }, 'vitest: vitest run unit --coverage.enabled=false --typecheck.enabled=false'],
  [{ test: 'react-scripts test --coverage' }, 'jest: react-scripts test --watchAll=false --coverage=false'],
  [{ test: 'xo && ava --watch && tsd' }, 'ava: ava'],
  [{ test: 'run-s check unit', check: 'run-p check:*', 'check:strict': 'measure test/', unit: 'mocha' }, 'mocha: mocha'],
  [{ test: 'jest --coverage false --watchAll false --ci true src' }, 'jest: jest --ci true src --coverage=false'],
  [
    { test: 'vitest --coverage.enabled true --watch "false"' },
    'vitest: vitest run --coverage.enabled=false --typecheck.enabled=false',
  ],
  [{ test: 'mocha --watch false --watch=false true' }, 'mocha: mocha true'],
  [{ test: 'react-scripts test --watchAll false' }, 'jest: react-scripts test --watchAll=false --coverage=false'],
  [{ test: 'mocha && npm run test:cjs', 'test:cjs': 'npm i --prefix test/cjs && node test/cjs' }, 'mocha: mocha'],
  [{ test: './test/support/certs.sh && mocha' }, 'mocha: ./test/support/certs.sh; mocha'],
  [{ test: 'NODE_ENV=test node fill.js && mocha' }, 'mocha: NODE_ENV=test node fill.js; mocha'],
  [{ test: 'knex migrate:latest --env test && mocha' }, 'mocha: knex migrate:latest --env test; mocha'],
  [{ test: 'node test/smoke.js && mocha' }, 'cold: node test/smoke.js', 'mocha: mocha'],
  [{ test: 'node test/db.test.js && mocha' }, 'cold: node test/db.test.js', 'mocha: mocha'],
  [{ test: 'npm run e2e && mocha', e2e: 'playwright install && playwright test' }, 'mocha: mocha'],
  [{ test: 'c8 glob -c "tsx --test" "test/**/*.ts"' }, 'node:test: tsx --test $(glob "test/**/*.ts")'],
  [{ test: 'cypress run' }, 'cold: cypress run'],
  [{ test: 'vp test --run src' }, 'vitest: vp test run src --coverage.enabled=false --typecheck.enabled=false'],
  [{ test: 'bun test --coverage src' }, 'bun:test: bun test src'],
  [{ 'test:e2e': 'playwright test', 'test:core': 'mocha core', 'test:all': 'mocha core more' }, 'mocha: mocha core more'],
  [{ 'test:types': 'tsc', 'test:watch': 'mocha -w', 'test-server': 'mocha server' }, 'mocha: mocha server'],
  [{ test: 'mocha && pnpm run "/(/"' }, 'mocha: mocha', 'cold: pnpm run "/(/"'],
];

describe('test scripts', () => {
  for (const [scripts, ...expected] of CASES) {
    it(scripts.test ?? Object.keys(scripts).join(), async () => {
      const { path } = new Project(undefined, { 'package.json': JSON.stringify({ scripts }) });
      const [{ steps }] = await plans({ root: path, folder: '.', command: undefined, paths: [] });
      assert.deepEqual(
        steps.map(({ command, runner }) => `${runner?.framework ?? 'cold'}: ${command}`),
        expected,
      );
    });
  }

  const TESTS = "import test from 'node:test';\nimport { f } from './index.js';\n";
  for (const [test, text, framework] of [
    ['node test.js', TESTS, 'node:test'],
    ['node --conditions development --no-warnings ./test.js', TESTS, 'node:test'],
    ['node test.js', "const test = require('tape');", 'tape'],
    ['node test.js', `${TESTS}test.only('a', f);`, undefined],
    ['node test.js', `${TESTS}import './more.js';`, undefined],
    ['node test.js', `${TESTS}for (const name of names) await import(name);`, undefined],
    ['node run.js test.js', TESTS, undefined],
    ['node test.js --fast', TESTS, undefined],
  ])
    it(`${test} runs ${framework ?? 'cold'}, where the file ends in ${text.trim().split('\n').at(-1)}`, async () => {
      const { path } = new Project(undefined, { 'package.json': JSON.stringify({ scripts: { test } }), 'test.js': text });
      const [{ steps }] = await plans({ root: path, folder: '.', command: undefined, paths: [] });
      assert.deepEqual([steps[0].runner?.framework, steps[0].command], [framework, test]);
    });

  for (const [test, leftOut] of [
    ['jest', ['`npm run test:e2e` is not part of the test command and was not run']],
    ['jest && npm run test:e2e', undefined],
  ])
    it(`names the wider suites that \`${test}\` does not run`, async () => {
      const scripts = { test, 'test:e2e': 'jest --config e2e.json', 'test:watch': 'jest --watch' };
      const { path } = new Project(undefined, { 'package.json': JSON.stringify({ scripts }) });
      const [{ steps }] = await plans({ root: path, folder: '.', command: undefined, paths: [] });
      assert.deepEqual(steps[0].leftOut, leftOut);
    });

  it("follows a workspace to its indirect dependents, and keeps the root's own tests", async () => {
    const member = (name, test, needs) => JSON.stringify({ name, scripts: { test }, dependencies: { [needs]: '*' } });
    const { path } = new Project(undefined, {
      'package.json': '{ "scripts": { "test": "mocha && pnpm -r test" } }',
      'packages/app/package.json': member('app', 'jest', 'lib'),
      'packages/lib/package.json': member('lib', undefined, 'core'),
      'packages/core/package.json': member('core', undefined, 'zod'),
      'packages/other/package.json': member('other', 'jest', 'zod'),
    });
    const [{ steps }] = await plans({ root: path, folder: '.', command: undefined, paths: ['packages/core/index.js'] });
    assert.deepEqual(
      steps.map(({ folder }) => folder),
      ['.', 'packages/app'],
    );
  });
});
