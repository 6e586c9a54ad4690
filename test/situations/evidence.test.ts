import assert from 'node:assert/strict';
import { needsGo } from '../support/go.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertGraded, codesOf, mutantOf, Project } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';

const labelOf = ({ kind, strength, why, examples, passesWithFakes }) =>
  [strength, why, kind === 'property' && `property of ${examples}`, passesWithFakes && 'passes with fakes']
    .filter(Boolean)
    .join(', ');
const strengthsOf = ({ tests }) => Object.fromEntries(tests.map((test) => [test.name, labelOf(test)]));
const functionOf = ({ functions }, name) => functions.find((each) => each.name === name);
const withScript = (test) => ({ 'package.json': JSON.stringify({ private: true, scripts: { test } }) });
const FRAMEWORKS = {
  mocha: 'mocha',
  jest: "jest --testMatch '**/test/*.js'",
  vitest: 'vitest run --globals',
  'node:test': 'node --require ./globals.cjs --test test/*.js',
};
const SET_UP = {
  'vitest.config.mjs': "export default { test: { include: ['test/*.js'] } };",
  'globals.cjs': "Object.assign(globalThis, { describe: require('node:test').describe, it: require('node:test').it });",
  'corral.json': '{ "exclude": ["globals.cjs"] }',
};

