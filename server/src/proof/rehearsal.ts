/**
 * The checks that workers make. All the drafts go into their files, and one pool runs them: with no fault, to drop those that
 * fail or upset another test, and then with each fault. A grown draft is tried as a copy of its test, under a name of its own.
 */
import pLimit from 'p-limit';
import type { WrittenTest, Parsed } from '../languages/proving.ts';
import { languageOf } from '../languages/registry.ts';
import type { Mutant } from '../mutation/plant.ts';
import { deadlineFor, stepLimitFor } from '../runner/limits.ts';
import { type FastStep, withPool, groupHolding } from '../runner/open-pool.ts';
import { Pool } from '../runner/pool.ts';
import { type TestResult, failuresIn } from '../runner/protocol.ts';
import { type Report, type Order, unhurried, Worker } from '../runner/worker.ts';
import { groupBy, without, halves, unique } from '../support/collections.ts';
import { mapInTurns } from '../support/turns.ts';
import { Source, type Splice } from '../syntax/source.ts';
import { HANG_MARGIN_MS } from '../trial/orders.ts';
import { leftOut, judges } from '../trial/profile.ts';
import { refusalIn } from '../verdict/refusal.ts';
import { showTest } from '../verdict/test-id.ts';
import { draftsBlamedBy } from './blame.ts';
import { CheckFindings } from './check-findings.ts';
import { catchersOf, type Runnable, hasPassed } from './claims.ts';
import { type CheckContext, fileAt, deadlineWith } from './context.ts';
import { copyOf, copyNumberIn } from './copies.ts';
import type { Draft } from './drafts.ts';
import { canGrow, type GrowingLanguage, hostFrom } from './growth/host.ts';
import { ownerOfTest, ownerOfSubtest } from './ownership.ts';
import { withTests, hostOf, editsAlone, besideHost } from './placing.ts';

const MORE_PASSES = 2;
/** Some frameworks start a process for each run. */
const START_MS = 30_000;
const FAILS = 'does not pass on the unchanged code';
const UPSETS = 'upsets the other tests of its file';
/** Shared examples are reported under the file that holds them, but run only when another file includes them. */
const SHARED_EXAMPLES = /(^|\/)(support|shared\w*)\//;
/** In these files a test that crashes ends the whole process. */
const CRASH_IS_FATAL = /\.go$/;

export interface Rehearsed {
  /** The drafts whose tests pass on the unchanged code. */
  passing: Draft[];
  catchers: Map<Mutant, Draft>;
}

/** The pool cannot go on with these drafts in it. `culprits` is empty where it is not known which are to blame. */
class Spoilt extends Error {
  constructor(
    readonly why: string,
    readonly output: string | undefined,
    readonly culprits: Draft[] = [],
  ) {
    super(why);
  }
}

/** The test files with each new test, and a copy for each grown draft, numbered by its place in the list. */
export function filesToRehearse(drafts: Draft[], context: CheckContext): Promise<Source[]> {
  const { language } = context.trial;
  return mapInTurns(
    groupBy(drafts, ({ file }) => file),
    async ([path, own]) => {
      const source = fileAt(path, context);
      const grown = own.filter(({ test }) => test.host);
      const splices: Splice[] = [];
      if (source && grown.length > 0 && canGrow(language)) {
        const file = { source, root: await language.proving.parse(source) };
        for (const draft of grown) splices.push(...(await copyFor(draft.test, drafts.indexOf(draft), file, language)));
      }
      const added = without(own, grown).map(({ test }) => test);
      return withTests(path, source, added, { splices, imports: grown.flatMap(({ test }) => test.imports) });
    },
  );
}

async function copyFor(test: WrittenTest, number: number, file: Parsed, language: GrowingLanguage): Promise<Splice[]> {
  const host = await hostOf(test, file, language);
  const copied = test.edit ? host : await hostFrom(test.source, file.source.path, language);
  const splices = test.edit ? host && editsAlone(host, test) : [];
  return host && copied && splices ? [besideHost(host, copyOf(copied, number, file, language, splices), true, language)] : [];
}

function joined(parts: Rehearsed[]): Rehearsed {
  return {
    passing: parts.flatMap(({ passing }) => passing),
    catchers: new Map(parts.toReversed().flatMap(({ catchers }) => [...catchers])),
  };
}

export class Rehearsal {
  constructor(
    private readonly context: CheckContext & { step: FastStep },
    private readonly mutants: Mutant[],
    private readonly findings: CheckFindings,
  ) {}

