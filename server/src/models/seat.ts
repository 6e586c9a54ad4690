/** A model at work in a seat: it asks, checks and stores each reply, and keeps the account that goes into the record. */
import { setTimeout as pause } from 'node:timers/promises';
import * as z from 'zod';
import { Secrets } from '../project/secrets.ts';
import { unique } from '../support/collections.ts';
import { sha256Hex } from '../support/hash.ts';
import { addWork, noWork, type SeatName, type SeatRecord, type Work } from '../verdict/seats.ts';
import type { Choice } from './auto.ts';
import { type Answer, isSameModel, type Model, ModelFailure, type Prompt } from './model.ts';
import { parseReply, storedReply, storeReply } from './replies.ts';

const RETRIES = 2;
/** A limit of requests a minute is worth waiting for. A day's quota is not. */
const LONGEST_PAUSE_MS = 70_000;
/** After this many requests in a row that hang, the rest are not sent. */
const MOST_HANGS = 3;

export interface Question<Reply> {
  /** What it is about, for the record of a failure. */
  item: string;
  language: string;
  system: string;
  user: string;
  reply: z.ZodType<Reply>;
  replyTokens?: number;
}

export interface Replied<Reply> {
  reply: Reply;
  /** Adds to the model's score. A stored reply has been scored before, so for one this does nothing. */
  credit(work: Partial<Work>): void;
}

export interface SeatOptions {
  timeoutMs: number;
  signal: AbortSignal;
  reusesReplies: boolean;
  /** These are masked in every question. */
  secrets?: Secrets;
  /** A model that may not answer in this one's place. */
  opposite: Model | undefined;
}

export class Seat {
  readonly name: SeatName;
  readonly model: Model;
  private readonly why: string;
  private readonly options: SeatOptions;
  private readonly work = new Map<string, Work>();
  private readonly failures: { item: string; problem: string }[] = [];
  private readonly answeredAs: string[] = [];
  private hangs = 0;
  /** A server that asks one request to wait means all of them. */
  private pausedUntil = 0;

  constructor(name: SeatName, { model, why }: Choice, options: SeatOptions) {
    this.name = name;
    this.model = model;
    this.why = why;
    this.options = options;
  }

  /** Undefined where the request came to nothing, which is recorded. Throws only when the audit is cancelled. */
  async ask<Reply>(question: Question<Reply>): Promise<Replied<Reply> | undefined> {
    const { item, language, system, reply, replyTokens } = question;
    const user = this.options.secrets?.hide(question.user) ?? question.user;
    if (system.length + user.length > (replyTokens ? this.model.longReply : this.model).room)
      return this.fail(item, "it does not fit in the model's context");
    const schema: Prompt['schema'] = z.toJSONSchema(reply, { override: ({ jsonSchema }) => void delete jsonSchema.default });
    delete schema.$schema;
    const key = sha256Hex(JSON.stringify([this.model.id, system, user]));
    const stored = this.options.reusesReplies ? reply.safeParse(storedReply(key)).data : undefined;
    if (stored) return { reply: stored, credit: () => undefined };

    const credit = (work: Partial<Work>): void =>
      void this.work.set(language, addWork(this.work.get(language) ?? noWork(), work));
    try {
      const parsed = parseReply((await this.send({ system, user, schema, replyTokens }, credit)).text, reply);
      credit({ requests: 1 });
      storeReply(key, parsed);
      return { reply: parsed, credit };
    } catch (error) {
      this.options.signal.throwIfAborted();
      if (!(error instanceof ModelFailure)) throw error;
      // A busy server says nothing about the model.
      if (error.retryAfterMs === undefined) credit({ requests: 1, failures: 1 });
      return this.fail(item, error.message);
    }
  }

  fail(item: string, problem: string): undefined {
    this.failures.push({ item, problem });
  }

  record(): SeatRecord {
    const { provider, name, id, isLocal } = this.model;
    const work = [...this.work].map(([language, done]): [string, Work] => [
      language,
      { ...done, seconds: Number(done.seconds.toFixed(1)) },
    ]);
    const answeredAs = unique(this.answeredAs);
    return {
      provider,
      model: name,
      id,
      local: isLocal,
      why: this.why,
      answeredAs,
      work: Object.fromEntries(work),
      failures: this.failures,
    };
  }

  private async send(prompt: Prompt, credit: (work: Partial<Work>) => void): Promise<Answer> {
    for (let retries = 0; ; retries++) {
      await pause(Math.max(0, this.pausedUntil - performance.now()), undefined, { signal: this.options.signal });
      try {
        const answer = await this.sendOnce(prompt, credit);
        const { opposite } = this.options;
        credit({ tokens: answer.tokens });
        if (answer.model) this.answeredAs.push(answer.model.slice(0, 100));
        if (answer.model && opposite && isSameModel({ id: answer.model, name: answer.model }, opposite))
          throw new ModelFailure(`the gateway let ${opposite.name} answer, which sits in the opposite seat`);
        return answer;
      } catch (error) {
        const wait = error instanceof ModelFailure ? error.retryAfterMs : undefined;
        if (wait === undefined || wait > LONGEST_PAUSE_MS || retries === RETRIES) throw error;
        this.pausedUntil = Math.max(this.pausedUntil, performance.now() + wait);
      }
    }
  }

  /** The clock starts when the request is sent, not while it waits for its turn. */
  private async sendOnce(prompt: Prompt, credit: (work: Partial<Work>) => void): Promise<Answer> {
    const { timeoutMs, signal } = this.options;
    const deadline = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let began: number | undefined;
    const begin = (): AbortSignal => {
      if (this.hangs >= MOST_HANGS) throw new ModelFailure(`it was not sent, since ${MOST_HANGS} requests in a row had hung`);
      began ??= performance.now();
      clearTimeout(timer);
      timer = setTimeout(() => deadline.abort(), timeoutMs);
      return AbortSignal.any([signal, deadline.signal]);
    };
    try {
      const answer = await this.model.ask(prompt, begin);
      this.hangs = 0;
      return answer;
    } catch (error) {
      if (!deadline.signal.aborted) throw error;
      this.hangs++;
      throw new ModelFailure(`there was no answer within ${timeoutMs / 1000} seconds`);
    } finally {
      clearTimeout(timer);
      if (began !== undefined) credit({ seconds: (performance.now() - began) / 1000 });
    }
  }
}
