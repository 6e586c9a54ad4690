/** OpenAI's models, and those of whoever speaks its API: Gemini, OpenRouter, or the user's own gateway. */
import { OpenAI } from 'openai';
import pLimit from 'p-limit';
import * as z from 'zod';
import { boundedFetch, causeOf, failureOf, statusOf } from './http.ts';
import { type Answer, CHECK_DEADLINE_MS, type Environment, familyOf, type Model, ModelFailure, type Prompt } from './model.ts';
import { CLOUD_ROOMS, addressIn, CLOUD_CONCURRENCY, CLOUD_REPLY_TOKENS, keyIn, NO_TIMEOUT_MS, refusalFor } from './vendor.ts';

const VENDORS = {
  openai: { key: 'OPENAI_API_KEY', address: 'OPENAI_BASE_URL', usual: 'https://api.openai.com/v1' },
  gemini: { key: 'GEMINI_API_KEY', address: 'GEMINI_BASE_URL', usual: 'https://generativelanguage.googleapis.com/v1beta/openai' },
  openrouter: { key: 'OPENROUTER_API_KEY', address: 'OPENROUTER_BASE_URL', usual: 'https://openrouter.ai/api/v1' },
  // A key of its own: no vendor's key is ever sent to a gateway.
  gateway: { key: 'MODEL_BACKEND_API_KEY', address: 'MODEL_BACKEND', usual: '' },
};
type Vendor = keyof typeof VENDORS;

/** OpenAI's reasoning models, which refuse `max_tokens` on whatever gateway serves them. */
const REASONS = /^(gpt-[5-9]|o\d)/;

const listed = z.object({ id: z.string(), canonical_slug: z.string().nullish() });
const completionSchema = z.object({
  model: z.string().optional(),
  error: z.object({ message: z.string() }).nullish(),
  usage: z.object({ total_tokens: z.number().optional() }).nullish(),
  choices: z
    .array(
      z.object({
        finish_reason: z.string().nullish(),
        message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }).optional(),
      }),
    )
    .default([]),
});

