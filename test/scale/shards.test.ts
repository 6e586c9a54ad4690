import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { needsJail } from '../support/needs.ts';
import { measured } from '../support/project.ts';
import { Shop } from '../support/shop.ts';

describe('shards', () => {
  needsJail();
  let shop;
  const fileOf = (name) => join(shop.base, `${name}.json`);
  const shard = async (name, part, ...flags) => {
    const run = await shop.corral([
      'audit',
      '--json',
      '--no-prove',
      '--no-cache',
      '--shard',
      part,
      '--record',
      fileOf(name),
      ...flags,
    ]);
    assert.equal(run.exitCode, 0, run.stderr);
    return JSON.parse(run.stdout);
  };
  const merge = (...names) => shop.corral(['merge', '--json', '--record', fileOf('merged'), ...names.map(fileOf)]);
  const sizes = [];

  before(async () => {
    shop = new Shop();
    for (const index of [1, 2, 3]) sizes.push((await shard(index, `${index}/3`)).mutants.length);
  });

  it('are even, and merge into the signed verdict of a single run', async () => {
    assert.ok(Math.max(...sizes) - Math.min(...sizes) <= 1, String(sizes));
    const [merged, single] = [await merge(3, 1, 2), await shop.audit()];
    assert.deepEqual(measured(JSON.parse(merged.stdout)), measured(single));
    assert.equal(merged.exitCode, single.status === 'certified' ? 0 : 1);
    assert.equal((await shop.corral(['verify', fileOf('merged')])).exitCode, 0);
  });

  it('are refused when one is missing, repeated or of another audit', async () => {
    await shard('lenient', '3/3', '--min-kill-rate', '0.1');
    for (const [names, message] of [
      [[1, 3], /2 is missing/],
      [[1, 2, 2, 3], /Shard 2 is repeated/],
      [[1, 2, 'lenient'], /differ in the bar/],
    ]) {
      const { exitCode, stderr } = await merge(...names);
      assert.equal(exitCode, 2);
      assert.match(stderr, message);
    }
  });

  it('are refused when one was tampered with', async () => {
    writeFileSync(fileOf('edited'), readFileSync(fileOf(3), 'utf8').replace(/("payload": ?")e/, '$1f'));
    const { exitCode, stdout } = await merge(1, 2, 'edited');
    assert.equal(exitCode, 1);
    assert.doesNotMatch(stdout, /killRate/);
  });

  it('may outnumber the mutants', async () => {
    assert.deepEqual((await shard('empty', '90/90')).mutants, []);
  });
});
