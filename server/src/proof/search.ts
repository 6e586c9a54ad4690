/** Looks for witnesses: calls whose result differs between the code and a mutant. Seeded, and bounded by counts. */
import pLimit from 'p-limit';
import type { Expectation } from '../languages/proving.ts';
import { append, groupBy } from '../support/collections.ts';
import { mapInTurns } from '../support/turns.ts';
import type { Budget } from '../trial/budget.ts';
import { type Call, keyOf, type Observation } from '../verdict/values.ts';
import type { Caller } from './caller.ts';
import { costOfExpectation, expectationFrom } from './difference.ts';
import type { Evaluator } from './evaluator.ts';
import type { Random } from './random.ts';
import type { Focus } from './seeds.ts';

const ROUNDS = 7;
const SHARE_FOR_FINDING = 0.6;
const AT_ONCE = 4;
const CALLS_PER_MUTANT = 60;
const MOST_CALLS_PER_ROUND = 5000;
const TRIES_PER_ROUND = 200;
const SHRINKING = { rounds: 6, calls: 60 };
/** A call that costs more than this is too strange to put in anyone's suite. */
const DEAREST = 16;
const KEPT_WITNESSES = 3;
/** How much less readable a test may be, if it saves writing another. */
export const WORTH_SHARING = 2;

/** A call, and what it does on the unchanged code. */
export interface Trace {
  caller: Caller;
  call: Call;
  cost: number;
  today: Observation;
  text: string;
  reached: Set<number>;
}

export interface Witness {
  trace: Trace;
  mutated: Observation;
  expectation: Expectation;
  cost: number;
  /** The texts that the mutant's own code looks for. */
  cues: string[];
}

/** One missed mutant's side of the search. */
export interface Sought {
  number: number;
  file: string;
  function: string | null;
  foci: Focus[];
  tries: number;
  /** Cheapest first. */
  witnesses: Witness[];
}

/** A few at a time, so that none begins once the budget is spent. */
async function eachWithin(budget: Budget, all: Sought[], task: (sought: Sought) => Promise<void>): Promise<void> {
  const inTurn = pLimit(AT_ONCE);
  await Promise.all(all.map((sought) => inTurn(() => (budget.isSpent ? undefined : task(sought)))));
}

export class Search {
  private readonly seen = new Set<string>();
  private readonly atLoad = new Set<number>();
  /** For each switch and probe, a few of the calls that reach it. New calls are varied from these. */
  private readonly reaching = new Map<number, Trace[]>();
  private readonly routes = new Set<string>();
  private readonly corpus: Trace[] = [];
  private callers: Caller[];

  constructor(
    private readonly evaluator: Evaluator,
    callers: Caller[],
    private readonly random: Random,
    /** Probes of statements that read the clock, chance or the machine. */
    private readonly impure: Set<number>,
    private readonly root: string,
  ) {
    this.callers = callers;
  }

  /** Looks for witnesses in the first part of the budget, and makes them simpler in the rest. */
  async run(allSought: Sought[], budget: Budget): Promise<void> {
    const finding = budget.part(SHARE_FOR_FINDING);
    let candidates = this.callers.flatMap((caller) => caller.seeds().map((call) => ({ caller, call })));
    for (let round = 0; round < ROUNDS && !finding.isSpent; round++) {
      const traces = await this.trace(candidates, round === 0);
      const open = allSought.filter(({ witnesses }) => (witnesses[0]?.cost ?? Infinity) > (round < 2 ? 0 : DEAREST));
      await eachWithin(finding, open, (sought) => this.pursue(sought, traces));
      const wanted = allSought.filter(({ witnesses }) => round < 1 || (witnesses[0]?.cost ?? Infinity) > DEAREST);
      candidates = await this.propose(wanted);
    }
    await this.shrink(allSought, budget);
    // One test can often serve several mutants, so each is shown the others' best calls.
    const leads = [...new Set(allSought.flatMap(({ witnesses }) => witnesses[0]?.trace ?? []))];
    await eachWithin(budget, allSought, (sought) => this.pursue(sought, leads, WORTH_SHARING));
    await this.dropUnsteady(allSought);
  }

