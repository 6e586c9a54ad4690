/** Has the test-writer close the gaps of each file: one question, the checker, and at most two more questions about what is left. */
import pLimit from 'p-limit';
import { Seat, type Replied } from '../models/seat.ts';
import { type OpenGap, fitted, type Fitted } from '../models/writer-fit.ts';
import { materialFor } from '../models/writer-material.ts';
import { type AskedGap, writerQuestion, type WriterReply } from '../models/writer-question.ts';
import { draftsIn, type Read } from '../models/writer-reply.ts';
import { type Mutant, type PlantedFile, linesChangedBy } from '../mutation/plant.ts';
import { Checker } from '../proof/checker.ts';
import { type CheckContext, fileAt, checkContextFor } from '../proof/context.ts';
import type { Draft } from '../proof/drafts.ts';
import { type Proofs, joinProofs, proofsFrom } from '../proof/proofs.ts';
import { Redactor } from '../record/redaction.ts';
import { gapsAmong } from '../report/gaps.ts';
import { count } from '../report/wording.ts';
import { without, unique, groupBy } from '../support/collections.ts';
import { clipped } from '../support/words.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { evidenceIn } from '../trial/surroundings.ts';
import type { Trial } from '../trial/trial.ts';
import type { Gap, Opinion } from '../verdict/verdict.ts';
import { contextsIn } from './contexts.ts';
import { Seats } from './seats.ts';

const ROUNDS = 3;
const LONGEST_OUTPUT = 1500;
const LONGEST_OPINION = 400;

/** The gaps among these mutants, worst first. */
export async function gapsOfTrial(trial: Trial, missed: Mutant[]): Promise<Gap[]> {
  const contexts = await contextsIn([evidenceIn(trial)]);
  // Even a test that only passes by shows a writer how to get to the code.
  for (const context of contexts.values()) context.onlyPassBy = false;
  const misses = missed.map((each) => ({ ...each, ...trial.tally.results.get(each), context: contexts.get(each) }));
  return gapsAmong(misses, []);
}

function faultsOf(members: Mutant[], { shown }: PlantedFile): AskedGap['faults'] {
  return members.map((mutant) => {
    const { before, after } = linesChangedBy(mutant, shown);
    const marked = (sign: string, text: string): string[] =>
      text.trim() === '' ? [] : linesOf(text).map((line) => `${sign} ${line}`);
    return { line: mutant.location.start.line, diff: [...marked('-', before), ...marked('+', after)].join('\n') };
  });
}

/** The start of an output names the failure, and its end often the cause. */
function shortened(output: string): string {
  const half = LONGEST_OUTPUT / 2;
  return output.length <= LONGEST_OUTPUT ? output : `${output.slice(0, half)}\n…\n${output.slice(-half)}`;
}

