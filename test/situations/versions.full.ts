// Every major version that the docs claim, other than the ones in test/frameworks.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { FRAMEWORK_CASES } from '../support/frameworks.ts';
import { needs, needsJail } from '../support/needs.ts';
import { check, newFolder } from '../support/project.ts';

const VERSIONS = ['vitest@2', 'vitest@3', 'vitest@5', 'jest@29', 'mocha@10', 'mocha@12'];
const STATEFUL = {
  vitest: ['js/load-time', { '* → /': 'killed by assertion' }],
  jest: ['js/broken-setup', { '{ size: 2 } → {}': 'killed by crash', '2 → 3': 'survived' }],
  mocha: ['js/memo-cache', { '* → /': 'killed', 'misses++; →': 'killed' }],
};

for (const version of VERSIONS) {
  describe(version, () => {
    const [name] = version.split('@');
    const folder = newFolder();
    const modules = join(folder, 'node_modules');
    needsJail();
    if (version === 'vitest@5') needs('Node 22', () => parseInt(process.versions.node) >= 22);
    before(async () => {
      writeFileSync(join(folder, 'package.json'), '{}');
      await execa('npm', ['install', '--ignore-scripts', version, 'tsx'], { cwd: folder });
    });

    for (const { template, expected, options } of FRAMEWORK_CASES.filter((each) => each.framework === name && !each.latestOnly)) {
      const files = version.startsWith('jest') ? snapshotFor(template) : {};
      it(template, () => check(template, expected, { ...options, modules, files, cold: false }));
    }
    it(STATEFUL[name][0], () => check(...STATEFUL[name], { modules, cold: false }));
  });
}

function snapshotFor(template) {
  const snapshot = '// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`matches its snapshot 1`] = `2`;\n';
  return template === 'js/jest-mocks' ? { '__snapshots__/index.test.js.snap': snapshot } : {};
}
