/** Reads the project's tests as origins of experiments, each once. */
import { hanging, indentOfNode, rewritten } from '../../languages/editing.ts';
import type { Parsed } from '../../languages/proving.ts';
import { withLineEnds } from '../../syntax/line-ends.ts';
import { groupBy, unique } from '../../support/collections.ts';
import type { TestProfile } from '../../trial/profile.ts';
import type { ProofContext } from '../context.ts';
import type { Origin } from './experiment.ts';
import { actionIn, GETTER, type GrowingLanguage, type Host, hostIn, isCall } from './host.ts';

const [LONGEST_TEST, LONGEST_READING, MOST_GETTERS] = [40_000, 70, 12];

/** A line of a long string that stands further left than its test would change if the test were moved. */
function canBeCopied({ whole }: Host): boolean {
  return whole.text.length < LONGEST_TEST && hanging(rewritten(whole), indentOfNode(whole)) === withLineEnds(whole.text, '\n');
}

/** By frequency. */
function ranked(texts: string[]): string[] {
  return [...groupBy(texts, (text) => text)].sort(([, a], [, b]) => b.length - a.length).map(([text]) => text);
}

async function originsIn(
  file: Parsed,
  { ran, trial, runsAs }: ProofContext,
  language: GrowingLanguage,
  ownGetters: string[],
): Promise<Origin[]> {
  const own = ran.filter(({ id }) => id.file === runsAs(file.source.path));
  const declared = await Promise.all(
    own.map(async (run) => ({ run, test: await trial.declarations.of({ ...run.id, file: file.source.path }) })),
  );
  const hosts = [...groupBy(declared, ({ test }) => test?.start).values()].flatMap((same) => {
    const test = same[0]?.test;
    const host = test && !test.isProperty ? hostIn(file.root, language, test) : undefined;
    return host && canBeCopied(host) ? { host, runs: same.map(({ run }) => run) } : [];
  });
  const actuals = hosts.flatMap(({ host }) => host.steps.flatMap(({ assertion }) => assertion?.actuals ?? []));
  const calls = actuals
    .flatMap((actual) => actual.findAll((node) => isCall(node, language)))
    .flatMap((node) => language.proving.call(node) ?? []);
  const getters = unique([
    ...ownGetters,
    ...ranked(calls.filter(({ name, args }) => args.length === 0 && GETTER.test(name)).map(({ name }) => name)),
  ]);
  const readings = actuals.filter(
    (each) =>
      each.text.length <= LONGEST_READING &&
      !/\n|\bawait\b|readouterr|^screen\b|[=<>]/.test(each.text) &&
      !actionIn(each, language),
  );
  return hosts.map((each) => ({
    ...each,
    file,
    readings: ranked(readings.map(({ text }) => text)),
    getters: getters.slice(0, MOST_GETTERS),
  }));
}

/** `functions` are the names of those that have missed mutants: the getters among them are called too. */
export function originFinder(
  context: ProofContext,
  language: GrowingLanguage,
  functions: string[],
): (test: TestProfile) => Promise<Origin | undefined> {
  const ownGetters = unique(
    functions.map((name) => name.split(/[.#]/).at(-1) ?? '').filter((name) => GETTER.test(name) && /\w\W?[A-Z_?]/.test(name)),
  );
  const byFile = new Map<string, Promise<Origin[]>>();
  return async (test) => {
    const file = context.tests.find(({ source }) => context.runsAs(source.path) === test.id.file);
    if (!file) return undefined;
    const origins = byFile.get(test.id.file) ?? originsIn(file, context, language, ownGetters);
    byFile.set(test.id.file, origins);
    return (await origins).find(({ runs }) => runs.includes(test));
  };
}
