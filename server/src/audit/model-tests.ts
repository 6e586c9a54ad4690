/** Has the test-writer take the gaps that have no proof. It gives a set-up, and Corral writes the assertions where it can. */
import pLimit from 'p-limit';
import { mentions } from '../languages/editing.ts';
import { type TestReply, type TestTask, testQuestion } from '../models/prompts.ts';
import type { Seat } from '../models/seat.ts';
import { TestRequest } from '../models/writer.ts';
import type { Mutant } from '../mutation/plant.ts';
import { Checker } from '../proof/checker.ts';
import { missedIn, type ProofContext, proofContextFor } from '../proof/context.ts';
import type { Draft } from '../proof/drafts.ts';
import { exampleFor, growFrom, type Shortfall } from '../proof/growth/given.ts';
import type { Ground } from '../proof/growth/grow.ts';
import { draftsFrom, groundFor, joinProofs, type Proofs, proofsFrom } from '../proof/prove.ts';
import type { Redactor } from '../record/redaction.ts';
import { plainDiff } from '../report/diff.ts';
import { gapsAmong } from '../report/gaps.ts';
import { groupBy } from '../support/collections.ts';
import type { Trial } from '../trial/trial.ts';
import type { Gap } from '../verdict/verdict.ts';
import { contextsIn } from './contexts.ts';
import type { Seats } from './seats.ts';

const ATTEMPTS = 3;
const LONGEST_FEEDBACK = 700;
const FOR_OTHERS = 'its test catches only other faults';
const SHORTFALLS: Record<Shortfall['kind'], string> = {
  failed: 'it fails on the unchanged code',
  unreached: 'it never gets to the changed code',
  uninfected: 'it runs the changed code, but with an input for which the bug changes no value',
  unseen: 'it runs the changed code, but nothing that it can see differs with the bug',
};

interface OpenGap extends Gap {
  members: Mutant[];
}

/** What came of one reply. It is `valid` if it ran on the unchanged code. */
interface Attempt {
  held: Draft[];
  isValid: boolean;
  problem: string;
  output?: string | undefined;
}

class TestWriting {
  readonly held: Draft[] = [];
  readonly problems = new Map<Mutant, string>();
  private readonly oneAtATime = pLimit(1);
  private readonly author: string;
  private readonly names: Set<string>;

  constructor(
    private readonly context: ProofContext,
    private readonly ground: Ground | undefined,
    private readonly seat: Seat,
    private readonly redactor: Redactor,
    private readonly others: Draft[],
  ) {
    this.author = `${seat.model.provider}:${seat.model.name}`;
    this.names = new Set(others.map(({ test }) => test.name));
  }

  /** The gaps of one function, in turn: a test for one often closes the next. */
  async work(gaps: OpenGap[]): Promise<void> {
    const isOpen = ({ members }: OpenGap): boolean => !this.held.some(({ claims }) => members.some((each) => claims.has(each)));
    for (const gap of gaps) {
      const request = await this.requestFor(gap);
      const task = await request?.task();
      for (let attempt = 0; request && task && attempt < ATTEMPTS && isOpen(gap); attempt++) {
        const rejected = await this.attempt(
          request,
          task,
          gaps.filter(isOpen).flatMap(({ members }) => members),
        );
        const problem = rejected?.problem.split('\n')[0] ?? 'the model gave no usable reply';
        for (const mutant of gap.members) this.problems.set(mutant, isOpen(gap) ? problem : FOR_OTHERS);
        // The same prompt would only bring the same reply.
        if (!rejected || rejected.test === task.rejected?.test) break;
        task.rejected = rejected;
      }
    }
  }

  private async requestFor({ members, message }: OpenGap): Promise<TestRequest | undefined> {
    const { context, ground } = this;
    const [lead] = members;
    const source = context.sources.find((each) => each.source.path === lead?.file)?.source;
    if (!lead || !source) return undefined;
    const example = ground && context.trial.board.numberOf(lead) !== undefined ? await exampleFor(members, ground) : undefined;
    return new TestRequest(context, { message, diff: plainDiff(lead, source) }, lead, example);
  }

  private async attempt(request: TestRequest, task: TestTask, open: Mutant[]): Promise<TestTask['rejected']> {
    const replied = await this.seat.ask(testQuestion(task));
    if (!replied) return undefined;
    const { held, isValid, problem, output = '' } = await this.oneAtATime(() => this.judge(request, replied.reply, open));
    this.held.push(...held);
    replied.credit({ proposed: 1, valid: Number(isValid), proven: Number(held.length > 0) });
    const said = this.redactor.prose(output).slice(0, LONGEST_FEEDBACK);
    return { test: replied.reply.code.slice(0, 2 * LONGEST_FEEDBACK), problem: `${problem}\n${said}`.trim() };
  }