  private async propose(allSought: Sought[]): Promise<{ caller: Caller; call: Call }[]> {
    const { random } = this;
    const each = Math.min(
      CALLS_PER_MUTANT * Math.max(1, Math.floor(10 / allSought.length)),
      Math.ceil(MOST_CALLS_PER_ROUND / allSought.length),
    );
    const proposed = await mapInTurns(allSought, ({ number, file, foci }) => {
      const local = this.corpus.filter(({ call }) => call.file === file);
      // Switches are numbered in source order, so where nothing reaches this one, its neighbours lead towards it.
      const nearest = [0, -1, -2, -3, 1, 2, -4, -5, -6]
        .map((offset) => this.reaching.get(number + offset))
        .find((traces) => traces?.length);
      const parents = (this.atLoad.has(number) ? undefined : nearest) ?? (local.length > 0 ? local : this.corpus);
      return Array.from({ length: each }).flatMap(() => {
        const parent = cheaper(random.pick(random.oneIn(6) ? local : parents), random.pick(parents));
        const focus = random.pick(foci);
        const caller = parent?.caller ?? random.pick(this.callers);
        if (!caller || !this.callers.includes(caller)) return [];
        let call = parent && !random.oneIn(12) ? caller.vary(parent.call, focus) : caller.invent(focus);
        while (random.oneIn(3)) call = caller.vary(call, focus);
        return [{ caller, call }];
      });
    });
    return proposed.flat();
  }

  /** Runs new calls on the unchanged code. Those that take a new route join the corpus. */
  private async trace(candidates: { caller: Caller; call: Call }[], reload = false, again = false): Promise<Trace[]> {
    const isNew = ({ caller, call }: (typeof candidates)[number]): boolean =>
      caller.allows(call) && (again || this.seen.size < this.seen.add(keyOf(call)).size);
    const unseen = (await mapInTurns(candidates, (each) => (isNew(each) ? [each] : []))).flat();
    const batches = [...groupBy(unseen, ({ call }) => call.file).values()].map(async (own) => {
      for (let left = own; left.length > 0;) {
        const { evaluations, atLoad, fatal } = await this.evaluator.evaluate(
          left.map(({ call }) => call),
          undefined,
          reload,
        );
        if (fatal === undefined) return { own: left, evaluations, atLoad };
        // A function that hangs or ends the process once would do so again.
        const culprit = left[fatal]?.caller;
        this.callers = this.callers.filter((caller) => caller !== culprit);
        left = culprit ? left.filter(({ caller }) => caller !== culprit) : [];
      }
      return { own: [], evaluations: [], atLoad: [] };
    });
    const traces: Trace[] = [];
    for (const { own, evaluations, atLoad } of await Promise.all(batches)) {
      if (reload) for (const number of atLoad) this.atLoad.add(number);
      await mapInTurns(own.entries(), ([index, { caller, call }]) => {
        const { observation, text = '', reached = [] } = evaluations[index] ?? {};
        const today = observation?.();
        if (!today || reached.some((number) => this.impure.has(number)) || text.includes(this.root)) return;
        const trace = { caller, call, today, text, reached: new Set(reached), cost: caller.costOf(call) };
        this.remember(trace);
        traces.push(trace);
      });
    }
    return traces;
  }

  private remember(trace: Trace): void {
    const isBroken = trace.today.result.t === 'error' && trace.today.result.native;
    const route = `${trace.caller.target.name} ${[...trace.reached].join()} ${Math.round(trace.cost)}`;
    if (isBroken || trace.cost > 2 * DEAREST || this.routes.has(route)) return;
    this.routes.add(route);
    this.corpus.push(trace);
    for (const number of trace.reached) append(this.reaching, number, trace);
  }

