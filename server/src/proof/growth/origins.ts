/** Reads the project's tests as origins of experiments, each once. */
import { hanging, indentOfNode, mentions, rewritten } from '../../languages/editing.ts';
import type { Parsed } from '../../languages/proving.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { withLineEnds } from '../../syntax/line-ends.ts';
import type { TestProfile } from '../../trial/profile.ts';
import type { ProofContext } from '../context.ts';
import type { Origin } from './experiment.ts';
import { GETTER, type GrowingLanguage, type Host, hostIn, isCall } from './host.ts';

const LONGEST_TEST = 40_000;
const MOST_GETTERS = 12;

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
  return hosts.map((each) => ({
    ...each,
    file,
    getters: getters.slice(0, MOST_GETTERS),
  }));
}

export class Origins {
  private readonly byFile = new Map<Parsed, Promise<Origin[]>>();
  /** Those among the functions that the board switches. They are called too. */
  private readonly ownGetters: string[];

  constructor(
    private readonly context: ProofContext,
    private readonly language: GrowingLanguage,
  ) {
    const functions = context.trial.board.files.flatMap(({ mutants }) => mutants.flatMap((mutant) => mutant.function ?? []));
    const names = functions.map((name) => name.split(/[.#]/).at(-1) ?? '');
    this.ownGetters = unique(names.filter((name) => GETTER.test(name) && /\w\W?[A-Z_?]/.test(name)));
  }

  async of(test: TestProfile): Promise<Origin | undefined> {
    const file = this.context.tests.find(({ source }) => this.context.runsAs(source.path) === test.id.file);
    return file && (await this.in(file)).find(({ runs }) => runs.includes(test));
  }

  /** Those that name a function. */
  async calling(name: string): Promise<Origin[]> {
    const files = this.context.tests.filter(({ source }) => source.text.includes(name));
    return (await Promise.all(files.map((file) => this.in(file))))
      .flat()
      .filter(({ host }) => mentions(host.body.text, name) > 0);
  }

  in(file: Parsed): Promise<Origin[]> {
    const origins = this.byFile.get(file) ?? originsIn(file, this.context, this.language, this.ownGetters);
    this.byFile.set(file, origins);
    return origins;
  }
}
