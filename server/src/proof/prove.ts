/** From missed mutants to proofs: search for witnesses, write them as tests, and check each. */
import type { Proving } from '../languages/proving.ts';
import type { Mutant } from '../mutation/plant.ts';
import type { Switchboard } from '../mutation/switchboard.ts';
import { groupHolding, withPool } from '../runner/open-pool.ts';
import { OUT_OF_TIME } from '../trial/budget.ts';
import type { Trial } from '../trial/trial.ts';
import { shortId } from '../support/hash.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Proof, ProofResult } from '../verdict/verdict.ts';
import { Caller } from './caller.ts';
import { Checker } from './checker.ts';
import { BY_SEARCH, type Draft, draftTests } from './drafts.ts';
import { Evaluator } from './evaluator.ts';
import { draftContextOf, type ProofContext, proofContextFor, missedIn } from './context.ts';
import { Random } from './random.ts';
import { type Sought, Search } from './search.ts';
import { SeedIndex } from './seeds.ts';

const SEED = 1;

export interface Proofs {
  proofs: Proof[];
  results: Map<Mutant, ProofResult>;
}

export function joinProofs(...parts: Proofs[]): Proofs {
  return { proofs: parts.flatMap(({ proofs }) => proofs), results: new Map(parts.flatMap(({ results }) => [...results])) };
}

/** The trial's own workers must be closed: proving starts others, whose code holds only the missed mutants. */
export async function prove(trial: Trial): Promise<Proofs> {
  const [missed, { budget }] = [missedIn(trial), trial.context];
  if (budget.isSpent) return unproven(missed, OUT_OF_TIME);
  const context = await proofContextFor(trial, missed);
  if (typeof context === 'string') return unproven(missed, context);
  const { step, proving, sources, tests } = context;
  const { jail, board, jobs, say } = context.trial;
  // The search calls functions with made-up arguments, which only the jail makes harmless.
  if (!jail.confines || jail.grants.network) return unproven(missed, 'the search runs only in a jail with no network');

  const targets = proving.targets(sources);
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
        : [[mutant, { number, file: mutant.file, foci: seedIndex.fociOn(file, mutant.fault), tries: 0, witnesses: [] }]];
    }),
  );
  try {
    const random = new Random(SEED);
    const callers = targets.map((target) => new Caller(target, seedIndex, random));
    const extraFiles = new Map(
      [...(proving.evaluator?.(targets, sources) ?? [])].map(([path, text]) => [path, Buffer.from(text)]),
    );
    await withPool({ ...context.trial, extraFiles }, step, jobs, (pool) => {
      // Any group can load a module. A test file is needed only for its settings, such as its environment.
      const evaluator = new Evaluator(pool, (file) => (groupHolding(pool, file) ?? pool.ready.groups[0])?.name ?? '');
      return new Search(evaluator, callers, random, impureProbes(board, proving), jail.root).run([...allSought.values()], budget);
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return unproven(missed, `the search could not be run: ${error.message}`);
  }

  say('Checking the proving tests');
  const found = new Map([...allSought].map(([mutant, { witnesses }]) => [mutant, witnesses]));
  return checked(context, draftTests(found, draftContextOf(context)), missed, (mutant) => whyNone(allSought.get(mutant)));
}

/** Puts a record's proofs before the checker again. */
export async function recheck(trial: Trial, proofs: Proof[]): Promise<Proofs> {
  const missed = missedIn(trial).filter(({ id }) => proofs.some(({ kills }) => kills.includes(id)));
  const context = await proofContextFor(trial, missed);
  if (typeof context === 'string') return unproven(missed, context);
  const drafts = draftsFrom(proofs, missed).filter(({ author }) => author === BY_SEARCH || context.trial.jail.confines);
  return checked(context, drafts, missed, () => 'a test that a model wrote runs only in the jail');
}

/** The proofs that kill any of these mutants, as drafts that claim them. */
export function draftsFrom(proofs: Proof[], missed: Mutant[]): Draft[] {
  return proofs
    .map(({ file, author, kills, name, subject, source, imports }): Draft => {
      const claims = new Map(missed.filter(({ id }) => kills.includes(id)).map((mutant) => [mutant, undefined]));
      return { file, author, claims, test: { name, subject, source, imports } };
    })
    .filter(({ claims }) => claims.size > 0);
}

export function proofsFrom(held: Draft[], missed: Mutant[], whyNot: (mutant: Mutant) => string): Proofs {
  const results = new Map<Mutant, ProofResult>(missed.map((mutant) => [mutant, { unproven: whyNot(mutant) }]));
  const proofs = held.map(({ file, test: { source, ...placement }, author, claims }): Proof => {
    const id = shortId(file, placement.subject, source);
    for (const [mutant, witness] of claims) results.set(mutant, { proof: id, witness });
    return { id, file, source, kills: [...claims.keys()].map((mutant) => mutant.id), author, ...placement };
  });
  return { proofs, results };
}

function unproven(missed: Mutant[], why: string): Proofs {
  return proofsFrom([], missed, () => why);
}

async function checked(
  context: ProofContext,
  drafts: Draft[],
  missed: Mutant[],
  whyNot: (mutant: Mutant) => string,
): Promise<Proofs> {
  const checker = new Checker(context);
  return proofsFrom(await checker.check(drafts), missed, (mutant) => checker.rejections.get(mutant) ?? whyNot(mutant));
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

function whyNone(sought: Sought | undefined): string {
  if (!sought) return 'it can be tried only by compiling it, which the search does not do';
  if (sought.witnesses.length > 0) return "the calls that differ cannot be written in this suite's style";
  return sought.tries > 0
    ? `no differing call in ${sought.tries.toLocaleString('en')} tries`
    : 'it takes more set-up than a call with literal arguments';
}
