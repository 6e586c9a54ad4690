// The benchmark imports the engine's own modules, so a move of one can break it.
import assert from 'node:assert/strict';
import { execa } from 'execa';
import { repository } from '../support/project.ts';

describe('the benchmark', () => {
  it('loads, and gives its usage', async () => {
    const { exitCode, stderr } = await execa('tsx', ['scripts/bench.mjs'], { cwd: repository, preferLocal: true, reject: false });
    assert.deepEqual([exitCode, stderr.slice(0, 6)], [2, 'usage:'], stderr);
  });
});
