/** One Ollama server. */
import { type ChatRequest, Ollama } from 'ollama/browser';
import * as z from 'zod';
import { UsageError } from '../verdict/refusal.ts';
import { boundedFetch } from './http.ts';
import { type Answer, CHECK_DEADLINE_MS, MAX_REPLY_CHARACTERS, ModelFailure, type Prompt } from './model.ts';

export const REPLY_TOKENS = 768;
/** A file's tests get this share of the context. */
export const longReplyTokensOf = (contextTokens: number): number => Math.max(REPLY_TOKENS, Math.floor(contextTokens / 4));
/** One size for every request, since a change of size reloads the model. */
const MOST_CONTEXT = 16_384;
const USUAL_CONTEXT = 4096;

const remote = { remote_host: z.string().optional() };
const tagsSchema = z.object({
  models: z.array(z.object({ name: z.string(), digest: z.string().default(''), size: z.number().default(0), ...remote })),
});
const showSchema = z.object({
  modelfile: z.string().default(''),
  details: z.object({ family: z.string().default('') }).optional(),
  capabilities: z.array(z.string()).optional(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
  ...remote,
});

export interface InstalledModel {
  name: string;
  /** The hash of its weights. The digest in the list is only its manifest's. */
  weights: string;
  family: string;
  bytes: number;
  contextTokens: number;
  canChat: boolean;
  thinks: boolean;
  /** False where this server only forwards the prompt to a cloud. */
  isLocal: boolean;
}

/** As Ollama reads `OLLAMA_HOST`: a bare host means port 11434, a scheme means its own port, and 0.0.0.0 means loopback. */
export function addressOf(given: string): string {
  const text = given.trim().replace(/^["']|["']$/g, '');
  const [, scheme, authority = '', path = ''] = /^(?:(\w+):\/\/)?([^/]*)(.*)$/.exec(text) ?? [];
  const bracketed = /^[\da-f:]*:[\da-f]*:[\da-f]*$/i.test(authority) ? `[${authority}]` : authority;
  const hostAndPort = bracketed.replace(/^(0\.0\.0\.0)?(?=:|$)/, '127.0.0.1').replace(/^\[::\]/, '[::1]');
  const address = `${scheme ?? 'http'}://${hostAndPort}${scheme || /:\d+$/.test(hostAndPort) ? '' : ':11434'}${path.replace(/\/$/, '')}`;
  if (!/^https?:/.test(address) || !URL.canParse(address))
    throw new UsageError(`"${given}" is not an address for Ollama. Give HOST:PORT or a URL.`);
  return address;
}

export class OllamaHost {
  readonly address: string;

  constructor(address: string) {
    this.address = addressOf(address);
  }

  async listModels(signal: AbortSignal | undefined): Promise<InstalledModel[]> {
    const client = this.client(AbortSignal.any([AbortSignal.timeout(CHECK_DEADLINE_MS), ...(signal ? [signal] : [])]));
    const { models } = tagsSchema.parse(await client.list());
    const described = models.map(async ({ name, digest, size, remote_host }): Promise<InstalledModel> => {
      const shown = showSchema.safeParse(await client.show({ model: name }).catch(() => undefined)).data;
      const context = Object.entries(shown?.model_info ?? {}).find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1];
      const isForwarded =
        Boolean(remote_host ?? shown?.remote_host) ||
        /[:-]cloud$/.test(name) ||
        /(^|\.)ollama\.com$/.test(new URL(this.address).hostname);
      return {
        name,
        weights: `sha256:${/^FROM .*sha256[-:]([0-9a-f]{64})/m.exec(shown?.modelfile ?? '')?.[1] ?? digest}`,
        family: shown?.details?.family ?? '',
        bytes: size,
        contextTokens: Math.min(Number(context) || USUAL_CONTEXT, MOST_CONTEXT),
        canChat: shown !== undefined && (shown.capabilities?.includes('completion') ?? true),
        thinks: shown?.capabilities?.includes('thinking') ?? false,
        isLocal: !isForwarded,
      };
    });
    return Promise.all(described);
  }

  async chat(
    { name, family, contextTokens, thinks }: InstalledModel,
    { system, user, schema, replyTokens }: Prompt,
    signal: AbortSignal,
  ): Promise<Answer> {
    const request: ChatRequest & { stream: true; truncate: false; shift: false } = {
      model: name,
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: user },
      ],
      format: schema,
      stream: true,
      // Otherwise a prompt that is too long is cut in silence, instructions first.
      truncate: false,
      shift: false,
      options: {
        num_ctx: contextTokens,
        num_predict: Math.min(replyTokens ?? REPLY_TOKENS, longReplyTokensOf(contextTokens)),
        temperature: 0.2,
        seed: 1,
      },
      // gpt-oss cannot be kept from thinking, and takes only a level.
      ...(thinks && { think: /^gpt-?oss$/.test(family) && 'low' }),
    };
    let text = '';
    const stream = await this.client(signal).chat(request);
    try {
      for await (const part of stream as AsyncIterable<Partial<Awaited<ReturnType<Ollama['chat']>>>>) {
        text += part.message?.content ?? '';
        if (part.done_reason === 'length' || text.length > MAX_REPLY_CHARACTERS)
          throw new ModelFailure('the reply was cut off (length)');
        if (part.done) return { text, tokens: (part.prompt_eval_count ?? 0) + (part.eval_count ?? 0) };
      }
    } finally {
      stream.abort();
    }
    throw new ModelFailure('the reply was cut off');
  }

  /** Whether a model that is loaded has none of its weights on a GPU. */
  async runsOnCpu(name: string): Promise<boolean> {
    const running = await this.client(AbortSignal.timeout(CHECK_DEADLINE_MS))
      .ps()
      .then(({ models }) => models.find((each) => each.name === name))
      .catch(() => undefined);
    return running?.size_vram === 0;
  }

  async pull(
    model: string,
    report: (status: string, share: number | undefined) => void,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    for await (const { status, completed, total } of await this.client(signal, Infinity).pull({ model, stream: true }))
      report(status, total ? (completed || 0) / total : undefined);
  }

  private client(signal: AbortSignal | undefined, mostBytes?: number): Ollama {
    const send = boundedFetch(signal, mostBytes);
    // The client prints to standard output when an error is not JSON, so every error is made JSON first.
    const quietly: typeof fetch = async (input, init) => {
      const response = await send(input, init);
      if (response.ok) return response;
      const text = await response.text();
      return Response.json(
        { error: /"error":\s*"((?:[^"\\]|\\.)*)"/.exec(text)?.[1] ?? text.slice(0, 200) },
        { status: response.status },
      );
    };
    return new Ollama({ host: this.address, fetch: quietly });
  }
}
