/** Copies what a trial showed into plain facts, so that its workers can be let go. */
import type { FunctionOutline } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import type { Proofs } from '../proof/prove.ts';
import type { Trial } from '../trial/trial.ts';
import { groupBy } from '../support/collections.ts';
import type { JudgedTest, Proof, ProofResult, Reason, Result, Verdict } from '../verdict/verdict.ts';
import { type JudgedTests, stronger } from './tests.ts';

const MOST_COVERING = 8;

export class Findings {
  readonly results = new Map<Mutant, Result>();
  /** Where each statement begins, on the lines of which none ran. A file is missing here if its coverage was not measured. */
  readonly neverRan = new Map<PlantedFile, number[]>();
  readonly coveredBy = new Map<Mutant, string[]>();
  readonly tests = new Map<string, JudgedTest>();
  /** The functions that a property was written for, though it never ran. */
  readonly unexercised = new Set<FunctionOutline>();
  readonly suites: Verdict['run']['suites'] = [];
  readonly proofs: Proof[] = [];
  readonly proven = new Map<Mutant, ProofResult>();
  readonly notes: Reason[] = [];
  readonly refusals: Reason[] = [];

  addProofs({ proofs, results }: Proofs): void {
    this.proofs.push(...proofs);
    for (const [mutant, result] of results) this.proven.set(mutant, result);
  }

  addTests({ tests, unexercised }: JudgedTests): void {
    for (const test of tests) this.tests.set(test.id, stronger(this.tests.get(test.id), test));
    for (const each of unexercised) this.unexercised.add(each);
  }

  add({ bench: { board }, plan, tally, steps, notes }: Trial): void {
    const units = steps.flatMap(({ warm }) => warm?.units ?? []);
    for (const file of board.files) {
      for (const mutant of [...file.mutants, ...file.failingFakes]) {
        const result = tally.resultOf(mutant);
        if (result) this.results.set(mutant, result);
        const tests =
          result?.outcome === 'survived' ? units.flatMap(({ reach }) => reach.get(board.numberOf(mutant) ?? 0)?.tests ?? []) : [];
        if (tests.length > 0)
          this.coveredBy.set(
            mutant,
            tests.slice(0, MOST_COVERING).map(({ id }) => id),
          );
      }
      if (steps.some(({ reached }) => reached === undefined)) continue;
      const probed = board.switchesOf(file).sites.filter(({ probe }) => probe !== undefined);
      const lines = [...groupBy(probed, ({ site }) => file.source.positionAt(site.start).line).values()];
      const missed = lines.filter((line) => !line.some(({ probe = 0 }) => steps.some(({ reached }) => reached?.has(probe))));
      this.neverRan.set(
        file,
        missed.flat().map(({ site }) => site.start),
      );
    }
    for (const { step, warm } of steps) {
      this.suites.push({ folder: step.folder, command: step.command, path: warm ? 'warm' : 'cold', toolchain: plan.runtime });
    }
    this.notes.push(...notes);
  }
}
