/** Proofs as a verdict holds them, and the way there from drafts and back. */
import type { Mutant } from '../mutation/plant.ts';
import { without } from '../support/collections.ts';
import { shortId } from '../support/hash.ts';
import type { Trial } from '../trial/trial.ts';
import type { Proof, ProofResult } from '../verdict/verdict.ts';
import { Checker } from './checker.ts';
import { missedIn, checkContextFor } from './context.ts';
import { type Draft, BY_SEARCH } from './drafts.ts';

export interface Proofs {
  proofs: Proof[];
  results: Map<Mutant, ProofResult>;
}

/** Where several speak of one mutant, a proof settles it. Otherwise each says why it has none. */
export function joinProofs(...parts: Proofs[]): Proofs {
  const results = new Map<Mutant, ProofResult>();
  for (const [mutant, later] of parts.flatMap((part) => [...part.results])) {
    const earlier = results.get(mutant);
    const both = { ...earlier, ...later };
    const reasons = [earlier?.unproven, later.unproven].filter(Boolean);
    results.set(mutant, { ...both, unproven: both.proof || reasons.length === 0 ? undefined : reasons.join('; ') });
  }
  return { proofs: parts.flatMap(({ proofs }) => proofs), results };
}

/** The proofs that kill any of these mutants, as drafts that claim them. */
export function draftsFrom(proofs: Proof[], missed: Mutant[]): Draft[] {
  return proofs
    .map(({ file, author, kills, ...test }): Draft => {
      const claims = new Map(missed.filter(({ id }) => kills.includes(id)).map((mutant) => [mutant, undefined]));
      return { file, author, claims, test };
    })
    .filter(({ claims }) => claims.size > 0);
}

export function proofsFrom(held: Draft[], missed: Mutant[], whyNot: (mutant: Mutant) => string): Proofs {
  const results = new Map<Mutant, ProofResult>();
  const proofs = held.map(({ file, test: { source, ...placement }, author, claims }): Proof => {
    const id = shortId(file, placement.subject, source);
    for (const [mutant, witness] of claims) results.set(mutant, { proof: id, witness });
    return { form: 'new-test', ...placement, id, file, source, kills: [...claims.keys()].map((mutant) => mutant.id), author };
  });
  for (const mutant of without(missed, results.keys())) results.set(mutant, { unproven: whyNot(mutant) });
  return { proofs, results };
}

export function unproven(missed: Mutant[], why: string): Proofs {
  return proofsFrom([], missed, () => why);
}

/** Puts a record's proofs before the checker again. Each must hold for its own mutants. */
export async function recheck(trial: Trial, proofs: Proof[]): Promise<Proofs> {
  const missed = missedIn(trial).filter(({ id }) => proofs.some(({ kills }) => kills.includes(id)));
  if (missed.length === 0) return joinProofs();
  const context = checkContextFor(trial, missed);
  const drafts = draftsFrom(proofs, missed).filter(({ author }) => author === BY_SEARCH || context.trial.jail.confines);
  const checker = new Checker(context);
  const held = await checker.check(drafts, missed);
  const { results } = proofsFrom(
    held,
    missed,
    (mutant) => checker.explain(mutant) ?? 'a test that a model wrote runs only in the jail',
  );
  for (const { claims, test } of held)
    for (const mutant of claims.keys()) {
      const original = drafts.find((draft) => draft.claims.has(mutant));
      if (original?.test.name !== test.name) results.set(mutant, { unproven: checker.explain(mutant) });
    }
  return {
    proofs: proofs.filter(({ kills }) => missed.some((each) => kills.includes(each.id) && results.get(each)?.proof)),
    results,
  };
}
