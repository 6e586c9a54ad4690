/** From missed mutants to proofs: grow the tests that exist, search for calls, and check each. */
import { debuglog } from 'node:util';
import type { Jail } from '../jail/jail.ts';
import type { Proving } from '../languages/proving.ts';
import type { Mutant } from '../mutation/plant.ts';
import type { Switchboard } from '../mutation/switchboard.ts';
import { groupHolding, withPool } from '../runner/open-pool.ts';
import { takeFrom, unique, without } from '../support/collections.ts';
import { shortId } from '../support/hash.ts';
import { mapInTurns } from '../support/turns.ts';
import { OUT_OF_TIME } from '../trial/budget.ts';
import { surroundingsIn } from '../trial/surroundings.ts';
import type { Trial } from '../trial/trial.ts';
import { UsageError, Refusal } from '../verdict/refusal.ts';
import type { Proof, ProofResult } from '../verdict/verdict.ts';
import { Caller } from './caller.ts';
import { Checker } from './checker.ts';
import { filesWith, draftContextOf, type ProofContext, proofContextFor, missedIn } from './context.ts';
import { BY_SEARCH, type Draft, draftTests, narrowedTo } from './drafts.ts';
import { Evaluator } from './evaluator.ts';
import { Designs } from './growth/designs.ts';
import { type Ground, Growth } from './growth/grow.ts';
import { canGrow } from './growth/host.ts';
import { Random } from './random.ts';
import { type Sought, Search } from './search.ts';
import { SeedIndex } from './seeds.ts';

const debug = debuglog('corral');
const SEED = 1;
/** Counts bound the search, but they cannot see what a test spends in a library, such as on hashing a password. */
const MOST_SECONDS_A_FILE = 300;
export const SEARCH_CUT_SHORT = 'the search ran out of time, and a larger --budget gives it more';

export interface Proofs {
  proofs: Proof[];
  results: Map<Mutant, ProofResult>;
}

export function joinProofs(...parts: Proofs[]): Proofs {
  return { proofs: parts.flatMap(({ proofs }) => proofs), results: new Map(parts.flatMap(({ results }) => [...results])) };
}

/**
 * The trial's own workers must be closed: proving starts others, whose code holds only the missed mutants.
 * `offer` is given the first proofs while the rest are sought.
 */
export async function prove(trial: Trial, offer: (proofs: Proofs) => void): Promise<Proofs> {
  const missed = missedIn(trial);
  const budget = trial.context.budget.orElse(MOST_SECONDS_A_FILE * unique(missed.map(({ file }) => file)).length);
  if (trial.context.budget.isSpent) return unproven(missed, OUT_OF_TIME);
  const given = await proofContextFor(trial, missed);
  if (typeof given === 'string') return unproven(missed, given);
  const context = { ...given, trial: { ...given.trial, budget } };
  const { jail, say } = context.trial;
  const mayInvent = isClosed(jail);
  const growth = await groundFor(trial, context).then((ground) => ground && new Growth(ground));
  const [checker, began] = [new Checker(context), performance.now()];
  const claimedBy = (drafts: Draft[]): Mutant[] => drafts.flatMap(({ claims }) => [...claims.keys()]);

  const searched = mayInvent ? await unlessRefused(search(context, missed)) : undefined;
  const witnesses = new Map([...(searched ?? [])].map(([mutant, sought]) => [mutant, sought.witnesses]));
  const called = draftTests(witnesses, draftContextOf(context));
  // A test that builds an object from literals is a last resort, since the suite's own set-up reads better.
  const building = growth ? takeFrom(called, ({ builds }) => builds === true) : [];
  const quick = [...((await unlessRefused(growth?.begin(missed, claimedBy(called), witnesses))) ?? []), ...called];
  say('Checking the proving tests');
  const checkQuick = async (): Promise<Draft[]> => {
    const held = await checker.check(quick);
    if (held.length > 0) offer(proofsFrom(held, [], String));
    return held;
  };
  const [first] = await Promise.all([checkQuick(), unlessRefused(growth?.goOn(without(missed, claimedBy(quick))))]);
  const [open, isCutShort] = [without(missed, claimedBy(first)), budget.isSpent];
  const rest = [...((await growth?.draftsFor(open)) ?? []), ...narrowedTo(building, open)];
  const confirmed = [...first, ...(await checker.check(rest, first))];
  debug('%d ms of proving', Math.round(performance.now() - began));
  return proofsFrom(confirmed, missed, (mutant) => {
    if (context.trial.board.numberOf(mutant) === undefined)
      return 'it can be tried only by compiling it, which the search does not do';
    const why = isCutShort ? SEARCH_CUT_SHORT : whyNone(searched?.get(mutant), growth?.tries.get(mutant) ?? 0, mayInvent);
    return checker.rejections.get(mutant) ?? why;
  });
}

