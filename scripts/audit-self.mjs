// Has Corral audit its own grading and signing, each folder against its unit suites and held to the bar by itself.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const SUITES = {
  verdict: ['grading', 'vocabulary', 'gaps', 'estimate'],
  // Its thousand mutants take minutes, so only the full run has it.
  ...(process.env.CORRAL_TEST_FULL === '1' && { record: ['record', 'keys', 'redaction', 'timestamp'] }),
};

for (const [folder, suites] of Object.entries(SUITES)) {
  const tests = ['mocha', ...suites.map((name) => `test/unit/${name}.test.ts`)];
  const { status } = spawnSync(
    process.execPath,
    ['dist/server/cli.cjs', 'audit', `server/src/${folder}`, '--no-prove', ...process.argv.slice(2), '--', ...tests],
    {
      cwd: join(import.meta.dirname, '..'),
      stdio: 'inherit',
    },
  );
  if (status !== 0) process.exitCode = 1;
}