  private async judge(request: TestRequest, reply: TestReply, open: Mutant[]): Promise<Attempt> {
    if (!request.example || !this.ground) return this.checkAsWritten(request, reply.code, open);
    const experiment = await request.asExperiment(reply, request.example);
    if (typeof experiment === 'string') return { held: [], isValid: false, problem: experiment };
    const grown = await growFrom(experiment, open, this.ground);
    if (Array.isArray(grown)) {
      const checker = new Checker(this.context);
      const held = await checker.check(
        grown.map((each) => ({ ...each, author: this.author })),
        [...this.others, ...this.held],
      );
      const [problem = FOR_OTHERS, output] = [checker.rejections.get(request.mutant), [...checker.outputs.values()][0]];
      return { held, isValid: true, problem, output };
    }
    // Its own assertions may look where Corral cannot.
    const asserts = grown.kind === 'unseen' && experiment.test.steps.some(({ assertion }) => assertion);
    const { held } = asserts ? await this.checkAsWritten(request, reply.code, open) : { held: [] };
    return { held, isValid: grown.kind !== 'failed', problem: SHORTFALLS[grown.kind], output: grown.output };
  }

  private async checkAsWritten(request: TestRequest, text: string, open: Mutant[]): Promise<Attempt> {
    const test = await request.adopt(text, (name) => this.freeName(name, request));
    if (typeof test === 'string') return { held: [], isValid: false, problem: test };
    const checker = new Checker(this.context);
    const claims = new Map(open.map((each) => [each, undefined]));
    const held = await checker.recheck([{ file: request.setting.path, test, author: this.author, claims }]);
    return {
      held,
      isValid: checker.passed.has(test),
      problem: checker.rejections.get(request.mutant) ?? '',
      output: checker.outputs.get(test),
    };
  }

  /** A name that shadows no test, and that does not depend on which reply came first. */
  private freeName(name: string, { setting, mutant }: TestRequest): string {
    const text = setting.isNew ? '' : (setting.model?.source.text ?? '');
    const isIdentifier = /^\w+$/.test(name);
    const isTaken = this.names.has(name) || (isIdentifier ? mentions(text, name) > 0 : text.includes(name));
    const free = isTaken ? `${name}${isIdentifier ? '_' : ' '}${mutant.id.slice(0, 4)}` : name;
    this.names.add(free);
    return free;
  }
}

/** Those with no proof at all go first, worst first. */
async function openGaps(trial: Trial, { results }: Proofs): Promise<OpenGap[]> {
  const [missed, contexts] = [missedIn(trial), await contextsIn([trial])];
  const misses = missed.map((each) => ({
    ...each,
    ...trial.tally.results.get(each),
    ...results.get(each),
    context: contexts.get(each),
  }));
  return gapsAmong(misses, [])
    .map((gap) => ({
      ...gap,
      members: gap.mutants.flatMap((id) => missed.filter((each) => each.id === id && !results.get(each)?.proof)),
    }))
    .filter(({ members }) => members.length > 0)
    .sort((a, b) => Number(a.proofs.length > 0) - Number(b.proofs.length > 0));
}

export async function writeTests(seats: Seats, seat: Seat, trial: Trial, searched: Proofs, redactor: Redactor): Promise<Proofs> {
  const gaps = seats.take(seat.name, await openGaps(trial, searched));
  const taken = gaps.flatMap(({ members }) => members);
  const context = await proofContextFor(trial, taken);
  if (typeof context === 'string') return joinProofs();
  const others = draftsFrom(searched.proofs, missedIn(trial));
  const writing = new TestWriting(context, await groundFor(trial, context), seat, redactor, others);
  await Promise.all([...groupBy(gaps, (gap) => `${gap.file}::${gap.function}`).values()].map((own) => writing.work(own)));

  // Each has held alone. They must also hold together, and beside the tests of the search.
  const place = ({ claims }: Draft): number => Math.min(...[...claims.keys()].map((each) => taken.indexOf(each)));
  const [checker, written] = [new Checker(context), writing.held.sort((a, b) => place(a) - place(b))];
  const held = written.length + others.length < 2 ? written : await checker.checkTogether(written, others);
  return proofsFrom(held, taken, (mutant) => {
    const why = checker.rejections.get(mutant) ?? writing.problems.get(mutant) ?? FOR_OTHERS;
    return [searched.results.get(mutant)?.unproven, `${seat.model.name} tried, but ${why}`].filter(Boolean).join('; ');
  });
}
