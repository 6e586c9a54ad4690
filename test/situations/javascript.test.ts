import assert from 'node:assert/strict';
import { itInFull, needsJail } from '../support/needs.ts';
import { changeOf, check, mutantOf, Project } from '../support/project.ts';
import { FRAMEWORK_CASES } from '../support/frameworks.ts';

describe('JavaScript and TypeScript', () => {
  needsJail();

  for (const { template, expected, options } of FRAMEWORK_CASES) it(template, () => check(template, expected, options));

  it('node:test, test by test', async () => {
    const verdict = await check('js/node-test', { '>= → >': 'survived', '+ → -': 'killed by assertion' }, { cold: true });
    assert.deepEqual(mutantOf(verdict, '>= → <').killedBy, ['index.test.js::isAdult > knows an adult']);
    assert.deepEqual(mutantOf(verdict, '+ → -').killedBy, ['index.test.js::later']);
  });

  it("node:test, with code that counts on its output's being a pipe", async () => {
    const project = new Project('js/node-test');
    project.write({ 'index.js': `${project.read('index.js')}process.stdout._handle.setBlocking(true);\n` });
    assert.deepEqual((await check(project, { '>= → >': 'survived' })).notes, []);
  });

  itInFull('type syntax, decorators, an alias and jsdom', async () => {
    const verdict = await check('js/vitest-types', { '+ → -': 'killed', '* → /': 'survived', '++ → --': 'survived' });
    assert.deepEqual(verdict.mutants.filter(({ location }) => location.start.line < 10).map(changeOf), []);
  });

  itInFull('vitest projects, behind a script that goes through turbo', () =>
    check('js/vitest-projects', { '* → /': 'killed' }, { files: { 'node_modules/math': { link: '../packages/math' } } }),
  );

  itInFull('jest projects, with a cache in node_modules', () =>
    check('js/jest-projects', { '* → /': 'killed' }, { files: { 'node_modules/math': { link: '../packages/math' } } }),
  );
});
