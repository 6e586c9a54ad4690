/** What it takes to write and check tests for a trial's missed mutants. */
import type { Step, Plan } from '../languages/language.ts';
import type { Parsed, Proving, Target } from '../languages/proving.ts';
import { languageOf } from '../languages/registry.ts';
import type { Mutant } from '../mutation/plant.ts';
import { codeFiles } from '../project/files.ts';
import { deadlineFor } from '../runner/limits.ts';
import { type FastStep, hasRunner } from '../runner/open-pool.ts';
import { without, compareText, groupBy, sum, unique } from '../support/collections.ts';
import { mapInTurns } from '../support/turns.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import type { TrialContext } from '../trial/context.ts';
import type { GroupProfile, TestProfile } from '../trial/profile.ts';
import type { StepResult } from '../trial/step-result.ts';
import type { Trial } from '../trial/trial.ts';
import { isMissed } from '../verdict/grading.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Draft, DraftContext } from './drafts.ts';
import { withTests } from './placing.ts';

/** What the checker needs. It works with any test command. */
export interface CheckContext {
  /** Its code holds only the mutants that are to be proven. */
  trial: TrialContext;
  plan: Plan;
  /** It has a runner only if the trial could use that. */
  step: Step;
  /** The groups of tests as the baseline ran them. There are none on the cold path. */
  groups: GroupProfile[];
  /** The ids of the tests that exist. */
  known: Set<string>;
  ran: TestProfile[];
  /** The file that the runner loads for a test file: itself, or what a build makes of it. */
  runsAs(path: string): string;
  /** The test files that the runner named, as the user has them. */
  testFiles: string[];
}

/** What the built-in search needs besides. */
export interface ProofContext extends CheckContext {
  step: FastStep;
  proving: Proving;
  sources: Parsed[];
  /** What a test could call in them. */
  targets: Target[];
  tests: Parsed[];
  /** Whether the tests run a function of this name in a target's file. */
  isRun(target: Target, member: string): boolean;
}

/** Undefined for a file that does not exist yet. */
export function fileAt(path: string, { trial: { jail } }: CheckContext): Source | undefined {
  return jail.has(path) ? new Source(path, jail.read(path)) : undefined;
}

/** Each test file as it would stand with these drafts in place. */
export function filesWith(drafts: Draft[], context: CheckContext): Promise<Source[]> {
  return mapInTurns(
    groupBy(drafts, ({ file }) => file),
    ([path, own]) =>
      withTests(
        path,
        fileAt(path, context),
        own.map(({ test }) => test),
      ),
  );
}

/** For a first run with drafts, any of which may wait for ever. Each is taken to cost as much as the slowest test. */
export function deadlineWith(drafts: Draft[], { ran }: CheckContext, startMs: number): number {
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

/** By the path of its source, each test file that ran as the output of a build. */
function builtFilesAmong(files: string[], own: string[]): Map<string, string> {
  const builtAs = new Map<string, string>();
  for (const path of files.filter((each) => languageOf(each))) {
    const origin = sourceOfBuilt(path, own);
    if (origin !== undefined && (!own.includes(path) || /\.[cm]?ts$/.test(origin))) builtAs.set(origin, path);
  }
  return builtAs;
}

/** Of a plan's steps it takes one that loads the code, and has a runner if any does. */
export function checkContextFor({ plan, steps }: Trial, missed: Mutant[]): CheckContext {
  const scoreOf = ({ fast, loaded }: StepResult): number => 2 * Number(loaded.size > 0) + Number(fast !== undefined);
  const { step, fast, context } = steps.reduce((best, each) => (scoreOf(each) > scoreOf(best) ? each : best));
  const { jail } = context;
  const wanted = new Set(missed);
  const board = context.board.narrowedTo((each) => wanted.has(each));
  const groups = fast?.groups.map(({ group }) => group) ?? [];
  const ids = groups.flatMap(({ tests, setAside }) => [...tests.values(), ...setAside].map(({ id }) => id));
  const own = codeFiles(jail.root);
  const ranFiles = unique(ids.map(({ file }) => file));
  const builtAs = builtFilesAmong(ranFiles, own);
  const named = [...without(ranFiles, builtAs.values()), ...builtAs.keys(), ...(step.runner?.testFiles ?? [])];
  const isAudited = (path: string): boolean => board.files.some(({ source }) => source.path === path);
  return {
    trial: { ...context, board },
    plan,
    step: fast ? step : { ...step, runner: undefined },
    groups,
    known: new Set(ids.map(showTest)),
    ran: groups.flatMap(({ tests }) => [...tests.values()]),
    runsAs: (path) => builtAs.get(path) ?? path,
    testFiles: unique(named)
      .filter((path) => own.includes(path) && !isAudited(path))
      .sort(compareText),
  };
}

/** The context, or the reason that there can be none. */
export async function proofContextFor(trial: Trial, missed: Mutant[]): Promise<ProofContext | string> {
  const context = checkContextFor(trial, missed);
  const { step, testFiles, ran } = context;
  const { jail, language, board } = context.trial;
  const { proving } = language;
  if (!proving || !hasRunner(step)) return 'with this test command, only a model can write a test';
  if (testFiles.length === 0 && ran.length > 0 && ran.every(({ id }) => languageOf(id.file)))
    return 'the tests that ran are the output of a build, and their source was not found';

  const killed = [...trial.tally.results].flatMap(([mutant, { outcome }]) => (outcome === 'killed' ? mutant : []));
  const run = new Set(killed.flatMap(({ file, function: name }) => name?.split(/[.#:]/).map((part) => `${file} ${part}`) ?? []));
  const parse = async (source: Source): Promise<Parsed> => ({ source, root: await proving.parse(source) });
  const paths = testFiles.filter((path) => languageOf(path) === language);
  const tests = await mapInTurns(paths, (path) => parse(new Source(path, jail.read(path))).catch(unlessTooDeep));
  const sources = await mapInTurns(board.files, ({ source }) => parse(source));
  return {
    ...context,
    step,
    proving,
    sources,
    targets: proving.targets(sources, jail.root),
    tests: tests.filter((each) => each !== undefined),
    isRun: ({ file }, member) => run.has(`${file} ${member}`),
  };
}
