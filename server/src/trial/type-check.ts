/**
 * Asks the project's type checker about the survivors, since one that it rejects could never be shipped. The plan's command
 * reads them from `faults` in the exchange folder, and writes its complaint about each to `rejected`.
 */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { textOrNothing } from '../jail/paths.ts';
import type { FaultCheck, Plan } from '../languages/language.ts';
import type { Mutant } from '../mutation/plant.ts';
import { BASELINE_DEADLINE_MS } from '../runner/limits.ts';
import { parseJson } from '../support/attempt.ts';
import { spendOn } from '../support/costs.ts';
import { digestOf } from '../support/hash.ts';
import type { Reason, Result } from '../verdict/verdict.ts';
import { UNCONFIRMED } from './budget.ts';
import type { TrialContext } from './context.ts';
import { Tally } from './tally.ts';

/** Begins the reason for ignoring such a survivor. */
export const ILL_TYPED = 'the type checker rejects it: ';

const LONGEST_COMPLAINT = 200;
/** The text may be a credential, which the cache must not hold. */
const QUOTES_A_TEXT = /"[^"']/;
const complaintsSchema = z.record(z.string(), z.string());

type Checked = { context: TrialContext; plan: Plan };

/** By the id of each mutant that it rejects, the checker's complaint. Or, where the checker failed, its output. */
type Answer = { complaints: Record<string, string> } | { failure: string } | { outOfTime: Set<Mutant> };

export class TypeCheck {
  private readonly asked = new Set<Mutant>();
  private readonly answers: Promise<Answer>[] = [];

  /** Starts the checker on those of the mutants that it has not been asked about. It takes seconds, so it works beside the tests. */
  startOn(mutants: Mutant[], checked: Checked): void {
    const { faultCheck } = checked.plan;
    if (!faultCheck) return;
    const isOpen = (mutant: Mutant): boolean =>
      !this.asked.has(mutant) && faultCheck.files.test(mutant.file) && !faultCheck.keepsTypes.test(mutant.operator);
    const open = new Set(mutants.filter(isOpen));
    if (open.size === 0) return;
    for (const mutant of open) this.asked.add(mutant);
    const answer = spendOn('types', () => recallOrAsk(faultCheck, open, checked));
    // If the trial fails, nobody waits for it.
    answer.catch(() => undefined);
    this.answers.push(answer);
  }

  /**
   * New results for the survivors that it rejects, or that the budget left it no time for.
   * Where the checker fails, the survivors stand and the trial gains a note.
   */
  async judgeSurvivors(trial: Checked & { tally: Tally; notes: Reason[] }): Promise<Map<Mutant, Result>> {
    const mutants = trial.context.board.files.flatMap((file) => file.mutants);
    const survivors = mutants.filter((mutant) => trial.tally.results.get(mutant)?.outcome === 'survived');
    this.startOn(survivors, trial);
    const results = new Map<Mutant, Result>();
    for (const answer of await Promise.all(this.answers)) {
      if ('failure' in answer) {
        const message = 'The type checker could not be asked about the survivors, so some of them may not compile.';
        trial.notes.push({ code: 'types-unchecked', message, output: answer.failure });
        break;
      }
      if ('outOfTime' in answer) {
        for (const mutant of survivors) if (answer.outOfTime.has(mutant)) results.set(mutant, UNCONFIRMED);
        continue;
      }
      for (const mutant of survivors) {
        const complaint = answer.complaints[mutant.id]?.slice(0, LONGEST_COMPLAINT).toWellFormed();
        if (complaint) results.set(mutant, { outcome: 'ignored', reason: ILL_TYPED + complaint });
      }
    }
    return results;
  }
}

/** The checker is asked only about the mutants that it has not met in this code. An empty complaint means that it had none. */
async function recallOrAsk({ command, readsLayout }: FaultCheck, mutants: Set<Mutant>, checked: Checked): Promise<Answer> {
  const { board, outcomes } = checked.context;
  const notebook = await outcomes?.ofCode(board);
  const layout = board.files.filter(({ source }) => readsLayout.test(source.text)).map(({ source }) => source.sha256);
  const keyOf = ({ id }: Mutant): string => digestOf('types', id, layout);
  const known: Record<string, string> = {};
  for (const mutant of mutants) {
    const complaint = notebook?.get(keyOf(mutant), z.string());
    if (complaint !== undefined) known[mutant.id] = complaint;
  }
  const unknown = [...mutants].filter(({ id }) => known[id] === undefined);
  if (unknown.length === 0) return { complaints: known };

  const answer = await ask(command, new Set(unknown), checked);
  if ('outOfTime' in answer) return { outOfTime: mutants };
  if ('failure' in answer) return answer;
  for (const mutant of unknown) {
    const complaint = answer.complaints[mutant.id] ?? '';
    if (!QUOTES_A_TEXT.test(complaint)) notebook?.set(keyOf(mutant), complaint);
  }
  return { complaints: { ...known, ...answer.complaints } };
}

async function ask(command: string, mutants: Set<Mutant>, { context, plan }: Checked): Promise<Answer> {
  const { jail, board, toolchain, budget } = context;
  if (budget.isSpent) return { outOfTime: mutants };
  const isAsked = (mutant: Mutant): boolean => mutants.has(mutant);
  const files = board.files.filter((file) => file.mutants.some(isAsked));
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
  const { output, stopped } = await jail.run(
    { command, folder: plan.steps[0]?.folder ?? '.', toolchain, env, services: false },
    Math.min(BASELINE_DEADLINE_MS, 1000 * budget.secondsLeft),
    cell,
  );
  const complaints = complaintsSchema.safeParse(parseJson(textOrNothing(answer))).data;
  jail.returnCell(cell);

  if (complaints) return { complaints };
  return stopped === 'deadline' && budget.isLimited ? { outOfTime: mutants } : { failure: output.slice(-2000) };
}
