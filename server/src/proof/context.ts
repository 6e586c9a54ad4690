/** What it takes to write and check tests for a trial's missed mutants. */
import { join } from 'node:path';
import { isFile } from '../jail/paths.ts';
import type { Plan } from '../languages/language.ts';
import type { Parsed, Proving } from '../languages/proving.ts';
import { languageOf } from '../languages/registry.ts';
import type { Mutant } from '../mutation/plant.ts';
import { codeFiles } from '../project/files.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { type FastStep, hasRunner } from '../runner/open-pool.ts';
import type { TrialContext } from '../trial/context.ts';
import type { Trial } from '../trial/trial.ts';
import { showTest } from '../verdict/test-id.ts';
import { compareText, unique } from '../support/collections.ts';
import { isMissed } from '../verdict/grading.ts';
import type { DraftContext } from './drafts.ts';

export interface ProofContext {
  /** Its code holds only the mutants that are to be proven. */
  trial: TrialContext;
  plan: Plan;
  step: FastStep;
  proving: Proving;
  sources: Parsed[];
  /** The test files as the user has them, and the ids of their tests. */
  tests: Parsed[];
  known: Set<string>;
}

export function draftContextOf({ proving, trial, step, sources, tests }: ProofContext): DraftContext {
  return { proving, root: trial.jail.root, framework: step.runner.framework, sources, tests };
}

export function missedIn({ context, tally }: Trial): Mutant[] {
  return context.board.files.flatMap(({ mutants }) =>
    mutants.filter((each) => isMissed(tally.results.get(each) ?? { outcome: 'unmeasured' })),
  );
}

/** The context, or the reason that there can be none. */
export async function proofContextFor({ context: given, plan, steps }: Trial, missed: Mutant[]): Promise<ProofContext | string> {
  const { jail, language } = given;
  const { step, fast, context = given } = steps.find((each) => each.fast) ?? {};
  const { proving } = language;
  if (missed.length === 0 || !proving) return `Corral cannot write tests in ${language.name}`;
  if (!step || !hasRunner(step) || !fast) return 'tests are written only for a framework that Corral has a runner for';

  const wanted = new Set(missed);
  const board = context.board.narrowedTo((each) => wanted.has(each));
  const ids = fast.groups.flatMap(({ group }) => [...group.tests.values(), ...group.setAside].map(({ id }) => id));
  const [known, ran] = [new Set(ids.map(showTest)), ids.map(({ file }) => file)];
  const parse = async (source: Source): Promise<Parsed> => ({ source, root: await proving.parse(source) });
  const isTestFile = (path: string): boolean =>
    language.extensions.some((each) => path.endsWith(each)) &&
    !path.startsWith('..') &&
    isFile(join(jail.root, path)) &&
    !board.files.some(({ source }) => source.path === path);
  const paths = unique([...ran, ...(step.runner.testFiles ?? [])])
    .filter(isTestFile)
    .sort(compareText);
  const own = new Set(codeFiles(jail.root));
  if (known.size > 0 && ran.every((path) => languageOf(path) && !own.has(path)))
    return 'the tests that ran are the output of a build, so a new one has no place to go';
  const tests = await Promise.all(paths.map((path) => parse(new Source(path, jail.read(path))).catch(unlessTooDeep)));
  return {
    trial: { ...context, board },
    plan,
    step,
    proving,
    sources: await Promise.all(board.files.map(({ source }) => parse(source))),
    tests: tests.filter((each) => each !== undefined),
    known,
  };
}
