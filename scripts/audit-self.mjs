// Has Corral audit its own grading and signing, each part against its unit suites and held to the bar by itself.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const cwd = join(import.meta.dirname, '..');
// Its suite is slow to load, which every mutant that acts at load would pay for.
const ESTIMATE = 'verdict/estimate.ts';
// Corral takes test-id.ts for a test, by its name.
const verdict = readdirSync(join(cwd, 'server/src/verdict')).flatMap((name) => (name === 'test-id.ts' ? [] : `verdict/${name}`));

const PARTS = [
  { paths: verdict.filter((path) => path !== ESTIMATE), suites: ['grading', 'vocabulary', 'gaps'] },
  { paths: [ESTIMATE], suites: ['estimate'] },
  // Its thousand mutants take minutes, so only the full run has it.
  ...(process.env.CORRAL_TEST_FULL === '1' ? [{ paths: ['record'], suites: ['record', 'keys', 'redaction', 'timestamp'] }] : []),
];

for (const { paths, suites } of PARTS) {
  const sources = paths.map((path) => `server/src/${path}`);
  const tests = ['mocha', ...suites.map((name) => `test/unit/${name}.test.ts`)];
  const audit = ['dist/server/cli.cjs', 'audit', ...sources, '--no-prove', ...process.argv.slice(2), '--', ...tests];
  if (spawnSync(process.execPath, audit, { cwd, stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