  private async pursue(sought: Sought, traces: Trace[], allowance = 0): Promise<void> {
    const reload = this.atLoad.has(sought.number);
    const best = (sought.witnesses[0]?.cost ?? Infinity) + allowance;
    // What is set up as a module loads may matter to any call that runs its code.
    const relevant = traces.filter(
      ({ reached, call, cost }) => cost < best && (reload ? call.file === sought.file : reached.has(sought.number)),
    );
    const chosen = (relevant.length > 0 || !reload ? relevant : traces.filter(({ cost }) => cost < best)).toSorted(
      (a, b) => a.cost - b.cost,
    );
    const stride = Math.ceil(chosen.length / (TRIES_PER_ROUND * (reload ? 2 : 1)));
    for (const own of groupBy(
      chosen.filter((_, index) => index % stride === 0),
      ({ call }) => call.file,
    ).values()) {
      const { evaluations } = await this.evaluator.evaluate(
        own.map(({ call }) => call),
        sought.number,
        reload,
      );
      sought.tries += own.length;
      own.forEach((trace, index) => {
        const mutated = evaluations[index]?.text === trace.text ? undefined : evaluations[index]?.observation();
        const expectation = mutated && expectationFrom(trace.today, mutated);
        if (!expectation) return;
        const cost = trace.cost + costOfExpectation(expectation) + detourOf(trace, sought);
        sought.witnesses.push({ trace, mutated, expectation, cost, cues: sought.foci[0]?.tokens ?? [] });
      });
    }
    sought.witnesses = sought.witnesses.sort((a, b) => a.cost - b.cost).slice(0, allowance > 0 ? undefined : KEPT_WITNESSES);
  }

  private async shrink(allSought: Sought[], budget: Budget): Promise<void> {
    const shrunk = new Set<Trace>();
    for (let round = 0; round < SHRINKING.rounds && !budget.isSpent; round++) {
      const leads = allSought.flatMap((sought) =>
        sought.witnesses[0] && !shrunk.has(sought.witnesses[0].trace) ? [{ sought, trace: sought.witnesses[0].trace }] : [],
      );
      const candidates = await mapInTurns(leads, ({ trace: { caller, call, cost } }) =>
        caller
          .simpler(call)
          .map((each) => ({ caller, call: each, cost: caller.costOf(each) }))
          .filter((each) => each.cost < cost)
          .sort((a, b) => a.cost - b.cost)
          .filter((_, index, all) => index % Math.ceil(all.length / SHRINKING.calls) === 0),
      );
      const distinct = new Map(candidates.flat().map((each) => [keyOf(each.call), each]));
      const traces = new Map((await this.trace([...distinct.values()], false, true)).map((trace) => [keyOf(trace.call), trace]));
      await Promise.all(
        leads.map(({ sought }, index) =>
          this.pursue(sought, candidates[index]?.flatMap(({ call }) => traces.get(keyOf(call)) ?? []) ?? []),
        ),
      );
      for (const { trace } of leads) shrunk.add(trace);
    }
  }

  /** A result that changes when the modules are loaded afresh depends on earlier calls, or on chance. */
  private async dropUnsteady(allSought: Sought[]): Promise<void> {
    const traces = new Map(
      allSought.flatMap(({ witnesses }) => witnesses.map(({ trace }) => [keyOf(trace.call), trace] as const)),
    );
    const again = new Map(
      (await this.trace([...traces.values()].reverse(), true, true)).map(({ call, today }) => [keyOf(call), keyOf(today)]),
    );
    for (const sought of allSought) {
      sought.witnesses = sought.witnesses.filter(
        ({ trace, cost }) => cost <= DEAREST && again.get(keyOf(trace.call)) === keyOf(trace.today),
      );
    }
  }
}

/** What shows through a function far from the fault is more likely an accident than a rule. */
function detourOf({ caller: { target } }: Trace, { file, function: name }: Sought): number {
  if (target.file !== file) return 3;
  return name === null || name.split(/[.#:]/).includes(target.name) ? 0 : 1.5;
}

function cheaper(a: Trace | undefined, b: Trace | undefined): Trace | undefined {
  return a && b && b.cost < a.cost - 1 ? b : a;
}
