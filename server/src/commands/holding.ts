/** Decides which proofs may be written now. One that was checked against other code or other tests is first checked again. */
import type { Emit } from '../audit/events.ts';
import { digestOfCode, snapshotOnDemand } from '../project/contents.ts';
import { unsavedIn } from '../project/project.ts';
import { unique } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import type { Proof } from '../verdict/verdict.ts';
import { type CheckRequest, check } from './check.ts';

export interface Holding {
  proofs: Proof[];
  /** Those whose faults the tests already catch, as when the user has inserted the proof and renamed it. */
  needless: Proof[];
  /** Why each of the others cannot be written. */
  refusals: string[];
}

function describe({ name, file }: Proof): string {
  return `The proof "${name}" for ${file}`;
}

/** `request` is asked for only if tests have to run. It names the proofs' mutants. */
export async function proofsThatHold(
  proofs: Proof[],
  { root, buffers }: Pick<CheckRequest, 'root' | 'buffers'>,
  request: () => CheckRequest,
  emit: Emit,
): Promise<Holding> {
  const now = digestOfCode({ snapshot: snapshotOnDemand(root), unsaved: unsavedIn(root, buffers ?? new Map<string, string>()) });
  if (proofs.every(({ restsOn }) => restsOn === now)) return { proofs, needless: [], refusals: [] };

  emit({ type: 'phase', text: 'The project has changed since the audit. Checking the proofs again' });
  const asked = request();
  const { results, proven, unproven, refusals } = await check({ ...asked, proofs }, emit);
  const holding: Holding = { proofs: [], needless: [], refusals: [] };
  for (const proof of proofs) {
    const claimed = proof.kills.filter((id) => asked.mutants.some((mutant) => mutant.id === id));
    const open = claimed.filter((id) => results.get(id)?.outcome !== 'killed');
    const lost = open.find((id) => !proven.has(id));
    if (open.length === 0) holding.needless.push(proof);
    else if (lost === undefined) holding.proofs.push(proof);
    else if (refusals[0])
      holding.refusals.push(
        `The project has changed since the audit, and the proofs could not be checked again. ${linesOf(refusals[0].message)[0]}`,
      );
    else
      holding.refusals.push(
        `${describe(proof)} no longer holds: ${unproven.get(lost) ?? 'the code that it is about has changed'}.`,
      );
  }
  return { ...holding, refusals: unique(holding.refusals) };
}
