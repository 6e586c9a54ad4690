/** What it takes to write and check tests for a trial's missed mutants. */
import type { Plan } from '../languages/language.ts';
import type { Parsed, Proving, Target } from '../languages/proving.ts';
import { languageOf } from '../languages/registry.ts';
import type { Mutant } from '../mutation/plant.ts';
import { codeFiles } from '../project/files.ts';
import { deadlineFor } from '../runner/limits.ts';
import { type FastStep, hasRunner } from '../runner/open-pool.ts';
import { compareText, groupBy, sum, unique } from '../support/collections.ts';
import { mapInTurns } from '../support/turns.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import type { TrialContext } from '../trial/context.ts';
import type { TestProfile } from '../trial/profile.ts';
import type { Trial } from '../trial/trial.ts';
import { isMissed } from '../verdict/grading.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Draft, DraftContext } from './drafts.ts';
import { withTests } from './placing.ts';

export interface ProofContext {
  /** Its code holds only the mutants that are to be proven. */
  trial: TrialContext;
  plan: Plan;
  step: FastStep;
  proving: Proving;
  sources: Parsed[];
  /** What a test could call in them. */
  targets: Target[];
  /** The test files as the user has them, and the ids of their tests. */
  tests: Parsed[];
  known: Set<string>;
  /** The file that the runner loads for a test file: itself, or what a build makes of it. */
  runsAs(path: string): string;
  /** Those of the tests that the baseline ran. */
  ran: TestProfile[];
  /** Whether the tests run a function of this name in a target's file. */
  isRun(target: Target, member: string): boolean;
}

/** Each test file as it would stand with these drafts in place. */
export function filesWith(drafts: Draft[], { trial, tests }: ProofContext): Promise<Source[]> {
  const byFile = [...groupBy(drafts, ({ file }) => file)];
  const textOf = (path: string): Source | undefined => tests.find(({ source }) => source.path === path)?.source;
  return Promise.all(
    byFile.map(([path, own]) =>
      withTests(
        trial.language,
        path,
        textOf(path),
        own.map(({ test }) => test),
      ),
    ),
  );
}

/** For a first run with drafts, any of which may wait for ever. Each is taken to cost as much as the slowest test. */
export function deadlineWith(drafts: Draft[], { ran }: ProofContext, startMs: number): number {
  const times = ran.map(({ ms }) => ms);
  return startMs + deadlineFor(sum(times) + drafts.length * times.reduce((a, b) => Math.max(a, b), 0));
}

export function draftContextOf({ proving, trial, step, sources, targets, tests }: ProofContext): DraftContext {
  return { proving, root: trial.jail.root, framework: step.runner.framework, sources, targets, tests };
}

export function missedIn({ context, tally }: Trial): Mutant[] {
  return context.board.files.flatMap(({ mutants }) =>
    mutants.filter((each) => isMissed(tally.results.get(each) ?? { outcome: 'unmeasured' })),
  );
}

/** The file that a build made this one from: the one of that name whose folders are most alike, less the outermost. */
export function sourceOfBuilt(path: string, own: string[]): string | undefined {
  const partsOf = (file: string): string[] =>
    file
      .replace(/\.\w+$/, '')
      .split('/')
      .reverse();
  const [wanted, isBuilt] = [partsOf(path), /(^|\/)(dist|build|out|lib|compiled)\//.test(path) || !own.includes(path)];
  const likeness = (file: string): number => [...partsOf(file), ''].findIndex((part, index) => part !== wanted[index]);
  const isSource = (file: string): boolean =>
    file !== path && likeness(file) > 0 && (isBuilt || likeness(file) === wanted.length);
  return own.filter(isSource).sort((a, b) => likeness(b) - likeness(a))[0];
}

/** The context, or the reason that there can be none. */
export async function proofContextFor(
  { context: given, plan, steps, tally }: Trial,
  missed: Mutant[],
): Promise<ProofContext | string> {
  const { jail, language } = given;
  const { step, fast, context = given } = steps.find((each) => each.fast) ?? {};
  const { proving } = language;
  if (missed.length === 0 || !proving) return `Corral cannot write tests in ${language.name}`;
  if (!step || !hasRunner(step) || !fast) return 'tests are written only for a framework that Corral has a runner for';

  const wanted = new Set(missed);
  const board = context.board.narrowedTo((each) => wanted.has(each));
  const ids = fast.groups.flatMap(({ group }) => [...group.tests.values(), ...group.setAside].map(({ id }) => id));
  const run = new Set(
    [...tally.results].flatMap(([{ file, function: name }, { outcome }]) =>
      outcome === 'killed' ? (name?.split(/[.#:]/).map((part) => `${file} ${part}`) ?? []) : [],
    ),
  );
  const [known, files] = [new Set(ids.map(showTest)), ids.map(({ file }) => file)];
  const parse = async (source: Source): Promise<Parsed> => ({ source, root: await proving.parse(source) });
  const isTestFile = (path: string): boolean =>
    language.extensions.some((each) => path.endsWith(each)) &&
    !path.startsWith('..') &&
    jail.has(path) &&
    !board.files.some(({ source }) => source.path === path);
  const own = codeFiles(jail.root);
  const [isOwn, builtAs] = [new Set(own), new Map<string, string>()];
  for (const path of unique(files).filter((each) => languageOf(each))) {
    const origin = sourceOfBuilt(path, own);
    if (origin !== undefined && (!isOwn.has(path) || /\.[cm]?ts$/.test(origin))) builtAs.set(origin, path);
  }
  const built = new Set(builtAs.values());
  const paths = unique([...files.filter((path) => !built.has(path)), ...builtAs.keys(), ...(step.runner.testFiles ?? [])])
    .filter(isTestFile)
    .sort(compareText);
  if (known.size > 0 && builtAs.size === 0 && files.every((path) => languageOf(path) && !isOwn.has(path)))
    return 'the tests that ran are the output of a build, and their source was not found';
  const tests = await mapInTurns(paths, (path) => parse(new Source(path, jail.read(path))).catch(unlessTooDeep));
  const sources = await mapInTurns(board.files, ({ source }) => parse(source));
  return {
    trial: { ...context, board },
    plan,
    step,
    proving,
    sources,
    targets: proving.targets(sources, jail.root),
    tests: tests.filter((each) => each !== undefined),
    known,
    runsAs: (path) => builtAs.get(path) ?? path,
    isRun: ({ file }, member) => run.has(`${file} ${member}`),
    ran: fast.groups.flatMap(({ group }) => [...group.tests.values()]),
  };
}
