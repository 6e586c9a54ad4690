/** Makes drafts of what a round of experiments found: for each mutant the best few, since the checker may turn one down. */
import { mentions } from '../../languages/editing.ts';
import type { Fact } from '../../languages/growing.ts';
import type { WrittenTest } from '../../languages/proving.ts';
import type { Mutant } from '../../mutation/plant.ts';
import { unique, groupBy } from '../../support/collections.ts';
import { giveWay } from '../../support/turns.ts';
import { wordsIn } from '../../support/words.ts';
import type { ShownWitness } from '../../verdict/verdict.ts';
import { BY_SEARCH, type Draft } from '../drafts.ts';
import { type Experiment, operandsIn } from './experiment.ts';
import { type Finding, findingsIn, type Judging } from './findings.ts';
import type { GrowingLanguage } from './host.ts';
import type { Run, Traced } from './lab.ts';
import { mockIn, outcomeOf } from './names.ts';
import { rowFor } from './rows.ts';
import { valueIn } from './sightings.ts';
import { asAssertion, asRow, asVariant } from './writing.ts';

const [ALTERNATIVES, MOST_ASSERTIONS] = [2, 3];
/** How much worse an assertion may read, if it saves writing another. */
const WORTH_SHARING = 0.8;
/** Two words are taken for one if they begin with the same few letters. */
const STEM = 4;
/** A copy that only "sets" a field or "calls" a mock reads as an accident of its input. */
const TELLING_OUTCOME = /^(throws|fails|succeeds|returns|responds|omits|leaves|gives|does not call)/;
const FILLER = /^(test|should|with|when|that|expect|assert|returns?|equals?|true|false|self|this)$/;

export interface Option {
  traced: Traced;
  /** Undefined for a row, whose test has its own assertions. */
  findings: Finding[] | undefined;
  claims: Map<Mutant, ShownWitness | undefined>;
  cost: number;
}

/** Undefined unless the row would fail on the mutant, once it expects what the code does today. */
function witnessOfRow(
  { experiment, sightings, passed, again }: Traced,
  mutated: Run,
  language: GrowingLanguage,
): { witness?: ShownWitness } | undefined {
  if (sightings.crashed || mutated.sightings.crashed || again?.passed !== passed) return undefined;
  const input = experiment.call ? `for ${experiment.call}` : experiment.change;
  for (const [index, { node, step }] of operandsIn(experiment, language).entries()) {
    const [today, theirs, later] = [sightings, mutated.sightings, again.sightings].map((each) => each.at(step, index)[0]);
    const shown = (text: string): string => `be ${language.proving.show(valueIn(text))}`;
    if (today && theirs && today !== theirs && today === later && !(passed && mutated.passed))
      return {
        witness: { call: `${node.text} ${input}`, today: shown(today), mutated: shown(theirs) },
      };
  }
  return passed && !mutated.passed ? {} : undefined;
}

/** Each mutant's best finding, or one nearly as good that serves more of them. */
function shared(found: Map<Mutant, Finding[]>): Map<Finding, Map<Mutant, ShownWitness>> {
  const keyOf = ({ step, written }: Finding): string => `${step} ${written.text}`;
  const near = [...found].flatMap(([mutant, all]) =>
    all.filter(({ cost }) => cost <= (all[0]?.cost ?? 0) + WORTH_SHARING).map((finding) => ({ mutant, finding })),
  );
  const chosen = new Map<Finding, Map<Mutant, ShownWitness>>();
  for (let left = near; left.length > 0;) {
    const [best = []] = [...groupBy(left, ({ finding }) => keyOf(finding)).values()].sort(
      (a, b) => b.length - a.length || (a[0]?.finding.cost ?? 0) - (b[0]?.finding.cost ?? 0),
    );
    const claims = new Map(best.map(({ mutant, finding }) => [mutant, finding.witness]));
    if (best[0]) chosen.set(best[0].finding, claims);
    left = left.filter(({ mutant }) => !claims.has(mutant));
  }
  return chosen;
}

/** `all` holds the run of the test that the experiment was made from. */
export function optionsIn(traced: Traced, judging: Judging, all: Traced[]): Option[] {
  const unchanged = all.find(({ experiment }) => experiment.kind === 'host' && experiment.origin === traced.experiment.origin);
  const [{ experiment, mutated }, { language }] = [traced, judging];
  if (mutated.size === 0) return [];
  if (experiment.kind === 'row') {
    const told = [...mutated].flatMap(([mutant, run]) =>
      [witnessOfRow(traced, run, language) ?? []].flat().map(({ witness }) => [mutant, witness] as const),
    );
    return told.length === 0 ? [] : [{ traced, findings: undefined, claims: new Map(told), cost: experiment.cost + 0.5 }];
  }
  // That a guard's condition was worked out is no test of the code behind it.
  const isEvasion = ({ fact }: Finding, mutant: Mutant): boolean => {
    const [guard, mock] = [judging.guardOf(mutant), mockIn(fact)];
    return guard !== undefined && mock !== undefined && (experiment.kind === 'host' || mentions(guard, mock) > 0);
  };
  const chosen = [
    ...shared(
      new Map(
        [...mutated].map(([mutant, run]) => [
          mutant,
          findingsIn(traced, run, judging, unchanged).filter(
            (each) => !isEvasion(each, mutant) && fitsItsTest(each, experiment, judging.topicOf(mutant)),
          ),
        ]),
      ),
    ),
  ];
  const groups = groupBy(chosen, ([finding]) =>
    experiment.kind === 'host' ||
    finding.fact.check.kind === 'throws' ||
    (finding.isResult && language.growing.observer.isCompiled)
      ? finding
      : finding.step,
  );
  return [...groups.values()].map((all) => {
    const own = all.sort(([a], [b]) => a.cost - b.cost).slice(0, MOST_ASSERTIONS);
    const findings = own.map(([finding]) => finding);
    return {
      traced,
      findings,
      claims: new Map(own.flatMap(([, claims]) => [...claims])),
      cost: experiment.cost + Math.max(...findings.map(({ cost }) => cost)),
    };
  });
}

