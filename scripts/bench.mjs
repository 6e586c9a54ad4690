// Times Corral and a peer on one prepared project, one after the other. See docs/performance.md.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { measure } from './bench/measure.mjs';
import { peers } from './bench/peers.mjs';

const JOBS = 2;
const { values, positionals } = parseArgs({ allowPositionals: true, options: { runs: { type: 'string', default: '3' } } });
const [given, ...paths] = positionals;
if (!given) {
  console.error('usage: npm run bench -- DIR [PATH...] [--runs N]');
  process.exit(2);
}
const folder = resolve(process.env.INIT_CWD ?? '.', given);
const scratch = mkdtempSync(join(tmpdir(), 'corral-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

async function audit(...flags) {
  const cli = join(import.meta.dirname, '../dist/server/cli.cjs');
  const argv = [process.execPath, cli, 'audit', ...paths, '--json', '--no-cache', '--jobs', String(JOBS), ...flags];
  const run = await measure(argv, folder, { CORRAL_HOME: join(scratch, 'home') });
  if (run.code > 1) throw new Error(`Corral failed:\n${run.stdout.slice(0, 2000)}${run.stderr}`);
  const verdict = JSON.parse(run.stdout);
  return { ...run, verdict, mutants: verdict.mutants.filter(({ outcome }) => outcome !== 'invalid').length };
}

async function median(run) {
  const runs = [];
  while (runs.length < Number(values.runs)) runs.push(await run());
  return runs.sort((a, b) => a.seconds - b.seconds)[Math.floor(runs.length / 2)];
}

const corral = await median(() => audit('--no-prove'));
const files = corral.verdict.files.map(({ path }) => path);
const peer = peers.find(({ extension }) => extension.test(files[0]));
const theirs = await peer.run({ folder, files, jobs: JOBS, scratch });

const row = ({ seconds, mutants, peakMiB }) => ({
  seconds: Number(seconds.toFixed(1)),
  mutants,
  'mutants a second': Number((mutants / seconds).toFixed(1)),
  'peak MiB': Math.round(peakMiB),
});
console.table({ Corral: row(corral), [peer.name]: row(theirs) });
const ratio = (a, b) => (a / b).toFixed(2);
console.log(`Times faster end to end: ${ratio(theirs.seconds, corral.seconds)}`);
console.log(`Times the mutants a second: ${ratio(corral.mutants / corral.seconds, theirs.mutants / theirs.seconds)}`);
console.log(
  `Share of the mutants: ${ratio(corral.mutants, theirs.mutants)}; of the memory: ${ratio(corral.peakMiB, theirs.peakMiB)}`,
);