/** The id that the vendor knows a name by. Not every gateway can be asked about one model, or even list them. */
async function resolve(client: OpenAI, vendor: Vendor, name: string, options: OpenAI.RequestOptions): Promise<string> {
  const isAbsent = (error: unknown): boolean => [404, 405].includes(statusOf(error) ?? 0);
  const unlessAbsent = (error: unknown): undefined | Promise<never> =>
    isAbsent(error) ? undefined : Promise.reject(error as Error);
  const bare = (id: string): string => id.replace(/^models\//, '');
  // OpenRouter lists its models to anyone, so that says nothing about the key.
  if (vendor === 'openrouter') await client.get('/key', options).catch(unlessAbsent);
  try {
    if (vendor !== 'openrouter') return bare(listed.safeParse(await client.models.retrieve(name, options)).data?.id ?? name);
  } catch (error) {
    if (!isAbsent(error) || causeOf(error).includes(` ${name}`) || (error as { code?: string }).code === 'model_not_found')
      throw error;
  }
  const all = z.object({ data: z.array(listed) }).safeParse(await client.get('/models', options).catch(unlessAbsent)).data?.data;
  const found = all?.find(({ id }) => [name, name.replace(/:\w+$/, ''), `${name}:latest`].includes(bare(id)));
  if (all && !found) throw Object.assign(new Error(), { status: 404 });
  return bare(found?.canonical_slug ?? found?.id ?? name);
}

/** The library gives every client the headers in this variable, and they may hold a token that is meant for OpenAI alone. */
function withoutOpenAiHeaders(apiKey: string): Record<string, string | null> {
  const names = process.env.OPENAI_CUSTOM_HEADERS?.match(/^[^:\n]+(?=:)/gm) ?? [];
  return { ...Object.fromEntries(names.map((name) => [name.trim().toLowerCase(), null])), authorization: `Bearer ${apiKey}` };
}

/** Gemini takes an `enum` only of strings. */
function withoutNumericEnums(schema: Prompt['schema']): Prompt['schema'] {
  const isNumeric = (key: string, value: unknown): boolean =>
    key === 'enum' && Array.isArray(value) && typeof value[0] === 'number';
  return JSON.parse(
    JSON.stringify(schema, (key, value: unknown) => (isNumeric(key, value) ? undefined : value)),
  ) as Prompt['schema'];
}

export async function openAiModel(
  vendor: Vendor,
  name: string,
  env: Environment,
  signal: AbortSignal | undefined,
): Promise<Model> {
  const { key, address, usual } = VENDORS[vendor];
  const baseURL = addressIn(env, address, usual);
  const apiKey = vendor === 'gateway' ? env[key] || 'none' : keyIn(env, key);
  const client = new OpenAI({
    apiKey,
    ...(vendor !== 'openai' && {
      organization: null,
      project: null,
      adminAPIKey: null,
      defaultHeaders: withoutOpenAiHeaders(apiKey),
    }),
    baseURL,
    maxRetries: 0,
    timeout: NO_TIMEOUT_MS,
    fetch: boundedFetch(),
    logLevel: 'off',
  });
  const id = await resolve(client, vendor, name, { signal, timeout: CHECK_DEADLINE_MS }).catch((error: unknown) => {
    throw refusalFor(error, name, baseURL, key);
  });

  // A model with a lower limit refuses this one. Its own then applies.
  let replyTokens: number | undefined = CLOUD_REPLY_TOKENS;

  async function complete({ system, user, schema }: Prompt, signal: AbortSignal): Promise<Answer> {
    const completion = await client.chat.completions.create(
      {
        model: name,
        messages: [
          { role: 'system', content: system },
          { role: 'user', content: user },
        ],
        response_format: {
          type: 'json_schema',
          json_schema: { name: 'reply', strict: true, schema: /gemini/.test(name) ? withoutNumericEnums(schema) : schema },
        },
        [vendor === 'openai' || REASONS.test(name) ? 'max_completion_tokens' : 'max_tokens']: replyTokens,
      },
      { signal },
    );
    const { choices: [choice] = [], error, usage, model } = completionSchema.safeParse(completion).data ?? {};
    if (error || !choice)
      throw new ModelFailure(`the server gave no reply (${error?.message.slice(0, 200) ?? 'its answer has another form'})`);
    if (choice.message?.refusal || choice.finish_reason === 'content_filter') throw new ModelFailure('the model refused');
    if (choice.finish_reason !== 'stop') throw new ModelFailure(`the reply was cut off (${choice.finish_reason})`);
    return { text: choice.message?.content ?? '', model, tokens: usage?.total_tokens ?? 0 };
  }

  async function respond({ system, user, schema }: Prompt, signal: AbortSignal): Promise<Answer> {
    const format = { type: 'json_schema', name: 'reply', strict: true, schema } as const;
    const {
      status,
      output,
      output_text: text,
      incomplete_details: details,
      usage,
      model,
    } = await client.responses.create(
      { model: name, instructions: system, input: user, text: { format }, max_output_tokens: CLOUD_REPLY_TOKENS, store: false },
      { signal },
    );
    if (output.some((item) => item.type === 'message' && item.content.some(({ type }) => type === 'refusal')))
      throw new ModelFailure('the model refused');
    if (status !== 'completed') throw new ModelFailure(`the reply was cut off (${details?.reason ?? status})`);
    return { text, model, tokens: usage?.total_tokens ?? 0 };
  }

  // Nothing says beforehand that a model takes only the Responses API. Its first refusal does.
  let needsResponses = false;
  async function ask(prompt: Prompt, signal: AbortSignal): Promise<Answer> {
    try {
      if (!needsResponses) return await complete(prompt, signal);
    } catch (error) {
      if (statusOf(error) === 400 && replyTokens && /max_(completion_|output_)?tokens|context length/i.test(causeOf(error))) {
        replyTokens = undefined;
        return ask(prompt, signal);
      }
      if (![400, 404].includes(statusOf(error) ?? 0) || !causeOf(error).includes('v1/responses')) throw error;
      needsResponses = true;
    }
    return respond(prompt, signal);
  }

  const limit = pLimit(CLOUD_CONCURRENCY);
  return {
    provider: vendor,
    name,
    id,
    family: familyOf(name),
    isLocal: false,
    ...CLOUD_ROOMS,
    ask: (prompt, begin) => limit(() => ask(prompt, begin()).catch((error: unknown) => Promise.reject(failureOf(error)))),
  };
}
