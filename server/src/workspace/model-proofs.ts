/** Has the test-writer take one gap. What passes the checker joins the file's proofs, unsigned, until its next audit. */
import { join } from 'node:path';
import { writeTests } from '../audit/model-tests.ts';
import type { SeatRequest } from '../audit/request.ts';
import { Seats } from '../audit/seats.ts';
import { check } from '../commands/check.ts';
import { languageOf } from '../languages/registry.ts';
import { SeatRefusal } from '../models/model.ts';
import { openProject } from '../project/project.ts';
import { secretsOf } from '../project/secrets.ts';
import { joinProofs } from '../proof/prove.ts';
import { Redactor } from '../record/redaction.ts';
import type { Proof, Reason } from '../verdict/verdict.ts';
import { requestFor, type Running } from './checking.ts';
import type { Mark, Standing } from './standing.ts';

const NO_WRITER = 'No model is in the test-writer seat. Choose one. It works only where there is a jail.';

export async function proveWithModel(
  standing: Standing,
  marks: Mark[],
  running: Running,
  seating: SeatRequest,
): Promise<Proof[] | Reason> {
  const { root, path, text } = standing;
  const settings = { ...running.settings, mutantModel: 'off', criticModel: 'off' };
  const project = openProject(root, [join(root, path)], running.buffers);
  const secrets = await secretsOf(project);
  const seats = await Seats.open({ ...seating, cache: false }, settings, [languageOf(path)?.name ?? ''], secrets, running.signal);
  const seat = seats.filled['test-writer'];
  if (!seat) throw new SeatRefusal(NO_WRITER);
  const redactor = new Redactor(root, settings.passEnv ?? [], [text], seating.keys, secrets);
  let written = joinProofs();
  const { refusals, results } = await check(
    requestFor(root, marks, running),
    () => undefined,
    async (trial) => {
      written = joinProofs(written, await writeTests(seats, seat, trial, joinProofs(), redactor));
    },
  ).finally(() => seats.close());

  for (const [{ id }, result] of written.results) {
    const { layer } = marks.find(({ mutant }) => mutant.id === id) ?? {};
    const signed = layer?.mutants.get(id);
    if (!layer || !signed || !result.proof) continue;
    layer.mutants.set(id, { ...signed, unproven: undefined, ...result });
    layer.proofs = [...new Set([...layer.proofs, ...written.proofs])];
  }
  standing.forget();
  if (written.proofs.length > 0) return written.proofs;
  const [failure, tried] = [seat.record().failures?.[0], [...written.results.values()][0]?.unproven];
  const isCaught = results.size > 0 && [...results.values()].every(({ outcome }) => outcome === 'killed');
  const why = failure
    ? `${seat.model.name} gave nothing: ${failure.problem}`
    : (tried ?? (isCaught ? 'The tests catch this already' : 'Corral cannot check a new test for this suite'));
  return refusals[0] ?? { code: 'unproven', message: `No test was proven. ${why}.` };
}
