/** Copies what a trial showed into plain facts, so that its workers can be let go. */
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import type { Proofs } from '../proof/prove.ts';
import { fileOfTest, nameOfTest } from '../trial/protocol.ts';
import type { Trial } from '../trial/trial.ts';
import { unique } from '../verdict/collections.ts';
import type { JudgedTest, Proof, ProofResult, Reason, Result, Verdict } from '../verdict/verdict.ts';

export class Findings {
  readonly results = new Map<Mutant, Result>();
  /** Where each statement that never ran begins. A file is missing here if its coverage was not measured. */
  readonly neverRan = new Map<PlantedFile, number[]>();
  readonly tests = new Map<string, JudgedTest>();
  readonly suites: Verdict['run']['suites'] = [];
  readonly proofs: Proof[] = [];
  readonly proven = new Map<Mutant, ProofResult>();
  readonly notes: Reason[] = [];
  readonly refusals: Reason[] = [];

  addProofs({ proofs, results }: Proofs): void {
    this.proofs.push(...proofs);
    for (const [mutant, result] of results) this.proven.set(mutant, result);
  }

  add({ bench: { board }, tally, steps, notes }: Trial): void {
    for (const file of board.files) {
      for (const mutant of file.mutants) {
        const result = tally.resultOf(mutant);
        if (result) this.results.set(mutant, result);
      }
      if (steps.some(({ reached }) => reached === undefined)) continue;
      const probed = board.switchesOf(file).sites.filter(({ probe }) => probe !== undefined);
      const missed = probed.filter(({ probe = 0 }) => !steps.some(({ reached }) => reached?.has(probe)));
      this.neverRan.set(file, unique(missed.map(({ site }) => site.start)));
    }
    for (const { step, warm } of steps) {
      this.suites.push({ folder: step.folder, command: step.command, path: warm ? 'warm' : 'cold' });
      for (const { id } of warm?.units.filter((unit) => unit.reach.size > 0).flatMap((unit) => [...unit.tests.values()]) ?? []) {
        this.tests.set(id, {
          id,
          file: fileOfTest(id),
          name: nameOfTest(id),
          kind: 'example',
          strength: 'not-measured',
          passesWithFakes: false,
        });
      }
    }
    this.notes.push(...notes);
  }
}