/** Only the jail makes a made-up input harmless. An assertion makes up none. */
function isClosed({ confines, grants, meetsServer }: Jail): boolean {
  return confines && !grants.network && !meetsServer;
}

/** Undefined for a language in which no proof grows. */
export async function groundFor(trial: Trial, context: ProofContext): Promise<Ground | undefined> {
  const { language, jail } = context.trial;
  if (!canGrow(language)) return undefined;
  const surroundings = await surroundingsIn(trial);
  return { context, language, designs: new Designs(context, language), surroundings, mayVary: isClosed(jail) };
}

/** Tests that cannot be run in one way may still be found in another. */
async function unlessRefused<Result>(work: Promise<Result> | undefined): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    debug('%s\n%s', error.message, error.reason.output);
    return undefined;
  }
}

/** Calls what the sources export with literal arguments. */
async function search(context: ProofContext, missed: Mutant[]): Promise<Map<Mutant, Sought>> {
  const { step, proving, sources, targets, tests } = context;
  const { jail, board, jobs, budget } = context.trial;
  const seedIndex = new SeedIndex(
    proving,
    sources,
    tests,
    new Set(targets.flatMap((target) => [target, ...target.members].map(({ name }) => name))),
  );
  const allSought = new Map(
    missed.flatMap((mutant): [Mutant, Sought][] => {
      const [number, file] = [board.numberOf(mutant), sources.find(({ source }) => source.path === mutant.file)];
      return number === undefined || !file
        ? []
        : [
            [
              mutant,
              {
                number,
                file: mutant.file,
                function: mutant.function,
                foci: seedIndex.fociOn(file, mutant.fault),
                tries: 0,
                witnesses: [],
              },
            ],
          ];
    }),
  );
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
    return new Search(evaluator, callers, random, impureProbes(board, proving), jail.root).run([...allSought.values()], budget);
  });
  return allSought;
}

function unlessUsageError(error: unknown): undefined {
  if (!(error instanceof UsageError)) throw error;
}

/** Puts a record's proofs before the checker again. */
export async function recheck(trial: Trial, proofs: Proof[]): Promise<Proofs> {
  const missed = missedIn(trial).filter(({ id }) => proofs.some(({ kills }) => kills.includes(id)));
  const context = await proofContextFor(trial, missed);
  if (typeof context === 'string') return unproven(missed, context);
  const drafts = draftsFrom(proofs, missed).filter(({ author }) => author === BY_SEARCH || context.trial.jail.confines);
  const checker = new Checker(context);
  const unplaceable = await mapInTurns(drafts, async (draft) => {
    const isGone = draft.test.host !== undefined && !context.tests.some(({ source }) => source.path === draft.file);
    return isGone || !(await filesWith([draft], context).catch(unlessUsageError)) ? [draft] : [];
  });
  checker.reject(unplaceable.flat(), 'the test that it adds to has changed or is gone');
  const held = await checker.recheck(without(drafts, unplaceable.flat()));
  return proofsFrom(
    held,
    missed,
    (mutant) => checker.rejections.get(mutant) ?? 'a test that a model wrote runs only in the jail',
  );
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
  const results = new Map<Mutant, ProofResult>(missed.map((mutant) => [mutant, { unproven: whyNot(mutant) }]));
  const proofs = held.map(({ file, test: { source, ...placement }, author, claims }): Proof => {
    const id = shortId(file, placement.subject, source);
    for (const [mutant, witness] of claims) results.set(mutant, { proof: id, witness });
    return { form: 'new-test', ...placement, id, file, source, kills: [...claims.keys()].map((mutant) => mutant.id), author };
  });
  return { proofs, results };
}

function unproven(missed: Mutant[], why: string): Proofs {
  return proofsFrom([], missed, () => why);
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

function whyNone(sought: Sought | undefined, grown: number, mayInvent: boolean): string {
  if (sought?.witnesses.length) return "the calls that differ cannot be written in this suite's style";
  if (!mayInvent) return 'no test shows a difference as it stands, and other inputs are tried only in a jail with no network';
  const tries = grown + (sought?.tries ?? 0);
  return tries > 0
    ? `no difference in ${tries.toLocaleString('en')} ${tries === 1 ? 'try' : 'tries'}`
    : 'it takes more set-up than a small change to a test';
}
