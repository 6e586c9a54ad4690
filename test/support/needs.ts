// A suite that lacks its toolchain is skipped by name. Under CI=true it fails instead.
import { spawnSync } from 'node:child_process';

const skipped = [];

/** Whether this is `npm run test:full`. */
export const FULL = process.env.CORRAL_TEST_FULL === '1';

export const works = (...argv) => spawnSync(argv[0], argv.slice(1), { stdio: 'ignore' }).status === 0;

export function needs(what, isThere) {
  before(function () {
    if (isThere()) return;
    if (process.env.CI === 'true') throw new Error(`This suite needs ${what}.`);
    skipped.push(`${this.test.parent.fullTitle()}: needs ${what}`);
    this.skip();
  });
}

const hasNamespaces = () => works('unshare', '-Urm', 'true');

export const needsJail = () => needs('user namespaces, or macOS', () => process.platform === 'darwin' || hasNamespaces());
/** For a suite that reads /proc or makes mounts of its own. */
export const needsLinux = () => needs('Linux with user namespaces', hasNamespaces);

export const mochaHooks = {
  afterAll() {
    if (skipped.length > 0) console.log(`\n  Skipped suites:\n${skipped.map((line) => `    ${line}`).join('\n')}`);
  },
};

/** For a test that is too slow for `npm test`. */
export const itInFull = (title, body) => (FULL ? it(title, body) : undefined);
