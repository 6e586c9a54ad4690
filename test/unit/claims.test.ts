import assert from 'node:assert/strict';
import fc from 'fast-check';
import { claimsThatHold, roundsOf } from '../../server/src/proof/claims.ts';

const claimOn = (mutant, more = {}) => ({
  tests: [{ file: 't', name: `t${mutant}` }],
  company: [],
  mutant,
  reached: [mutant],
  ...more,
});

/** Tries the claims on a worker whose tests fail as `fails` says. Gives the mutants that held, and those that had a load to themselves. */
async function tried(claims, fails, state = 'shared') {
  const [sinceLoad, alone] = [[], []];
  const worker = {
    forgetLoad: () => sinceLoad.splice(0),
    async run({ rung, mutants, tests: [id] }) {
      if (rung === 'reload') {
        sinceLoad.length = 0;
        alone.push(...mutants);
      }
      const status = fails(id.name, mutants[0], sinceLoad) ? 'failed' : 'passed';
      sinceLoad.push(...mutants);
      return { acted: mutants, tests: [{ id, status, cause: 'assertion' }] };
    },
  };
  let last = Promise.resolve();
  const pool = { ready: { abilities: { state } }, run: (_group, _urgency, task) => (last = last.then(() => task(worker))) };
  const held = await claimsThatHold(pool, { group: 'g', rung: 'reload', mutants: [] }, claims);
  return { held: [...held].map(({ mutant }) => mutant).sort(), alone };
}

describe('the claims of proving tests', () => {
  const onItsOwn = (name, mutant) => name === `t${mutant}`;

  it('are each in one round, where no two run the same code', () =>
    fc.assert(
      fc.property(fc.array(fc.record({ reached: fc.uniqueArray(fc.nat(12), { maxLength: 3 }) })), (claims) => {
        const rounds = roundsOf(claims);
        assert.deepEqual(new Set(rounds.flat()), new Set(claims));
        assert.equal(rounds.flat().length, claims.length);
        for (const reached of rounds.map((round) => round.flatMap((claim) => claim.reached)))
          assert.equal(new Set(reached).size, reached.length);
      }),
    ));

  it('share a load, but for writers and mutants that act at load', async () => {
    const claims = [claimOn(1), claimOn(2, { writes: true }), claimOn(3), claimOn(4, { actsAtLoad: true })];
    assert.deepEqual(await tried(claims, onItsOwn), { held: [1, 2, 3, 4], alone: [2, 4] });
  });

  it('have a fork each, where the runner forks', async () => {
    assert.deepEqual(await tried([claimOn(1), claimOn(2)], onItsOwn, 'forked'), { held: [1, 2], alone: [1, 2] });
  });

  it('do not hold if the test fails by itself with no mutant', async () => {
    assert.deepEqual((await tried([claimOn(1, { writes: true })], () => true)).held, []);
  });

  it('do not hold on what an earlier mutant left', async () => {
    const fails = (name, mutant, earlier) => (name === 't2' ? earlier.includes(1) : onItsOwn(name, mutant));
    assert.deepEqual(await tried([claimOn(1), claimOn(2), claimOn(3)], fails), { held: [1, 3], alone: [2] });
  });
});
