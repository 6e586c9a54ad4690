import assert from 'node:assert/strict';
import { CheckFindings } from '../../server/src/proof/check-findings.ts';
import { catchersOf } from '../../server/src/proof/claims.ts';

const MUTANT = { file: 'a.js', fault: { start: 0, end: 1 } };
const board = { numberOf: () => 7, files: [{ source: { path: 'a.js' }, outline: { writes: [] } }] };

/** A model's draft with one test of this name. */
function runnable(name, { claims = true, reached = [7], atLoad = [] } = {}) {
  const draft = { test: { name, source: name, insertions: [] }, claims: new Map(claims ? [[MUTANT]] : []) };
  const order = { group: 'g', rung: 'warm', mutants: [], tests: [{ file: 't', name }] };
  return { draft, order, own: [`t::${name}`], subtests: [], reached: new Set(reached), atLoad: new Set(atLoad) };
}

/** The name of the test that is credited, on a worker whose tests fail as `fails` says. */
async function catcherAmong(runnables, fails) {
  let runs = 0;
  const worker = {
    async run({ rung, mutants, tests }) {
      const statusOf = ({ name }) => (fails({ name, rung, isOn: mutants.length > 0, run: runs }) ? 'failed' : 'passed');
      runs++;
      return { acted: mutants, tests: tests.map((id) => ({ id, status: statusOf(id) })) };
    },
  };
  const pool = { ready: { abilities: { state: 'shared' } }, run: (_group, _urgency, task) => task(worker) };
  const catchers = await catchersOf([MUTANT], runnables, { pool, board, findings: new CheckFindings() });
  return catchers.get(MUTANT)?.test.name;
}

describe('a fault is credited', () => {
  it('to the test that claims it, before another that also catches it', async () =>
    assert.equal(await catcherAmong([runnable('other', { claims: false }), runnable('own')], ({ isOn }) => isOn), 'own'));

  it('to another test of the model, where its own misses it', async () => {
    const runnables = [runnable('own'), runnable('other', { claims: false })];
    assert.equal(await catcherAmong(runnables, ({ name, isOn }) => isOn && name === 'other'), 'other');
  });

  it('to a test that catches it only on a new load', async () =>
    assert.equal(await catcherAmong([runnable('own')], ({ rung, isOn }) => isOn && rung === 'reload'), 'own'));

  it('to no test that also fails without it, or fails only once', async () => {
    assert.equal(await catcherAmong([runnable('own')], () => true), undefined);
    assert.equal(await catcherAmong([runnable('own')], ({ run }) => run === 1), undefined);
  });

  it('to no test that does not reach it', async () =>
    assert.equal(await catcherAmong([runnable('own', { reached: [] })], ({ isOn }) => isOn), undefined));
});
