// Runs a command, and measures its wall time and the peak memory of its whole process tree.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../../server/src/support/attempt.ts';
import { sum } from '../../server/src/support/collections.ts';

const SAMPLE_MS = 250;

/** Empty if the process has gone. */
const textOf = (path) => attempt(() => readFileSync(path, 'utf8')) ?? '';

function family(pid) {
  const threads = attempt(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  const children = threads.flatMap((id) => textOf(`/proc/${pid}/task/${id}/children`).split(' '));
  return [pid, ...children.filter(Boolean).flatMap(family)];
}

/** Proportional set size, which counts a shared page once. */
function mebibytesOf(pid) {
  return Number(/^Pss:\s+(\d+)/m.exec(textOf(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0) / 1024;
}

export async function measure([program, ...args], cwd, env = {}) {
  const began = performance.now();
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const run = { stdout: '', stderr: '', peakMiB: 0, ownPeakMiB: 0 };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (run[name] += text));
  const sample = () => {
    const sizes = family(child.pid).map(mebibytesOf);
    run.ownPeakMiB = Math.max(run.ownPeakMiB, sizes[0]);
    run.peakMiB = Math.max(run.peakMiB, sum(sizes));
  };
  const timer = setInterval(sample, SAMPLE_MS);
  const [code] = await once(child, 'close');
  clearInterval(timer);
  return { ...run, code, seconds: (performance.now() - began) / 1000 };
}
