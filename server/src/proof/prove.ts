/** The built-in search for proofs, which needs no model: it grows the tests that exist, calls functions, and has each draft checked. */
import { Jail } from '../jail/jail.ts';
import type { Proving } from '../languages/proving.ts';
import type { Mutant } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { withPool, groupHolding } from '../runner/open-pool.ts';
import { debug } from '../support/costs.ts';
import { mapInTurns } from '../support/turns.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { Budget } from '../trial/budget.ts';
import { evidenceIn, surroundingsIn } from '../trial/surroundings.ts';
import type { Trial } from '../trial/trial.ts';
import { OUT_OF_TIME } from '../verdict/grading.ts';
import { refusalIn, Refusal } from '../verdict/refusal.ts';
import { keyOf } from '../verdict/values.ts';
import { Caller } from './caller.ts';
import { Checker } from './checker.ts';
import { proofContextFor, draftContextOf, type ProofContext } from './context.ts';
import { type Draft, draftTests } from './drafts.ts';
import { Evaluator } from './evaluator.ts';
import { Growth } from './growth/grow.ts';
import { canGrow } from './growth/host.ts';
import { type Proofs, joinProofs, unproven, proofsFrom } from './proofs.ts';
import { Random } from './random.ts';
import { type Witness, type Sought, Search } from './search.ts';
import { SeedIndex } from './seeds.ts';

const SEED = 1;
/** Most of the time goes to growing the tests that exist, since those proofs read better than direct calls. */
const SHARE_FOR_CALLS = 0.2;
const LEAST_CALL_SECONDS = 1;
export const SEARCH_CUT_SHORT = 'the built-in search ran out of time, and --thorough gives it more';

/** The trial's own workers must be closed: proving starts others, whose code holds only the missed mutants. */
export async function searchForProofs(trial: Trial, missed: Mutant[], budget: Budget, others: Draft[]): Promise<Proofs> {
  if (missed.length === 0) return joinProofs();
  if (budget.isSpent) return unproven(missed, trial.context.budget.isSpent ? OUT_OF_TIME : SEARCH_CUT_SHORT);
  const given = await proofContextFor(trial, missed);
  if (typeof given === 'string') return unproven(missed, given);
  const context = { ...given, trial: { ...given.trial, budget } };
  const { jail, say, language, board } = context.trial;
  const began = performance.now();
  const mayVary = isClosed(jail);
  const surroundings = await surroundingsIn(evidenceIn(trial));
  const growth = canGrow(language) ? new Growth({ context, language, surroundings, mayVary }) : undefined;

  const searched = mayVary ? await search(context, missed).catch(refusalIn) : undefined;
  const sought = searched instanceof Refusal ? undefined : searched;
  const witnesses = new Map([...(sought ?? [])].map(([mutant, each]) => [mutant, each.witnesses.filter(showsARule)]));
  const called = draftTests(witnesses, draftContextOf(context));
  // A test that builds an object from literals is a last resort, since the suite's own set-up reads better.
  const served = called.flatMap(({ builds, claims }) => (builds ? [] : [...claims.keys()]));
  const grown = await growth?.draftsFor(missed, served, witnesses).catch(refusalIn);
  const isCutShort = budget.isSpent;

  say('Checking the proving tests');
  const checker = new Checker(context);
  const held = await checker.check([...(Array.isArray(grown) ? grown : []), ...called], missed, others);
  debug('%d ms of proving', Math.round(performance.now() - began));

  const failure = [grown, searched].find((each) => each instanceof Refusal);
  return proofsFrom(held, missed, (mutant) => {
    if (board.numberOf(mutant) === undefined)
      return 'it can be tried only by compiling it, which the built-in search does not do';
    const whyRejected = checker.explain(mutant);
    if (whyRejected) return whyRejected;
    if (failure)
      return `the search's own code could not be built or run with these tests (${linesOf(failure.reason.output ?? failure.message)[0]})`;
    if (isCutShort) return SEARCH_CUT_SHORT;
    if (witnesses.get(mutant)?.length) return "the calls that differ cannot be written in this suite's style";
    if (!mayVary) return 'no test shows a difference as it stands, and other inputs are tried only in a jail with no network';
    const tries = (growth?.tries.get(mutant) ?? 0) + (sought?.get(mutant)?.tries ?? 0);
    if (tries > 0) return `no difference in ${tries.toLocaleString('en')} ${tries === 1 ? 'try' : 'tries'}`;
    const [nearest] = surroundings.get(mutant)?.nearest ?? [];
    if (!nearest) return 'no test comes near it, and it cannot be called with plain values';
    return growth?.obstacles.get(mutant) ?? `no small change to "${nearest.test.id.name}" makes it matter`;
  });
}

/** It is seldom a rule that anyone meant where a new object is given nothing, or where a method hands back a made-up argument. */
function showsARule({ trace: { call, today } }: Witness): boolean {
  if (call.steps.length === 1) return true;
  const given = call.steps.flatMap(({ args = [] }) => args).filter((each) => each !== null);
  const last = call.steps.at(-1)?.args ?? [];
  return given.length > 0 && !last.some((each) => keyOf(each) === keyOf(today.result));
}

/** Only the jail makes a made-up input harmless. An assertion makes up none. */
function isClosed({ confines, grants, meetsServer }: Jail): boolean {
  return confines && !grants.network && !meetsServer;
}

/** Calls what the sources export with literal arguments. */
async function search(context: ProofContext, missed: Mutant[]): Promise<Map<Mutant, Sought>> {
  const { step, proving, sources, targets, tests } = context;
  const { jail, board, jobs, budget } = context.trial;
  const names = new Set(targets.flatMap((target) => [target, ...target.members].map(({ name }) => name)));
  const seedIndex = new SeedIndex(proving, sources, tests, names);
  const allSought = new Map<Mutant, Sought>();
  for (const mutant of missed) {
    const number = board.numberOf(mutant);
    const file = sources.find(({ source }) => source.path === mutant.file);
    if (number === undefined || !file) continue;
    const foci = seedIndex.fociOn(file, mutant.fault);
    allSought.set(mutant, { number, file: mutant.file, function: mutant.function, foci, tries: 0, witnesses: [] });
  }
  const random = new Random(SEED);
  const all = await mapInTurns(
    targets,
    (target) => new Caller(target, seedIndex, random, (member) => context.isRun(target, member)),
  );
  const callers = all.filter(({ isCallable }) => isCallable);
  if (callers.length === 0 || allSought.size === 0) return allSought;

  const extraFiles = new Map([...(proving.evaluator?.(targets, sources) ?? [])].map(([path, text]) => [path, Buffer.from(text)]));
  await withPool({ ...context.trial, extraFiles }, step, jobs, (pool) => {
    // Any group can load a module. A test file is needed only for its settings, such as its environment.
    const evaluator = new Evaluator(pool, (file) => (groupHolding(pool, file) ?? pool.ready.groups[0])?.name ?? '');
    return new Search(evaluator, callers, random, impureProbes(board, proving), jail.root).run(
      [...allSought.values()],
      budget.within(Math.max(LEAST_CALL_SECONDS, SHARE_FOR_CALLS * budget.secondsLeft)),
    );
  });
  return allSought;
}

function impureProbes(board: Switchboard, { impure }: Proving): Set<number> {
  return new Set(
    board.files.flatMap((file) => {
      const uses = [...file.source.text.matchAll(new RegExp(impure, 'g'))].filter(
        ({ index }) => !file.outline.comments.some(({ start, end }) => start <= index && index < end),
      );
      return uses.flatMap(({ index }) => board.probeBefore(file, index) ?? []);
    }),
  );
}
