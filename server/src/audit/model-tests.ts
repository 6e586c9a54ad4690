/** Has the test-writer take the survivors that the search left. Each of its tests goes before the checker by itself. */
import pLimit from 'p-limit';
import { mentions } from '../languages/editing.ts';
import { type TestTask, testQuestion } from '../models/prompts.ts';
import type { Seat } from '../models/seat.ts';
import { TestRequest } from '../models/writer.ts';
import type { Mutant } from '../mutation/plant.ts';
import { Checker } from '../proof/checker.ts';
import type { Draft } from '../proof/drafts.ts';
import { draftContextOf, type ProofContext, proofContextFor, missedIn } from '../proof/context.ts';
import { draftsFrom, type Proofs, proofsFrom } from '../proof/prove.ts';
import type { Redactor } from '../record/redaction.ts';
import type { Trial } from '../trial/trial.ts';
import { groupBy } from '../support/collections.ts';
import type { Seats } from './seats.ts';

const ATTEMPTS = 3;
const LONGEST_FEEDBACK = 700;

class TestWriting {
  readonly held: Draft[] = [];
  readonly problems = new Map<Mutant, string>();
  private readonly context: ProofContext;
  private readonly seat: Seat;
  private readonly redactor: Redactor;
  private readonly names: Set<string>;
  private readonly oneAtATime = pLimit(1);

  constructor(context: ProofContext, seat: Seat, redactor: Redactor, takenNames: string[]) {
    this.context = context;
    this.seat = seat;
    this.redactor = redactor;
    this.names = new Set(takenNames);
  }

  /** The survivors of one function, in turn: a test for one often proves the next. */
  async work(requests: Map<Mutant, TestRequest>): Promise<void> {
    const isOpen = (mutant: Mutant): boolean => !this.held.some(({ claims }) => claims.has(mutant));
    for (const [mutant, request] of requests) {
      const task = await request.task();
      for (let attempt = 0; attempt < ATTEMPTS && isOpen(mutant); attempt++) {
        const rejected = await this.attempt(mutant, request, task, [...requests.keys()].filter(isOpen));
        this.problems.set(mutant, rejected?.problem.split('\n')[0] ?? 'the model gave no usable reply');
        // The same prompt would only bring the same reply.
        if (!rejected || rejected.test === task.rejected?.test) break;
        task.rejected = rejected;
      }
    }
  }

  private async attempt(mutant: Mutant, request: TestRequest, task: TestTask, open: Mutant[]): Promise<TestTask['rejected']> {
    const replied = await this.seat.ask(testQuestion(task, this.seat.model.room));
    if (!replied) return undefined;
    const { test: text } = replied.reply;
    replied.credit({ proposed: 1 });
    const test = await request.adopt(text, (name) => this.freeName(name, request, mutant));
    if (typeof test === 'string') return { test: text.slice(0, 2 * LONGEST_FEEDBACK), problem: test };

    const author = `${this.seat.model.provider}:${this.seat.model.name}`;
    const draft: Draft = { file: request.setting.path, test, author, claims: new Map(open.map((each) => [each, undefined])) };
    const checker = new Checker(this.context);
    const held = await this.oneAtATime(() => checker.recheck([draft]));
    this.held.push(...held);
    replied.credit({ valid: Number(checker.passed.has(test)), proven: held.length });
    const output = this.redactor.prose(checker.outputs.get(test) ?? '').slice(0, LONGEST_FEEDBACK);
    return { test: test.source, problem: `${checker.rejections.get(mutant) ?? ''}\n${output}`.trim() };
  }

  /** A name that shadows no test, and that does not depend on which reply came first. */
  private freeName(name: string, { setting }: TestRequest, { id }: Mutant): string {
    const text = setting.isNew ? '' : (setting.model?.source.text ?? '');
    const isIdentifier = /^\w+$/.test(name);
    const isTaken = this.names.has(name) || (isIdentifier ? mentions(text, name) > 0 : text.includes(name));
    const free = isTaken ? `${name}${isIdentifier ? '_' : ' '}${id.slice(0, 4)}` : name;
    this.names.add(free);
    return free;
  }
}

export async function writeTests(seats: Seats, seat: Seat, trial: Trial, searched: Proofs, redactor: Redactor): Promise<Proofs> {
  const missed = missedIn(trial);
  const unproven = missed.filter((mutant) => !searched.results.get(mutant)?.proof);
  const context = await proofContextFor(trial, unproven);
  if (typeof context === 'string') return { proofs: [], results: new Map() };
  // A model's faults go first, since the search cannot take them.
  const taken = seats.take(
    seat.name,
    unproven.toSorted((a, b) => Number(b.origin === 'model') - Number(a.origin === 'model')),
  );
  const [drafting, targets] = [draftContextOf(context), context.proving.targets(context.sources, trial.context.jail.root)];
  const writing = new TestWriting(
    context,
    seat,
    redactor,
    searched.proofs.map(({ name }) => name),
  );
  const byFunction = groupBy(taken, (mutant) => `${mutant.file}::${mutant.function}`).values();
  await Promise.all(
    [...byFunction].map((own) =>
      writing.work(new Map(own.map((each) => [each, new TestRequest(context, drafting, targets, each)]))),
    ),
  );

  // Each has held alone. They must also hold together, and beside the tests of the search.
  const place = ({ claims }: Draft): number => Math.min(...[...claims.keys()].map((each) => taken.indexOf(each)));
  const checker = new Checker(context);
  const [written, others] = [writing.held.sort((a, b) => place(a) - place(b)), draftsFrom(searched.proofs, missed)];
  const held = written.length + others.length < 2 ? written : await checker.checkTogether(written, others);
  return proofsFrom(held, taken, (mutant) => {
    const why = mutant.origin === 'model' ? undefined : searched.results.get(mutant)?.unproven;
    return [why, `${seat.model.name} tried, but ${checker.rejections.get(mutant) ?? writing.problems.get(mutant)}`]
      .filter(Boolean)
      .join('; ');
  });
}
