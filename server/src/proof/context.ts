/** What it takes to write and check tests for a trial's missed mutants. */
import { join } from 'node:path';
import { isFile } from '../jail/paths.ts';
import type { Plan, Runner, Step } from '../languages/language.ts';
import type { Parsed, Proving } from '../languages/proving.ts';
import { languageOf } from '../languages/registry.ts';
import { type Mutant, narrowed } from '../mutation/plant.ts';
import { Switchboard } from '../mutation/switchboard.ts';
import { codeFiles } from '../project/files.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import type { Bench } from '../trial/bench.ts';
import { fileOfTest } from '../trial/protocol.ts';
import type { Trial } from '../trial/trial.ts';
import { compareText, unique } from '../support/collections.ts';
import { isMissed } from '../verdict/grading.ts';
import type { DraftContext } from './drafts.ts';

export interface ProofContext {
  /** Its code holds only the mutants that are to be proven. */
  bench: Bench;
  plan: Plan;
  step: Step & { runner: Runner };
  proving: Proving;
  sources: Parsed[];
  /** The test files as the user has them, and the ids of their tests. */
  tests: Parsed[];
  known: Set<string>;
}

export function draftContextOf({ proving, bench, step, sources, tests }: ProofContext): DraftContext {
  return { proving, root: bench.jail.root, framework: step.runner.framework, sources, tests };
}

export function missedIn({ bench, tally }: Trial): Mutant[] {
  return bench.board.files.flatMap(({ mutants }) =>
    mutants.filter((each) => isMissed(tally.resultOf(each) ?? { outcome: 'unmeasured' })),
  );
}

/** The context, or the reason that there can be none. */
export async function proofContextFor({ bench, plan, steps }: Trial, missed: Mutant[]): Promise<ProofContext | string> {
  const { jail, language } = bench;
  const { step, warm } = steps.find((each) => each.warm) ?? {};
  const { proving } = language;
  if (missed.length === 0 || !proving) return `Corral cannot write tests in ${language.name}`;
  if (!step?.runner || !warm) return 'tests are written only for a framework that Corral has a runner for';

  const wanted = new Set(missed);
  const board = new Switchboard(bench.board.files.map((file) => narrowed(file, (each) => wanted.has(each))));
  const known = new Set(warm.units.flatMap((unit) => [...unit.tests.keys()]));
  const parse = async (source: Source): Promise<Parsed> => ({ source, root: await proving.parse(source) });
  const isTestFile = (path: string): boolean =>
    language.extensions.some((each) => path.endsWith(each)) &&
    !path.startsWith('..') &&
    isFile(join(jail.root, path)) &&
    !board.files.some(({ source }) => source.path === path);
  const paths = unique([...[...known].map(fileOfTest), ...(step.runner.testFiles ?? [])])
    .filter(isTestFile)
    .sort(compareText);
  const own = new Set(codeFiles(jail.root));
  if (known.size > 0 && [...known].map(fileOfTest).every((path) => languageOf(path) && !own.has(path)))
    return 'the tests that ran are the output of a build, so a new one has no place to go';
  const tests = await Promise.all(paths.map((path) => parse(new Source(path, jail.read(path))).catch(unlessTooDeep)));
  return {
    bench: { ...bench, board, paddock: undefined, recall: undefined },
    plan,
    step: { ...step, runner: step.runner },
    proving,
    sources: await Promise.all(board.files.map(({ source }) => parse(source))),
    tests: tests.filter((each) => each !== undefined),
    known,
  };
}
