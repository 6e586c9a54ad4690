/**
 * The one judge of a proving test, whoever wrote it. It must pass on the unchanged code, fail on a fault and pass the type
 * check, and the project's own command must pass with it in place.
 */
import type { Mutant } from '../mutation/plant.ts';
import { hasRunner } from '../runner/open-pool.ts';
import { mapInTurns } from '../support/turns.ts';
import { CheckFindings } from './check-findings.ts';
import { type CheckContext, fileAt } from './context.ts';
import { type Draft, priceOf, withoutNamesakes } from './drafts.ts';
import { formatted } from './formatting.ts';
import { OwnCommand } from './own-command.ts';
import { problemWith } from './placeable.ts';
import { Rehearsal } from './rehearsal.ts';

export class Checker {
  readonly findings = new CheckFindings();
  private readonly command: OwnCommand;
  private readonly checked: Draft[] = [];

  constructor(private readonly context: CheckContext) {
    this.command = new OwnCommand(context, this.findings);
  }

  /**
   * The drafts that hold, each with the mutants that it is credited with. A model's draft may also catch `open` mutants that it does
   * not claim. The `others` have held before, and stay in place.
   */
  async check(drafts: Draft[], open: Mutant[], others: Draft[] = []): Promise<Draft[]> {
    this.checked.push(...drafts);
    const placeable = await mapInTurns(drafts, async (draft) => ((await this.canPlace(draft)) ? [draft] : []));
    const ranked = placeable.flat().sort((a, b) => priceOf(a) - priceOf(b));
    const [catchers, typed] = await Promise.all([this.catchersAmong(ranked, open), this.command.wellTyped(ranked)]);
    const credited = typed.flatMap((draft): Draft[] => {
      const caught = open.filter((mutant) => catchers.get(mutant) === draft);
      return caught.length > 0 ? [{ ...draft, claims: new Map(caught.map((each) => [each, draft.claims.get(each)])) }] : [];
    });
    const laidOut = await formatted(withoutNamesakes(credited, others), this.context);
    return this.command.passingTogether(await this.command.linted(laidOut), others);
  }

  /** Why the last draft that claimed this mutant is no proof for it. Undefined if none claimed it. */
  explain(mutant: Mutant): string | undefined {
    const draft = this.checked.findLast(({ claims }) => claims.has(mutant));
    return draft && this.findings.explain(draft, mutant);
  }

  private async canPlace(draft: Draft): Promise<boolean> {
    const original = fileAt(draft.file, this.context);
    const problem = await problemWith(draft, original);
    if (problem) this.findings.reject([draft], problem);
    return problem === undefined;
  }

  private async catchersAmong(drafts: Draft[], open: Mutant[]): Promise<Map<Mutant, Draft>> {
    const { context } = this;
    const { step, trial } = context;
    const { passing, catchers } = hasRunner(step)
      ? await new Rehearsal({ ...context, step }, open, this.findings).run(drafts)
      : { passing: drafts, catchers: new Map<Mutant, Draft>() };
    const needsSplice = (mutant: Mutant): boolean => !hasRunner(step) || trial.board.numberOf(mutant) === undefined;
    for (const draft of passing) {
      const claimed = [...draft.claims.keys()].filter(
        (mutant) => open.includes(mutant) && needsSplice(mutant) && !catchers.has(mutant),
      );
      const caught = claimed.length > 0 ? await this.command.caughtBy(draft, claimed) : [];
      for (const mutant of caught ?? []) catchers.set(mutant, draft);
      if (caught) this.findings.passing.add(draft.test.source);
    }
    return catchers;
  }
}
