/** The user's Ollama hosts. Each takes one request at a time, and stays with its loaded model while that has work. */
import { UsageError } from '../verdict/refusal.ts';
import { causeOf, failureOf, statusOf } from './http.ts';
import {
  type Answer,
  CHARACTERS_PER_TOKEN,
  type Environment,
  familyOf,
  MissingModel,
  type Model,
  ModelFailure,
  type Prompt,
} from './model.ts';
import { longReplyTokensOf, OllamaHost, REPLY_TOKENS, type InstalledModel } from './ollama-host.ts';

interface PooledHost {
  host: OllamaHost;
  installed: InstalledModel[];
  /** The weights that it last ran. */
  loaded?: string;
  isBusy?: boolean;
}

interface Job {
  model: InstalledModel;
  run(member: PooledHost): Promise<void>;
}

export interface PooledModel extends Model {
  bytes: number;
}

export function hostsFrom(named: string[] | undefined, env: Environment): OllamaHost[] {
  return (named?.length ? named : (env.OLLAMA_HOST ?? '').split(',')).map((address) => new OllamaHost(address));
}

export class OllamaPool {
  /** A line for each host that did not answer or has since died. */
  readonly complaints: string[];
  private readonly members: PooledHost[];
  private readonly waiting: Job[] = [];
  private readonly onCpu = new Map<string, boolean>();

  private constructor(members: PooledHost[], complaints: string[]) {
    this.members = members;
    this.complaints = complaints;
  }

  static async open(hosts: OllamaHost[], signal: AbortSignal | undefined): Promise<OllamaPool> {
    const complaints: string[] = [];
    const members = await Promise.all(
      hosts.map(async (host): Promise<PooledHost[]> => {
        try {
          return [{ host, installed: await host.listModels(signal) }];
        } catch (error) {
          complaints.push(`Ollama at ${new URL(host.address).host} cannot be reached (${causeOf(error)}).`);
          return [];
        }
      }),
    );
    if (members.flat().length === 0)
      throw new UsageError(`${complaints.join(' ')} Start it with \`ollama serve\`, or set OLLAMA_HOST.`);
    return new OllamaPool(members.flat(), complaints);
  }

  /** Every model that can hold a conversation, once for each name. */
  models(): PooledModel[] {
    const all = this.members.flatMap(({ installed }) => installed).filter(({ canChat }) => canChat);
    return all.filter((each) => all.find(({ name }) => name === each.name) === each).map((each) => this.modelOf(each));
  }

  named(name: string): PooledModel {
    const isIt = (each: { name: string }): boolean =>
      [name, `${name}:latest`].some((form) => form.toLowerCase() === each.name.toLowerCase());
    const found = this.models().find(isIt);
    if (found) return { ...found, name };
    if (this.members.some(({ installed }) => installed.some(isIt)))
      throw new UsageError(`${name} cannot write text. Name an instruction model.`);
    const has = this.models().map((each) => each.name);
    throw new MissingModel(
      name,
      `Ollama has no model named ${name} (it has ${has.slice(0, 8).join(', ') || 'none'}). Run: ollama pull ${name}`,
    );
  }

  private modelOf(model: InstalledModel): PooledModel {
    const roomBeside = (replyTokens: number): number => Math.floor((model.contextTokens - replyTokens) * CHARACTERS_PER_TOKEN);
    const tokens = longReplyTokensOf(model.contextTokens);
    return {
      provider: 'ollama',
      name: model.name,
      id: model.weights,
      family: model.family || familyOf(model.name),
      isLocal: model.isLocal,
      bytes: model.bytes,
      room: roomBeside(REPLY_TOKENS),
      longReply: { room: roomBeside(tokens), tokens },
      ask: (prompt, begin) => this.ask(model, prompt, begin),
      remark: () => (this.onCpu.get(model.weights) ? `${model.name} ran on the CPU, which is slow.` : undefined),
    };
  }

  private holds({ installed }: PooledHost, { name, weights, isLocal }: InstalledModel): boolean {
    return installed.some((each) => each.name === name && each.weights === weights && each.isLocal === isLocal);
  }

  private ask(model: InstalledModel, prompt: Prompt, begin: () => AbortSignal): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const job: Job = {
        model,
        run: async (member) => {
          let signal: AbortSignal | undefined;
          try {
            const answer = await member.host.chat(model, prompt, (signal = begin()));
            if (model.isLocal && !this.onCpu.has(model.weights))
              this.onCpu.set(model.weights, await member.host.runsOnCpu(model.name));
            resolve(answer);
          } catch (error) {
            const isGone =
              signal !== undefined && !signal.aborted && !(error instanceof ModelFailure) && statusOf(error) === undefined;
            if (isGone && this.retire(member, error)) this.waiting.unshift(job);
            else reject(failureOf(error));
          }
        },
      };
      this.waiting.push(job);
      this.dispatch();
    });
  }

  /** A host is given up only if others can do its work. The last one is tried again, as it may come back. */
  private retire(member: PooledHost, error: unknown): boolean {
    const isHeldElsewhere = (model: InstalledModel): boolean =>
      this.members.some((other) => other !== member && this.holds(other, model));
    const kept = member.installed.filter((model) => !isHeldElsewhere(model));
    if (kept.some(({ weights }) => weights === member.loaded)) return false;
    member.installed = kept;
    this.complaints.push(
      `Ollama at ${new URL(member.host.address).host} stopped answering (${causeOf(error)}), so another host took over.`,
    );
    return true;
  }

  private dispatch(): void {
    for (const member of this.members.filter(({ isBusy }) => !isBusy)) {
      const possible = this.waiting.filter(({ model }) => this.holds(member, model));
      const job = possible.find(({ model }) => model.weights === member.loaded) ?? possible[0];
      if (!job) continue;
      this.waiting.splice(this.waiting.indexOf(job), 1);
      Object.assign(member, { isBusy: true, loaded: job.model.weights });
      // A turn later, so that whoever got the answer can first ask the same model again.
      void job.run(member).finally(() =>
        setImmediate(() => {
          member.isBusy = false;
          this.dispatch();
        }),
      );
    }
  }
}
