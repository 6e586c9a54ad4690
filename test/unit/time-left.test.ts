import assert from 'node:assert/strict';
import { TimeLeft } from '../../server/src/cli/time-left.ts';

/** The estimate in seconds, at each second of an audit. */
function estimates(seconds, doneAt) {
  const clock = new TimeLeft();
  return Array.from({ length: seconds }, (_, second) => clock.estimate(1000 * second, doneAt(second))).map(
    (ms) => ms && ms / 1000,
  );
}

describe('the time left', () => {
  it('is unknown at first, and true at an even pace', () => {
    const all = estimates(100, (second) => second / 100);
    assert.deepEqual([all[3], Math.round(all[20]), Math.round(all[90])], [undefined, 80, 10]);
  });

  it('never jumps, though results come in bursts', () => {
    const all = estimates(200, (second) => (second < 100 ? 0.01 + second / 1000 : second < 150 ? 0.9 : 0.95)).filter(Boolean);
    assert.ok(all.length > 100);
    for (const [index, each] of all.slice(1).entries()) assert.ok(Math.abs(each - all[index]) <= 1.001 + 0.05 * all[index]);
  });
});
