/**
 * Asks the project's type checker about the survivors, since one that it rejects could never be shipped. The plan's command
 * reads them from `faults` in the exchange folder, and writes its complaint about each to `rejected`.
 */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { textOrNothing } from '../jail/paths.ts';
import type { Mutant } from '../mutation/plant.ts';
import { BASELINE_DEADLINE_MS } from '../runner/limits.ts';
import { parseJson } from '../support/attempt.ts';
import type { Result } from '../verdict/verdict.ts';
import type { Trial } from './trial.ts';

/** Begins the reason for ignoring such a survivor. */
export const ILL_TYPED = 'the type checker rejects it: ';

const LONGEST_COMPLAINT = 200;
const complaintsSchema = z.record(z.string(), z.string());

/** Where the checker fails, the survivors stand and the trial gains a note. */
export async function illTypedSurvivors({ context, plan, tally, notes }: Trial): Promise<Map<Mutant, Result>> {
  const [{ jail, board, toolchain, budget }, { faultCheck }, [step]] = [context, plan, plan.steps];
  if (!faultCheck || !step || budget.isSpent) return new Map();
  const isAsked = (mutant: Mutant): boolean =>
    tally.results.get(mutant)?.outcome === 'survived' && !faultCheck.keepsTypes.test(mutant.operator);
  const files = board.files.filter(({ source, mutants }) => faultCheck.files.test(source.path) && mutants.some(isAsked));
  if (files.length === 0) return new Map();

  const cell = jail.takeCell();
  const [question, answer] = [join(cell.exchange, 'faults'), join(cell.exchange, 'rejected')];
  for (const path of [question, answer]) rmSync(path, { force: true, recursive: true });
  const asked = files.map(({ source: { path, text }, mutants }) => ({
    path,
    text,
    faults: mutants.filter(isAsked).map(({ id, fault: { start, end, replacement } }) => ({ id, start, end, replacement })),
  }));
  writeFileSync(question, JSON.stringify(asked));
  const env = { CORRAL_EXCHANGE: cell.inside.exchange, CORRAL_ROOT: cell.inside.root };
  const { output } = await jail.run(
    { command: faultCheck.command, folder: step.folder, toolchain, env, services: false },
    BASELINE_DEADLINE_MS,
    cell,
  );
  const complaints = complaintsSchema.safeParse(parseJson(textOrNothing(answer))).data;
  jail.returnCell(cell);

  const message = 'The type checker could not be asked about the survivors, so some of them may not compile.';
  if (!complaints) notes.push({ code: 'types-unchecked', message, output: output.slice(-2000) });
  return new Map(
    files
      .flatMap(({ mutants }) => mutants.filter(isAsked))
      .flatMap((mutant): [Mutant, Result][] => {
        const complaint = complaints?.[mutant.id]?.slice(0, LONGEST_COMPLAINT).toWellFormed();
        return complaint ? [[mutant, { outcome: 'ignored', reason: ILL_TYPED + complaint }]] : [];
      }),
  );
}
