// What must hold of an audit with three seats, whichever models sit in them.
import assert from 'node:assert/strict';
import { assertGraded, codesOf, outcomesOf } from './project.ts';

export async function checkSeats(project, flags, env) {
  const plain = await project.audit([], { env });
  const verdict = await project.audit([...flags, '--record', '../r.json'], { prove: true, env });
  assertGraded(verdict);
  const { mutants, critique, producedBy, tests } = verdict;
  assert.deepEqual(outcomesOf({ mutants: mutants.filter(({ origin }) => origin !== 'model') }), outcomesOf(plain));
  assert.notEqual(producedBy['test-writer'].id, producedBy['test-critic'].id);
  assert.ok(codesOf(verdict.notes).includes('model-on-cpu') || process.env.CORRAL_TEST_GPU);

  for (const seat of ['mutant-generator', 'test-critic']) assert.ok(Object.values(producedBy[seat].work)[0].requests > 0);
  assert.equal(critique.state, producedBy['test-critic'].failures.length > 0 ? 'failed' : 'done');
  for (const { test, file, quote } of critique.findings) {
    assert.ok(tests.some(({ id }) => id === test));
    assert.ok(project.read(file).replace(/\s+/g, ' ').includes(quote));
  }
  const replay = await project.corral(['verify', '../r.json', '--replay'], { env });
  assert.equal(replay.exitCode, 0, replay.stdout);
  return verdict;
}