  /** One pool serves all, unless a draft spoils it, or adds to a test without giving the runner a name to report. */
  async run(drafts: Draft[], jobs = this.context.trial.jobs): Promise<Rehearsed> {
    if (drafts.length === 0) return joined([]);
    const files = await filesToRehearse(drafts, this.context);
    try {
      const { nameless, ...found } = await this.inOnePool(drafts, files, jobs);
      const limit = pLimit(jobs);
      return joined([found, ...(await Promise.all(nameless.map((draft) => limit(() => this.run([draft], 1)))))]);
    } catch (error) {
      const { why, output, culprits } =
        error instanceof Spoilt ? error : new Spoilt('does not build or load', refusalIn(error).reason.output);
      const named = culprits.length > 0 || why === UPSETS ? culprits : draftsBlamedBy(output ?? '', files, drafts);
      const blamed = drafts.length === 1 ? drafts : named;
      this.findings.reject(blamed, why, output);
      if (blamed.length > 0) return this.run(without(drafts, blamed), jobs);
      if (this.context.trial.budget.isSpent) return joined([]);
      return joined(await mapInTurns(halves(drafts), (half) => this.run(half, jobs)));
    }
  }

  private inOnePool(drafts: Draft[], files: Source[], jobs: number): Promise<Rehearsed & { nameless: Draft[] }> {
    const { trial, step } = this.context;
    const names = drafts.map(({ test }) => test.name);
    const runnable = (file: Source): Buffer => {
      const language = languageOf(file.path);
      const text = language?.proving?.selectable?.(file, names) ?? file.text;
      return file.encode(language?.cold.unchecked(text, file.path) ?? text);
    };
    const extraFiles = new Map(files.map((file) => [file.path, runnable(file)]));
    return withPool({ ...trial, extraFiles }, step, jobs, async (pool) => {
      const byFile = await Promise.all(files.map((file) => this.firstRuns(pool, file, drafts)));
      const runnables = byFile
        .flatMap((each) => each.runnables)
        .sort((a, b) => drafts.indexOf(a.draft) - drafts.indexOf(b.draft));
      const catchers = await catchersOf(this.mutants, runnables, { pool, board: trial.board, findings: this.findings });
      return { passing: runnables.map(({ draft }) => draft), catchers, nameless: byFile.flatMap((each) => each.nameless) };
    });
  }

  /** A file that the runner does not know, such as one of shared examples, is run through the group that reaches most. */
  private orderFor(pool: Pool, path: string, drafts: Draft[]): Order | undefined {
    const { context } = this;
    const file = context.runsAs(path);
    const isNew = !fileAt(path, context);
    const [nearest] = context.groups.toSorted((a, b) => b.reach.size - a.reach.size);
    const group = groupHolding(pool, file)?.name ?? (isNew ? undefined : nearest?.name);
    if (group === undefined) return undefined;
    const declaresTests = isNew || context.ran.some(({ id }) => id.file === file) || drafts.every(({ test }) => !test.insertions);
    const order = unhurried(group, {
      rung: 'reload',
      subtests: true,
      files: declaresTests && (isNew || !SHARED_EXAMPLES.test(path)) ? [file] : undefined,
      skip: context.groups.flatMap(leftOut).filter((id) => id.file !== file || id.name !== ''),
    });
    return { ...order, deadlineMs: { ...order.deadlineMs, tests: deadlineWith(drafts, context, START_MS) } };
  }

  private async firstRuns(pool: Pool, file: Source, all: Draft[]): Promise<{ runnables: Runnable[]; nameless: Draft[] }> {
    const drafts = all.filter((draft) => draft.file === file.path);
    const whole = this.orderFor(pool, file.path, drafts);
    if (!whole) {
      this.findings.reject(drafts, `is in ${file.path}, which the test command does not collect`);
      return { runnables: [], nameless: [] };
    }
    const first = await pool.run(whole.group, 'first', (worker) => worker.run(whole));
    const owned = await this.testsByDraft(first, file, all);
    this.checkOtherTests(first, drafts, owned);

    const order: Order = {
      ...whole,
      rung: 'warm',
      trace: false,
      hangsAfterMs: first.ms.tests + HANG_MARGIN_MS,
      deadlineMs: { load: deadlineFor(first.ms.load), tests: deadlineFor(first.ms.tests) },
      stepLimit: stepLimitFor(first.steps, this.context.trial.language, true),
    };
    const unnamed = drafts.filter((draft) => !owned.has(draft));
    const nameless = unnamed.filter(({ test }) => test.insertions);
    this.findings.reject(without(unnamed, nameless), FAILS);
    const tried = all.length === 1 ? [...owned.keys(), ...nameless] : [...owned.keys()];
    const runnables = await Promise.all(tried.map((draft) => this.steady(pool, draft, owned.get(draft), first, order)));
    return { runnables: runnables.flat(), nameless: without(nameless, tried) };
  }

