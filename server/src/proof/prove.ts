/** From missed mutants to proofs: search for witnesses, write them as tests, and check each. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Runner, Step } from '../languages/language.ts';
import type { Parsed, Proving } from '../languages/proving.ts';
import { type Mutant, narrowed } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { Source } from '../syntax/source.ts';
import type { Bench } from '../trial/bench.ts';
import { fileOfTest } from '../trial/protocol.ts';
import type { Trial } from '../trial/trial.ts';
import { WarmPath } from '../trial/warm-path.ts';
import { compareText, unique } from '../verdict/collections.ts';
import { isMissed } from '../verdict/grading.ts';
import { shortId } from '../verdict/hash.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Proof, ProofResult } from '../verdict/verdict.ts';
import { Caller } from './caller.ts';
import { Checker, unitHolding } from './checker.ts';
import { draftTests } from './drafts.ts';
import { Evaluator } from './evaluator.ts';
import { Random } from './random.ts';
import { type Quarry, Search } from './search.ts';
import { Storehouse } from './stock.ts';

const SEED = 1;

export interface Proofs {
  proofs: Proof[];
  results: Map<Mutant, ProofResult>;
}

/** The trial's own workers must be closed: proving starts others, whose code holds only the missed mutants. */
export async function prove(trial: Trial): Promise<Proofs> {
  const { bench: tried, plan, tally, steps } = trial;
  const { jail, language } = tried;
  const missed = tried.board.files.flatMap(({ mutants }) =>
    mutants.filter((mutant) => isMissed(tally.resultOf(mutant) ?? { outcome: 'unmeasured' })),
  );
  const unproven = (why: string): Proofs => ({
    proofs: [],
    results: new Map(missed.map((mutant) => [mutant, { unproven: why }])),
  });
  const { step, warm } = steps.find((each) => each.warm) ?? {};
  const { proving } = language;
  if (missed.length === 0 || !proving) return unproven(`Corral cannot write tests in ${language.name}`);
  if (!step?.runner || !warm) return unproven('tests are written only for a framework that Corral has a runner for');
  // The search calls functions with made-up arguments, which only the jail makes harmless.
  if (!jail.isolates || jail.grants.network) return unproven('the search runs only in a jail with no network');

  const wanted = new Set(missed);
  const bench = {
    ...tried,
    board: new Switchboard(tried.board.files.map((file) => narrowed(file, (each) => wanted.has(each)))),
  };
  const known = new Set(warm.units.flatMap((unit) => [...unit.tests.keys()]));
  const parse = async (source: Source): Promise<Parsed> => ({ source, root: await proving.parse(source) });
  const sources = await Promise.all(bench.board.files.map(({ source }) => parse(source)));
  const tests = await Promise.all(testFiles(known, jail.root, language.extensions, sources).map(parse));

  const targets = proving.targets(sources);
  const storehouse = new Storehouse(
    proving,
    sources,
    tests,
    new Set(targets.flatMap((target) => [target, ...target.members].map(({ name }) => name))),
  );
  const quarries = new Map(
    missed.flatMap((mutant): [Mutant, Quarry][] => {
      const [number, file] = [bench.board.numberOf(mutant), sources.find(({ source }) => source.path === mutant.file)];
      return number === undefined || !file
        ? []
        : [[mutant, { number, file: mutant.file, foci: storehouse.fociOn(file, mutant.fault), tries: 0, witnesses: [] }]];
    }),
  );
  try {
    const random = new Random(SEED);
    const callers = targets.map((target) => new Caller(target, storehouse, random));
    const extraFiles = new Map(
      [...(proving.evaluator?.(targets, sources) ?? [])].map(([path, text]) => [path, Buffer.from(text)]),
    );
    await search({ ...bench, extraFiles }, step, step.runner, proving, callers, random, [...quarries.values()]);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return unproven(`the search could not be run: ${error.message}`);
  }

  bench.say('Checking the proving tests');
  const found = new Map([...quarries].map(([mutant, { witnesses }]) => [mutant, witnesses]));
  const drafts = draftTests(found, { proving, root: jail.root, framework: step.runner.framework, sources, tests });
  const checker = new Checker({
    bench,
    plan,
    step,
    proving,
    known,
    existing: new Map(tests.map(({ source }) => [source.path, source])),
  });
  const held = await checker.check(drafts);

  const results = new Map<Mutant, ProofResult>(
    missed.map((mutant) => [mutant, { unproven: checker.rejections.get(mutant) ?? whyNone(quarries.get(mutant)) }]),
  );
  const proofs = held.map(({ file, test: { source, ...placement }, author, claims }): Proof => {
    const id = shortId(file, placement.subject, source);
    for (const [mutant, witness] of claims) results.set(mutant, { proof: id, witness });
    return { id, file, source, kills: [...claims.keys()].map((mutant) => mutant.id), author, ...placement };
  });
  return { proofs, results };
}

function testFiles(known: Set<string>, root: string, extensions: readonly string[], sources: Parsed[]): Source[] {
  return unique([...known].map(fileOfTest))
    .filter(
      (path) =>
        extensions.some((each) => path.endsWith(each)) &&
        !path.startsWith('..') &&
        !sources.some(({ source }) => source.path === path),
    )
    .sort(compareText)
    .map((path) => new Source(path, readFileSync(join(root, path))));
}

async function search(
  bench: Bench,
  step: Step,
  runner: Runner,
  proving: Proving,
  callers: Caller[],
  random: Random,
  quarries: Quarry[],
): Promise<void> {
  const warm = new WarmPath(bench, step, runner);
  try {
    const units = (await warm.start()).flat();
    // Any unit can load a module. A test file is needed only for its settings, such as its environment.
    const unitFor = (file: string): string => (unitHolding(units, file) ?? units[0])?.name ?? '';
    await new Search(new Evaluator(warm.pool, unitFor), callers, random, impureProbes(bench.board, proving), bench.jail.root).run(
      quarries,
    );
  } finally {
    await warm.pool.close();
  }
}

function impureProbes(board: Switchboard, { impure }: Proving): Set<number> {
  return new Set(
    board.files.flatMap((file) => {
      const probed = board
        .switchesOf(file)
        .sites.filter(({ probe }) => probe !== undefined)
        .sort((a, b) => a.site.start - b.site.start);
      const uses = [...file.source.text.matchAll(new RegExp(impure, 'g'))].filter(
        ({ index }) => !file.outline.comments.some(({ start, end }) => start <= index && index < end),
      );
      return uses.flatMap(({ index }) => probed.findLast(({ site }) => site.start <= index)?.probe ?? []);
    }),
  );
}

function whyNone(quarry: Quarry | undefined): string {
  if (!quarry) return 'it can be tried only by compiling it, which the search does not do';
  if (quarry.witnesses.length > 0) return "the calls that differ cannot be written in this suite's style";
  return quarry.tries > 0
    ? `no differing call in ${quarry.tries.toLocaleString('en')} tries`
    : 'the search found no repeatable call that reaches it';
}
