/** Seeks proofs for some of a file's gaps. What is found joins its standing, unsigned, until its next audit. */
import type { Emit } from '../audit/events.ts';
import type { SeatRequest } from '../audit/request.ts';
import { type Found, seekProofs } from '../commands/prove.ts';
import { describeOpinion } from '../report/gaps.ts';
import { unique } from '../support/collections.ts';
import type { Proof, Reason } from '../verdict/verdict.ts';
import { type Running, requestFor } from './checking.ts';
import type { Mark } from './marks.ts';
import { Standing } from './standing.ts';

export interface Proved {
  proofs: Proof[];
  /** A sentence on how it went. */
  summary: string;
}

function summaryOf(marks: Mark[], { results }: Found): string {
  const found = marks.flatMap(({ mutant }) => results.get(mutant.id) ?? []);
  const caught = found.filter(({ proof }) => proof).length;
  const harmless = found.find(({ proof, opinion }) => !proof && opinion?.harmless)?.opinion;
  if (found.length === 0) return 'The tests catch this already.';
  if (caught === 0) return harmless ? describeOpinion(harmless) : `No test was proven: ${found[0]?.unproven}.`;
  const share =
    caught < found.length ? `${caught} of the ${found.length} faults` : caught === 1 ? 'the fault' : `all ${caught} faults`;
  return `This passes today, and catches ${share}.`;
}

export async function proveMarks(
  standing: Standing,
  marks: Mark[],
  running: Running,
  seating: SeatRequest,
  emit: Emit,
): Promise<Proved | Reason> {
  const layers = unique(marks.map(({ layer }) => layer));
  const request = {
    ...requestFor(standing.root, marks, running),
    mutants: marks.map(({ mutant }) => mutant),
    verdicts: layers.flatMap(({ verdict }) => verdict ?? []),
    seating: { ...seating, cache: false },
  };
  const found = await seekProofs(request, emit);
  if (found.refusals[0]) return found.refusals[0];

  const proofs = found.proofs.filter((proof) => found.redactor.allows(proof));
  for (const { layer, mutant } of marks) {
    const signed = layer.mutants.get(mutant.id);
    const result = found.results.get(mutant.id);
    const isProven = proofs.some(({ id }) => id === result?.proof);
    if (!signed || !result || (signed.proof && !isProven)) continue;
    layer.mutants.set(mutant.id, { ...signed, witness: undefined, ...result, proof: isProven ? result.proof : undefined });
  }
  for (const layer of layers)
    layer.proofs = [...layer.proofs.filter((old) => !proofs.some(({ id }) => id === old.id)), ...proofs];
  standing.forget();
  return { proofs, summary: summaryOf(marks, found) };
}