  private async testsByDraft(first: Report, file: Source, all: Draft[]): Promise<Map<Draft, Owned>> {
    const drafts = all.filter((draft) => draft.file === file.path && !draft.test.host);
    const original = fileAt(file.path, this.context);
    const owned = new Map<Draft, Owned>();
    const credit = (draft: Draft | undefined, result: TestResult, subtest?: string): void => {
      if (!draft) return;
      const { results = [], subtests = [] } = owned.get(draft) ?? {};
      owned.set(draft, { results: unique([...results, result]), subtests: subtest ? [...subtests, subtest] : subtests });
    };
    for (const result of first.tests.filter(({ id, status }) => id.name !== '' && status !== 'skipped')) {
      const copy = copyNumberIn(result.id.name);
      if (copy !== undefined) credit(all[copy], result);
      else if (!this.context.known.has(showTest(result.id))) credit(await ownerOfTest(result.id.name, drafts, file), result);
      else for (const name of Object.keys(result.subtests ?? {})) credit(ownerOfSubtest(name, drafts, original), result, name);
    }
    return owned;
  }

  /** Throws unless the file loads, and each test that it had still runs and passes. */
  private checkOtherTests(first: Report, drafts: Draft[], owned: Map<Draft, Owned>): void {
    const { ran, known } = this.context;
    const failures = failuresIn(first);
    const unloaded = failures.find(({ id }) => id.name === '');
    if (unloaded) throw new Spoilt('does not build or load', unloaded.message);
    // A process that died, or a test with a failing row, cannot say how the others do.
    for (const [draft, { results, subtests }] of owned) {
      const failure = results.find((each) => subtests.some((name) => each.subtests?.[name] === 'failed'));
      const fatal = first.died || subtests.length > 0 || failures.some(({ id }) => CRASH_IS_FATAL.test(id.file));
      const crash =
        fatal && subtests.length === 0
          ? results.find(({ status, cause }) => status === 'failed' && cause !== 'assertion')
          : undefined;
      if (failure ?? crash) throw new Spoilt(FAILS, (failure ?? crash)?.message, [draft]);
    }
    // A copy does not stand where its proof will, so only the project's own command can say what that upsets.
    if (drafts.some(({ test }) => test.host)) return;
    const old = failures.find(({ id }) => known.has(showTest(id)));
    if (old ?? first.stray) throw new Spoilt(UPSETS, old ? `${showTest(old.id)}\n${old.message}` : first.stray);
    const passed = new Set(first.tests.flatMap(({ id, status }) => (status === 'passed' ? showTest(id) : [])));
    const file = this.context.runsAs(drafts[0]?.file ?? '');
    const lost = ran.find((test) => test.id.file === file && judges(test) && !passed.has(showTest(test.id)));
    if (lost) throw new Spoilt(UPSETS, `${showTest(lost.id)} no longer runs.`);
  }

  /** Finds the cheapest way in which a draft's tests pass again and again, without the other new tests. */
  private async steady(pool: Pool, draft: Draft, owned: Owned | undefined, first: Report, base: Order): Promise<Runnable[]> {
    const results = owned?.results ?? first.tests;
    const tests = { own: owned?.results.map(({ id }) => showTest(id)), subtests: owned?.subtests ?? [] };
    const ids = owned?.results.map(({ id }) => id);
    const older = this.context.ran.filter((test) => judges(test) && base.files?.includes(test.id.file)).map(({ id }) => id);
    const selections = ids && older.length > 0 ? [ids, [...older, ...ids]] : [ids];
    let failure = failuresIn({ tests: results })[0];
    const passes = async (worker: Worker, order: Order, times = 1): Promise<boolean> => {
      for (let run = 0; run < times; run++) {
        const report = await worker.run(order);
        failure = failuresIn(report)[0];
        if (!hasPassed(report, tests)) return false;
      }
      return true;
    };
    const order = !hasPassed(first, tests)
      ? undefined
      : await pool.run(base.group, 'later', async (worker) => {
          for (const selection of selections) {
            const [warm, reload] = (['warm', 'reload'] as const).map((rung) => ({ ...base, tests: selection, rung })) as [
              Order,
              Order,
            ];
            if (!(await passes(worker, reload))) continue;
            if (await passes(worker, warm, MORE_PASSES)) return warm;
            const mayBeState = pool.ready.abilities.state === 'shared';
            return mayBeState && (await passes(worker, reload, 2 * MORE_PASSES)) ? reload : undefined;
          }
          return undefined;
        });
    if (!order) {
      this.findings.reject([draft], FAILS, failure?.message);
      return [];
    }
    // A row's subtest is reported apart from its test, with what it reached.
    const parts = first.tests.filter(({ within }) => results.some(({ id }) => id.name === within));
    const reached = new Set([
      ...[...results, ...parts].flatMap((each) => each.reached ?? []),
      ...first.outside,
      ...first.elsewhere,
    ]);
    return [{ draft, order, ...tests, reached, atLoad: new Set(first.atLoad) }];
  }
}

/** The results of the first run that are a draft's own. */
interface Owned {
  results: TestResult[];
  subtests: string[];
}
