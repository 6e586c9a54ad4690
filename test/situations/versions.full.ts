// Every major version that the docs claim, other than the ones in test/frameworks.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { FRAMEWORK_CASES } from '../support/frameworks.ts';
import { needs, needsJail } from '../support/needs.ts';
import { check, newFolder, Project } from '../support/project.ts';
import { proveAndApply } from '../support/proofs.ts';

const VERSIONS = ['vitest@1', 'vitest@2', 'vitest@3', 'vitest@5', 'jest@29', 'mocha@10', 'mocha@12'];
const PLATFORM = `${process.platform}-${process.arch}`;
const STATEFUL = {
  vitest: ['js/load-time', { '* → /': 'killed by assertion' }],
  jest: ['js/broken-setup', { '{ size: 2 } → {}': 'killed by crash', '2 → 3': 'survived' }],
  mocha: ['js/memo-cache', { '* → /': 'killed', 'misses++; →': 'killed' }],
};

for (const version of VERSIONS) {
  describe(version, () => {
    const [name] = version.split('@');
    needsJail();
    if (version === 'vitest@5') needs('Node 22', () => parseInt(process.versions.node) >= 22);
    const modules = installed(version, 'tsx');

    for (const { template, expected, options } of FRAMEWORK_CASES.filter((each) => each.framework === name && !each.latestOnly)) {
      const files = version.startsWith('jest') ? snapshotFor(template) : {};
      it(template, () => check(template, expected, { ...options, modules, files, cold: false }));
    }
    it(STATEFUL[name][0], () => check(...STATEFUL[name], { modules, cold: false }));
  });
}

describe('vitest before 1', () => {
  needsJail();
  const modules = installed('vitest@0.34');
  const expected = { '1000 → 1001': 'killed', '+ → -': 'killed' };
  it('runs cold', () => check('js/vitest-mocks', expected, { args: ['index.js'], modules, path: 'cold' }));
});

/** A new folder, in which these are installed before the tests of the suite that asks. */
function installed(...packages) {
  const folder = newFolder();
  before(async () => {
    writeFileSync(join(folder, 'package.json'), '{}');
    await execa('npm', ['install', '--ignore-scripts', ...packages], { cwd: folder });
  });
  return join(folder, 'node_modules');
}

function snapshotFor(template) {
  const snapshot = '// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`matches its snapshot 1`] = `2`;\n';
  return template === 'js/jest-mocks' ? { '__snapshots__/index.test.js.snap': snapshot } : {};
}

for (const major of [22, 24, 26]) {
  describe(`mocha on Node ${major}`, () => {
    needsJail();
    const modules = installed(`node-${PLATFORM}@${major}`);

    it('loads again a TypeScript module in a package with no type', async () => {
      const files = {
        'package.json': '{ "scripts": { "test": "mocha test/*.ts" } }',
        'index.ts': 'export const LIMIT: number = 2 * 5;\nexport const over = (n: number): boolean => n > LIMIT;\n',
        'test/a.ts': `import assert from 'node:assert';
import { over } from '../index.ts';
it('is over', () => assert.deepEqual([over(5), over(11)], [false, true]));\n`,
      };
      const env = { PATH: `${modules}/node-${PLATFORM}/bin:${process.env.PATH}` };
      const verdict = await check(null, { '* → /': 'killed by assertion', '> → >=': 'survived' }, { files, env });
      assert.deepEqual(verdict.notes, []);
    });
  });
}

for (const version of ['1.3', 'latest']) {
  describe(`Bun ${version}`, () => {
    needsJail();
    const name = `@oven/bun-${PLATFORM.replace('arm64', 'aarch64')}`;
    const modules = installed(`${name}@${version}`);
    function onBun(files) {
      const project = new Project('js/bun', files);
      project.env.PATH = `${modules}/${name}/bin:${process.env.PATH}`;
      return project;
    }

    it('follows hooks, tables and tests that must fail, and proves', async () => {
      const project = onBun();
      const expected = { '7 → 8': 'killed by assertion', '* → /': 'killed', '>= → >': 'survived', '4 → 5': 'killed' };
      assert.deepEqual((await check(project, expected, { cold: true })).notes, []);
      await proveAndApply(project, ['>= → >']);
      assert.match(project.read('test/index.test.ts'), /\b50\b/);
    });

    it('does not let switched text answer a test that reads the source', async () => {
      const reader = `import { expect, test } from 'bun:test';
test('says 50', async () => expect(await Bun.file('index.ts').text()).toContain('>= 50'));\n`;
      await check(onBun({ 'test/text.test.ts': reader }), { '>= → >': 'killed' }, { cold: true });
    });
  });
}

describe('tap', () => {
  needsJail();
  const modules = installed('tap@21');
  it('is followed, and gets proofs in its style', async () => {
    const files = {
      'package.json': JSON.stringify({ scripts: { test: 'tap' } }),
      'test/index.js': `const t = require('tap');
const { isAdult } = require('..');

t.test('knows an adult', (t) => {
  t.equal(isAdult(30), true);
  t.end();
});\n`,
    };
    const project = new Project('js/tape', files, { modules });
    await check(project, { '>= → >': 'survived', '>= → <': 'killed' }, { cold: false });
    await proveAndApply(project, ['>= → >']);
    assert.match(project.read('test/index.js'), /t\.equal\(isAdult\(18\), true\)/);
  });
});