describe('the strength of each test', () => {
  needsJail();

  for (const [framework, script] of Object.entries(FRAMEWORKS)) {
    (framework === 'mocha' || framework === 'vitest' ? it : itInFull)(`under ${framework}`, async () => {
      const verdict = await new Project('js/strength', { ...withScript(script), ...SET_UP }).audit();
      assertGraded(verdict);
      assert.deepEqual(strengthsOf(verdict), {
        'area > multiplies': 'discriminating',
        'area > multiplies again': 'discriminating',
        'area > does not throw': 'tautological-or-weak, passes with fakes',
        'area > is to do': 'unexercised, skipped',
        'label > takes 1': 'tautological-or-weak, passes with fakes',
        'label > takes 20': 'tautological-or-weak, passes with fakes',
        'finds nothing': 'discriminating',
        'swallows errors': 'tautological-or-weak, passes with fakes',
        'has a limit': 'discriminating',
        'has the same limit': 'discriminating',
        'checks something else': 'not-measured, no-mutant',
      });
      const facts = (name) => ['protection', 'pseudoTested', 'failingFake'].map((key) => functionOf(verdict, name)[key]);
      assert.deepEqual(facts('area'), ['protective-within-measured-scope', false, 'killed']);
      assert.deepEqual(facts('label'), ['weak', true, 'killed']);
      assert.deepEqual(facts('safely'), ['weak', true, 'survived']);
      assert.deepEqual(verdict.files[0].uncoveredLines, []);
      assert.ok(!verdict.mutants.some(({ operator }) => /fail|nonsense/.test(operator)));
      assert.deepEqual(
        verdict.tests.filter(({ name }) => name.startsWith('label')).map(({ location }) => location.start),
        Array(2).fill({ line: 12, column: 34 }),
      );
    });
  }

  itInFull('is the same at any number of workers', async () => {
    const project = new Project('js/strength');
    const [one, three] = [await project.audit(['--jobs', '1']), await project.audit(['--jobs', '3', '--no-cache'])];
    assert.deepEqual([three.tests, three.mutants], [one.tests, one.mutants]);
  });

  const accidents = (more) => ({
    ...withScript('mocha'),
    'make.js': 'exports.make = function make() {\n  return new Map();\n};\n',
    'test/make.js': `const { make } = require('../make.js');\nit('uses it', () => void make().has(1));\n${more}`,
  });

  it('never certifies a suite whose kills are all accidents', async () => {
    const verdict = await new Project(undefined, accidents('')).audit();
    assert.deepEqual([verdict.killRate, codesOf(verdict.reasons)], [1, ['only-accidents']]);
  });

  it('looks for an assertion behind the test that crashed first', async () => {
    const verdict = await new Project(undefined, accidents("it('checks it', () => require('node:assert').ok(make()));")).audit();
    assert.equal(verdict.status, 'certified');
    assert.deepEqual(verdict.mutants.find(({ cause }) => cause === 'assertion').killedBy, ['test/make.js::checks it']);
  });

  it('spends little on a test that starts the program', async () => {
    const test = `it('checks', () => require('node:assert').deepEqual(require('../all.js').all(1), [2, 3, 4]));
      it('starts it', () => void require('node:child_process').spawnSync('node', ['-e', 'require("./all.js").all(1)']));`;
    const files = { ...withScript('mocha'), 'all.js': 'exports.all = (x) => [x + 1, x + 2, x + 3];', 'test/all.js': test };
    const strengths = strengthsOf(await new Project(undefined, files).audit());
    assert.deepEqual([strengths.checks, strengths['starts it']], ['discriminating', 'not-measured, budget, passes with fakes']);
  });

  it('stops at its budget', async () => {
    const sums = Array.from({ length: 120 }, (_, n) => `x + ${n + 1}`);
    const test = `const { all } = require('../all.js');
      it('checks', () => require('node:assert').deepEqual(all(1), Array.from({ length: 120 }, (_, n) => n + 2)));
      it('only calls', () => void all(1));`;
    const files = { ...withScript('mocha'), 'all.js': `exports.all = (x) => [${sums}];`, 'test/all.js': test };
    assert.equal(
      strengthsOf(await new Project(undefined, files).audit())['only calls'],
      'not-measured, budget, passes with fakes',
    );
  });

  it('spends few runs by default, and still names a test that asserts nothing', async () => {
    const sums = Array.from({ length: 30 }, (_, n) => `x + ${n + 1}`);
    const test = `const { all } = require('../all.js');
      it('checks', () => require('node:assert').deepEqual(all(1), Array.from({ length: 30 }, (_, n) => n + 2)));
      it('only calls', () => void all(1));
      it('checks too little', () => require('node:assert').ok([all(1)]));`;
    const files = { ...withScript('mocha'), 'all.js': `exports.all = (x) => [${sums}];`, 'test/all.js': test };
    const strengthsWith = async (project, args) => (await project.audit(args)).tests.map(({ strength }) => strength);
    const project = new Project(undefined, files);
    assert.deepEqual(await strengthsWith(project, ['--thorough']), [
      'discriminating',
      'tautological-or-weak',
      'tautological-or-weak',
    ]);
    project.write({ 'test/all.js': test.replace(/.*only calls.*/, '') });
    assert.deepEqual(await strengthsWith(project, []), ['discriminating', 'not-measured']);
    project.write({ 'test/all.js': test.replace(/.*too little.*/, '') });
    assert.deepEqual(await strengthsWith(project, []), ['discriminating', 'tautological-or-weak']);
  });

  it('does not wait for a mutant to hang each test in turn', async () => {
    const files = {
      ...withScript('mocha --timeout 400'),
      'later.js': 'exports.later = (done) => {\n  setImmediate(done);\n};\n',
      'test/later.js': "for (let n = 0; n < 30; n++) it(`waits ${n}`, (done) => void require('../later.js').later(done));\n",
    };
    const run = await new Project(undefined, files).corral(['audit', '--json', '--no-prove'], { env: { NODE_DEBUG: 'corral' } });
    assert.deepEqual(Object.values(strengthsOf(JSON.parse(run.stdout))), Array(30).fill('tautological-or-weak'));
    const hung = [...run.stderr.matchAll(/try mocha \[\d+\] (\d+) tests: timeout/g)].map(([, tests]) => Number(tests));
    assert.ok(hung.length > 0 && hung.reduce((a, b) => a + b) < 15, run.stderr);
  });

  itInFull('is in the text, under a summary whose manners can be switched off', async () => {
    const project = new Project('js/strength');
    const { stdout } = await project.corral(['audit']);
    assert.match(stdout, /^Sorry to be a bother: .*`area` is well guarded.* the worst gap is in `label`\.$/m);
    assert.match(
      stdout,
      /None of its assertions fails on the planted faults that it reaches.*\n.*shapes\.js:7:6 area > does not throw/,
    );
    assert.match(stdout, /Its tests pass even when it always fails/);
    const verbose = await project.corral(['show', '--verbose']);
    assert.match(verbose.stdout, /Lines +10 of 10 executable lines ran\n +Tests +5 discriminating, 4 tautological-or-weak/);
    project.write({ '../corral-home/config.json': '{ "tone": "plain" }' });
    assert.match((await project.corral(['audit', '--no-prove'])).stdout, /^`area` is well guarded, but/m);
  });
});