/** The best few of each kind for each of these mutants. */
function stillWanted(options: Option[], open: Mutant[]): Option[] {
  const [wanted, served] = [new Set(open), new Map<string, number>()];
  return options
    .filter(({ claims }) => [...claims.keys()].some((mutant) => wanted.has(mutant)))
    .sort((a, b) => a.cost - b.cost || b.claims.size - a.claims.size)
    .filter(({ claims, traced }) => {
      const keys = [...claims.keys()].filter((mutant) => wanted.has(mutant)).map(({ id }) => `${id} ${traced.experiment.kind}`);
      const isWanted = keys.some((key) => (served.get(key) ?? 0) < ALTERNATIVES);
      for (const key of isWanted ? keys : []) served.set(key, (served.get(key) ?? 0) + 1);
      return isWanted;
    });
}

/** Such as `response[2]`, or a whole list that mixes kinds. A reader cannot tell what it is about. */
function pinsByPosition({ path, found }: Fact): boolean {
  if (path.some(({ of }) => of.t === 'mock')) return false;
  const isMixed = found.t === 'list' && unique(found.v.map(({ t }) => t)).length > 1;
  return isMixed || path.some(({ key, of }) => typeof key === 'number' && of.t === 'list');
}

/**
 * A changed copy needs an outcome that its name can tell. An assertion joins only a test whose name speaks of the faulty code,
 * and not one that is named for the one thing that it checks.
 */
function fitsItsTest({ written, fact, isResult, step }: Finding, { test, origin, kind }: Experiment, topic: string): boolean {
  if (kind === 'copy') return TELLING_OUTCOME.test(outcomeOf(fact, isResult) ?? '');
  if (pinsByPosition(fact)) return false;
  // A test that expects an error is about what that error says.
  const { assertion, bound = [] } = test.steps[step] ?? {};
  if (assertion?.throws && bound.some(({ text }) => fact.subject.startsWith(text))) return true;
  const title = wordsIn(origin.host.title.text).filter((word) => word.length >= STEM && !FILLER.test(word));
  const isNamed = (word: string): boolean => word.length >= STEM && title.some((each) => each.startsWith(word.slice(0, STEM)));
  const endsWithName = (code: string): boolean => /[.[]/.test(code) && isNamed(wordsIn(code).at(-1) ?? '');
  const assertions = test.steps.flatMap((each) => each.assertion ?? []);
  const isNarrow = assertions.some(({ throws, actuals }) => throws === true || actuals.some(({ text }) => endsWithName(text)));
  return isNarrow && !test.table ? endsWithName(written.actual) : wordsIn(`${topic} ${written.text}`).some(isNamed);
}

async function testsFor({ traced, findings }: Option, { styleOf, language }: Judging): Promise<(WrittenTest | undefined)[]> {
  const { experiment, passed, sightings } = traced;
  const style = styleOf(experiment);
  if (!findings) {
    const row = rowFor(experiment, passed ? undefined : sightings, language);
    return row === undefined ? [] : [asRow(experiment, row, language)];
  }
  const { steps } = experiment.test;
  if (experiment.kind === 'host') return findings.map((finding) => asAssertion(experiment, finding, style, language));
  const calleeAt = (index: number): string | undefined => steps[index]?.action?.text.split('(')[0];
  const repeats = [...steps.keys()].filter(
    (index) =>
      steps[index]?.assertion ?? (steps[index]?.bound.length === 0 && calleeAt(index) === calleeAt(findings[0]?.step ?? -1)),
  );
  // A copy is tried without the calls that only repeat its last, and whole.
  return Promise.all([repeats, []].map((dropped) => asVariant(experiment, findings, dropped, style, language)));
}

export async function draftsFrom(options: Option[], open: Mutant[], judging: Judging): Promise<Draft[]> {
  const drafts = new Map<string, Draft>();
  for (const option of stillWanted(options, open)) {
    await giveWay();
    const { cost, traced } = option;
    const claims = new Map([...option.claims].filter(([mutant]) => open.includes(mutant)));
    const file = traced.experiment.origin.file.source.path;
    for (const [rank, test] of (await testsFor(option, judging)).entries()) {
      const lines = test?.form === 'variant' ? test.source.split('\n').length : 0;
      if (test && !drafts.has(file + test.source))
        drafts.set(file + test.source, { file, test, author: BY_SEARCH, claims, cost: cost + lines / 20 + rank });
    }
  }
  return [...drafts.values()];
}
