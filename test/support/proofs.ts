import assert from 'node:assert/strict';
import { changeOf, mutantOf } from './project.ts';

/** Audits, applies every proof, and audits again: each proven mutant must then be killed. */
export async function proveAndApply(project, proven, options = {}) {
  const verdict = await project.audit(options.args, { ...options, prove: true });
  for (const change of proven) assert.ok(mutantOf(verdict, change).proof, `${change}: ${mutantOf(verdict, change).unproven}`);
  assert.equal(verdict.provenMissed, verdict.proofs.flatMap(({ kills }) => kills).length);
  assert.equal((await project.corral(['apply'])).exitCode, 0);
  const after = await project.audit(options.args, options);
  const still = after.mutants.filter(
    ({ id, outcome }) => outcome !== 'killed' && verdict.mutants.find((each) => each.id === id).proof,
  );
  assert.deepEqual(still.map(changeOf), []);
  return verdict;
}