class Writing {
  readonly held: Draft[] = [];
  /** What the model says could go wrong, and why it thinks that nothing could. A gap may have both, for different faults. */
  readonly risks = new Map<Mutant, Opinion>();
  readonly harmless = new Map<Mutant, Opinion>();
  readonly checker: Checker;
  private readonly author: string;
  /** The questions of several files wait side by side, but the checker has all the workers. */
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly context: CheckContext,
    private readonly seat: Seat,
    private readonly redactor: Redactor,
  ) {
    this.author = `${seat.model.provider}:${seat.model.name}`;
    this.checker = new Checker(context);
  }

  async closeGaps(file: PlantedFile, gaps: OpenGap[]): Promise<void> {
    const material = await materialFor(file, gaps, this.context);
    let open = gaps;
    for (let round = 0; round < ROUNDS && open.length > 0 && !this.context.trial.budget.isSpent; round++) {
      this.context.trial.say(`Asking ${this.seat.model.name} about ${count(open.length, 'gap')} of ${file.source.path}`);
      const accepted = this.held.map(({ test }) => test.name);
      const answers = await Promise.all(fitted({ ...material, accepted }, open, this.seat.model).map((each) => this.ask(each)));
      const answered = answers.flat();
      await this.oneAtATime(() => this.check(answered, gaps));
      // The same question would only bring the same reply.
      const hasNews = (gap: OpenGap): boolean => answered.some((each) => each.gaps.includes(gap));
      open = open.filter(hasNews).flatMap((gap) => this.leftOf(gap, answered, file));
    }
  }

  private async ask(question: Fitted): Promise<Answered[]> {
    const replied = await this.seat.ask(writerQuestion(question.task));
    if (!replied) return [];
    const read = await draftsIn(replied.reply, question, this.author, (path) => fileAt(path, this.context)?.text ?? '');
    const note = (number: number, harmless: boolean, text: string): void => {
      const opinion = { by: this.author, harmless, text: clipped(text.replace(/\s+/g, ' ').trim(), LONGEST_OPINION) };
      for (const mutant of question.gaps[number - 1]?.members ?? [])
        if (opinion.text) (harmless ? this.harmless : this.risks).set(mutant, opinion);
    };
    for (const { gap, risk } of replied.reply.risks) note(gap, false, risk);
    for (const { gap, reason } of replied.reply.harmless) note(gap, true, reason);
    return [{ ...read, gaps: question.gaps, replied }];
  }

  private async check(answers: Answered[], gaps: OpenGap[]): Promise<void> {
    const { findings } = this.checker;
    const all = answers.flatMap(({ drafts }) => drafts);
    const fit = all.filter(({ test }) => this.redactor.allows(test));
    findings.reject(without(all, fit), 'holds a credential or a path of this machine');
    if (fit.length > 0) this.context.trial.say(`Checking ${count(fit.length, 'test')} that ${this.seat.model.name} wrote`);
    const open = gaps.flatMap(({ members }) => members).filter((mutant) => !this.isProven(mutant));
    const held = await this.checker.check(fit, open, this.held);
    this.held.push(...held);
    for (const { drafts, strays, replied } of answers)
      replied.credit({
        proposed: drafts.length + strays.length,
        valid: drafts.filter(({ test }) => findings.passing.has(test.source)).length,
        proven: drafts.filter(({ test }) => held.some((each) => each.test.name === test.name)).length,
      });
  }

  isProven(mutant: Mutant): boolean {
    return this.held.some(({ claims }) => claims.has(mutant));
  }

  /** The gap with only the faults that are neither caught nor called harmless, and with what came of each test for it. */
  private leftOf(gap: OpenGap, answers: Answered[], file: PlantedFile): OpenGap[] {
    const drafts = answers
      .flatMap((each) => each.drafts)
      .filter(({ claims }) => gap.members.some((mutant) => claims.has(mutant)));
    // To call a gap harmless and write a test for it is to call only some of its faults harmless. So that test has to hold.
    if (
      !gap.members.some((mutant) => this.isProven(mutant)) &&
      drafts.some(({ test }) => this.checker.findings.rejections.has(test.source))
    )
      for (const mutant of gap.members) this.harmless.delete(mutant);
    const members = gap.members.filter((mutant) => !this.isProven(mutant) && !this.harmless.has(mutant));
    if (members.length === 0) return [];
    const strays = answers.flatMap((each) => each.strays).filter((stray) => stray.gaps.includes(gap));
    const attempts = [
      ...drafts.map((draft) => ({ code: draft.test.source, result: this.resultOf(draft, members) })),
      ...strays.map(({ code }) => ({
        code,
        result: 'It was for a file that you were not shown. Use one of the test files above.',
      })),
    ];
    const silence = { code: '', result: 'Your last reply had no test for this gap, and did not call it harmless.' };
    return [{ ...gap, members, faults: faultsOf(members, file), attempts: attempts.length > 0 ? attempts : [silence] }];
  }

  private resultOf(draft: Draft, members: Mutant[]): string {
    const { findings } = this.checker;
    const rejection = findings.rejections.get(draft.test.source);
    if (rejection) return `It ${rejection.why}.\n${shortened(this.redactor.prose(rejection.output ?? ''))}`.trim();
    const sentences = members.map((mutant) => {
      const { line } = mutant.location.start;
      return findings.missOf(draft, mutant) === 'not-reached'
        ? `It never reaches the fault on line ${line}.`
        : `It reaches line ${line}, and still passes with the fault there.`;
    });
    const isAccepted = this.held.some(({ test }) => test.name === draft.test.name);
    return [
      isAccepted ? 'It was accepted, but misses the faults shown here.' : 'It passes on the unchanged code.',
      ...unique(sentences),
    ].join(' ');
  }
}

interface Answered extends Read {
  gaps: OpenGap[];
  replied: Replied<WriterReply>;
}

/** `missed` are the trial's mutants that want a proof. */
export async function writeTests(seats: Seats, seat: Seat, trial: Trial, missed: Mutant[], redactor: Redactor): Promise<Proofs> {
  const byFile = groupBy(await gapsOfTrial(trial, missed), ({ file }) => file);
  const files = seats.take(
    seat.name,
    trial.context.board.files.filter(({ source }) => byFile.has(source.path)),
  );
  const taken = missed.filter((mutant) => files.some(({ source }) => source.path === mutant.file));
  if (taken.length === 0) return joinProofs();
  const writing = new Writing(checkContextFor(trial, taken), seat, redactor);
  const closing = files.map((file) => {
    const gaps = (byFile.get(file.source.path) ?? []).map((gap): OpenGap => {
      const members = taken.filter(({ id }) => gap.mutants.includes(id));
      return { kind: gap.kind, message: gap.message, tests: gap.tests, members, faults: faultsOf(members, file), attempts: [] };
    });
    return writing.closeGaps(file, gaps);
  });
  await Promise.all(closing);

  const { name } = seat.model;
  const proofs = proofsFrom(writing.held, taken, (mutant) => {
    if (writing.harmless.has(mutant)) return `${name} thinks it harmless`;
    const failure = seat.record().failures?.findLast(({ item }) => item === mutant.file);
    const why = writing.checker.explain(mutant);
    if (why) return `${name} tried, but ${why}`;
    return failure ? `${name} gave nothing: ${failure.problem}` : `${name} wrote no test for it`;
  });
  for (const [mutant, result] of proofs.results)
    result.opinion = (result.proof ? undefined : writing.harmless.get(mutant)) ?? writing.risks.get(mutant);
  return proofs;
}
