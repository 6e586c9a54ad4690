/** Has the test-writer take the survivors that the search left. Each of its tests goes before the checker by itself. */
import pLimit from 'p-limit';
import { mentions } from '../languages/editing.ts';
import { type Commission, testQuestion } from '../models/prompts.ts';
import type { Seat } from '../models/seat.ts';
import { Brief } from '../models/writer.ts';
import type { Mutant } from '../mutation/plant.ts';
import { Checker } from '../proof/checker.ts';
import type { Draft } from '../proof/drafts.ts';
import { draftContextOf, type ProofContext, proofContextFor, missedIn } from '../proof/context.ts';
import { draftsFrom, type Proofs, proofsFrom } from '../proof/prove.ts';
import type { Redactor } from '../record/redaction.ts';
import type { Trial } from '../trial/trial.ts';
import { groupBy } from '../support/collections.ts';
import type { Findings } from './findings.ts';
import type { Panel } from './seats.ts';

const ATTEMPTS = 3;
const LONGEST_FEEDBACK = 700;

class Workshop {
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
  async work(briefs: Map<Mutant, Brief>): Promise<void> {
    const isOpen = (mutant: Mutant): boolean => !this.held.some(({ claims }) => claims.has(mutant));
    for (const [mutant, brief] of briefs) {
      const commission = await brief.commission();
      for (let attempt = 0; attempt < ATTEMPTS && isOpen(mutant); attempt++) {
        const rejected = await this.attempt(mutant, brief, commission, [...briefs.keys()].filter(isOpen));
        this.problems.set(mutant, rejected?.problem.split('\n')[0] ?? 'the model gave no usable reply');
        // The same prompt would only bring the same reply.
        if (!rejected || rejected.test === commission.rejected?.test) break;
        commission.rejected = rejected;
      }
    }
  }

  private async attempt(mutant: Mutant, brief: Brief, commission: Commission, open: Mutant[]): Promise<Commission['rejected']> {
    const heard = await this.seat.ask(testQuestion(commission, this.seat.model.room));
    if (!heard) return undefined;
    const { test: text } = heard.reply;
    heard.credit({ proposed: 1 });
    const test = await brief.adopt(text, (name) => this.freeName(name, brief, mutant));
    if (typeof test === 'string') return { test: text.slice(0, 2 * LONGEST_FEEDBACK), problem: test };

    const author = `${this.seat.model.provider}:${this.seat.model.name}`;
    const draft: Draft = { file: brief.setting.path, test, author, claims: new Map(open.map((each) => [each, undefined])) };
    const checker = new Checker(this.context);
    const held = await this.oneAtATime(() => checker.check([draft]));
    this.held.push(...held);
    heard.credit({ valid: Number(checker.passed.has(test)), proven: held.length });
    const output = this.redactor.prose(checker.outputs.get(test) ?? '').slice(0, LONGEST_FEEDBACK);
    return { test: test.source, problem: `${checker.rejections.get(mutant) ?? ''}\n${output}`.trim() };
  }

  /** A name that shadows no test, and that does not depend on which reply came first. */
  private freeName(name: string, { setting }: Brief, { id }: Mutant): string {
    const text = setting.isNew ? '' : (setting.model?.source.text ?? '');
    const isIdentifier = /^\w+$/.test(name);
    const isTaken = this.names.has(name) || (isIdentifier ? mentions(text, name) > 0 : text.includes(name));
    const free = isTaken ? `${name}${isIdentifier ? '_' : ' '}${id.slice(0, 4)}` : name;
    this.names.add(free);
    return free;
  }
}

export async function writeTests(
  panel: Panel,
  seat: Seat,
  trial: Trial,
  findings: Findings,
  redactor: Redactor,
): Promise<Proofs> {
  const missed = missedIn(trial);
  const unproven = missed.filter((mutant) => !findings.proven.get(mutant)?.proof);
  const context = await proofContextFor(trial, unproven);
  if (typeof context === 'string') return { proofs: [], results: new Map() };
  // A model's faults go first, since the search cannot take them.
  const taken = panel.take(
    seat.name,
    unproven.toSorted((a, b) => Number(b.origin === 'model') - Number(a.origin === 'model')),
  );
  const [drafting, targets] = [draftContextOf(context), context.proving.targets(context.sources)];
  const workshop = new Workshop(
    context,
    seat,
    redactor,
    findings.proofs.map(({ name }) => name),
  );
  const byFunction = groupBy(taken, (mutant) => `${mutant.file}::${mutant.function}`).values();
  await Promise.all(
    [...byFunction].map((own) => workshop.work(new Map(own.map((each) => [each, new Brief(context, drafting, targets, each)])))),
  );

  // Each has held alone. They must also hold together, and beside the tests of the search.
  const place = ({ claims }: Draft): number => Math.min(...[...claims.keys()].map((each) => taken.indexOf(each)));
  const checker = new Checker(context);
  const held = await checker.checkTogether(
    workshop.held.sort((a, b) => place(a) - place(b)),
    draftsFrom(findings.proofs, missed),
  );
  return proofsFrom(held, taken, (mutant) => {
    const searched = mutant.origin === 'model' ? undefined : findings.proven.get(mutant)?.unproven;
    return [searched, `${seat.model.name} tried, but ${checker.rejections.get(mutant) ?? workshop.problems.get(mutant)}`]
      .filter(Boolean)
      .join('; ');
  });
}