describe('properties', () => {
  needsJail();

  for (const framework of ['mocha', 'jest', 'vitest']) {
    (framework === 'mocha' ? it : itInFull)(`fast-check under ${framework}`, async () => {
      const verdict = await new Project('js/properties', { ...withScript(FRAMEWORKS[framework]), ...SET_UP }).audit();
      assertGraded(verdict);
      const { 'has a fixed seed and does not shrink': seeded, ...others } = strengthsOf(verdict);
      assert.match(seeded, /^not-measured/);
      assert.deepEqual(others, {
        exact: 'discriminating, property of 100',
        'not null': 'tautological-or-weak, property of 100, passes with fakes',
        negates: 'discriminating',
        filtered: 'unexercised, no-example, property of 0',
        'returns early': 'unexercised, no-call, property of 100',
      });
      assert.deepEqual(
        [verdict.killRate, verdict.protection, ...verdict.functions.map(({ protection }) => protection)],
        [1, 'weak', 'protective-within-measured-scope', 'weak'],
      );
    });
  }

  describe('in Python', () => {
    needsPytest();

    it('Hypothesis', async () => {
      const verdict = await new Project('python/properties').audit([], withPytest);
      assertGraded(verdict);
      assert.deepEqual(strengthsOf(verdict), {
        test_exact: 'discriminating, property of 100',
        test_not_a_list: 'tautological-or-weak, property of 100, passes with fakes',
        test_filtered: 'unexercised, no-example, property of 0',
        'TestNegate::test_rows[1]': 'discriminating',
        'TestNegate::test_rows[2]': 'discriminating',
        'TestNegate::test_skipped': 'unexercised, skipped',
      });
      assert.equal(mutantOf(verdict, '+ → -').cause, 'assertion');
      assert.equal(functionOf(verdict, 'negate').protection, 'weak');
      assert.ok(verdict.tests.every(({ location }) => location));
    });

    it('every line covered and nothing asserted', async () => {
      const { files, tests, functions, protection } = await new Project('/examples/no-assertions-py').audit([], withPytest);
      assert.deepEqual(
        [files[0].uncoveredLines, tests[0].strength, functions[0].pseudoTested, protection],
        [[], 'tautological-or-weak', true, 'weak'],
      );
    });
  });

  describe('in Go', () => {
    needsGo();

    it('testing/quick and fuzz seeds', async () => {
      const verdict = await new Project('go/properties').audit();
      assertGraded(verdict);
      assert.deepEqual(strengthsOf(verdict), {
        TestExact: 'discriminating, property of 100',
        TestVacuous: 'tautological-or-weak, property of 7, passes with fakes',
        TestSeedIsFixed: 'not-measured, no-mutant, property of 2',
        TestSkipped: 'unexercised, skipped',
        FuzzSeeded: 'discriminating, property of 2',
        FuzzSeedless: 'unexercised, no-example, property of 0',
      });
      assert.deepEqual([functionOf(verdict, 'Add').failingFake, functionOf(verdict, 'Negate').protection], ['killed', 'weak']);
    });
  });
});
