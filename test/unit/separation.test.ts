import assert from 'node:assert/strict';
import { separate } from '../../server/src/trial/separation.ts';

/** Members are numbers. `fails` says whether the tests fail with these on, and `hides` maps a member to one that keeps it from acting. */
async function check(count, { fails = () => false, hides = {}, overlap = () => false, earlier }) {
  let failures = 0;
  const passing = [];
  const run = async (members) => {
    failures += Number(fails(members));
    if (fails(members)) return { kind: 'failed', failsWith: async (some) => fails(some) };
    const acted = members.filter((member) => !members.includes(hides[member]));
    passing.push(acted);
    return { kind: 'passed', acted };
  };
  const members = Array.from({ length: count }, (_, index) => index);
  const { alone, plan } = await separate(members, {
    run,
    plan: earlier,
    overlap,
    mayHide: (a, b) => hides[b] === a,
  });
  for (const member of members.filter((each) => !alone.includes(each)))
    for (const other of members.filter((each) => each !== member))
      assert.ok(
        passing.some((acted) => acted.includes(member) && !acted.includes(other)),
        `${member} never passed without ${other}`,
      );
  return { alone, plan, failures, runs: passing.length + alone.length };
}

describe('mutants that are tried together', () => {
  it('take a number of runs that grows with the logarithm of their count', async () => {
    const runs = await Promise.all([16, 64, 256].map(async (count) => (await check(count, {})).runs));
    assert.deepEqual(runs, [8, 12, 16]);
  });
  it('take hardly more where some replace the same code', async () => {
    const overlap = (a, b) => a < 4 && b < 4;
    assert.ok((await check(64, { overlap })).runs <= 14);
  });
  it('give the last few a run each, with none wasted on them together', async () => {
    const first = await check(32, {});
    assert.equal((await check(35, { earlier: first.plan })).runs, first.runs + 3);
  });
  it('leave alone one that fails by itself', async () =>
    assert.ok((await check(32, { fails: (on) => on.includes(9) })).alone.includes(9)));
  it('find one whose failure another masks', async () =>
    assert.ok((await check(32, { fails: (on) => on.includes(9) && !on.includes(10) })).alone.includes(9)));
  it('part two that fail only together, in few runs', async () =>
    assert.ok((await check(32, { fails: (on) => on.includes(3) && on.includes(7) })).runs < 16));
  it('take no more runs after an edit, and none that fails', async () => {
    const fails = (on) => on.includes(3) && on.includes(7);
    const first = await check(32, { fails });
    const second = await check(32, { fails, earlier: first.plan });
    assert.deepEqual([first.failures > 0, second.failures, second.runs <= first.runs], [true, 0, true]);
  });
  it('find one that an edit has made to fail, whatever passed before', async () => {
    const { plan } = await check(32, {});
    assert.ok((await check(34, { earlier: plan, fails: (on) => on.includes(9) && !on.includes(10) })).alone.includes(9));
  });
  it('give one that is hidden a run in which it acts', async () =>
    assert.ok((await check(32, { hides: { 5: 4, 6: 4 } })).runs < 16));
});
