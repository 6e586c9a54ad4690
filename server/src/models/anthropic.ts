/** Anthropic's models. */
import { Anthropic } from '@anthropic-ai/sdk';
import pLimit from 'p-limit';
import { UsageError } from '../verdict/refusal.ts';
import { boundedFetch, failureOf } from './http.ts';
import { type Answer, CHECK_DEADLINE_MS, type Environment, familyOf, type Model, ModelFailure, type Prompt } from './model.ts';
import { CLOUD_ROOMS, addressIn, CLOUD_CONCURRENCY, CLOUD_REPLY_TOKENS, keyIn, NO_TIMEOUT_MS, refusalFor } from './vendor.ts';

const KEY = 'ANTHROPIC_API_KEY';

export async function anthropicModel(name: string, env: Environment, signal: AbortSignal | undefined): Promise<Model> {
  const baseURL = addressIn(env, 'ANTHROPIC_BASE_URL', 'https://api.anthropic.com');
  // The client's own retries obey `retry-after` however long it is.
  const client = new Anthropic({
    apiKey: keyIn(env, KEY),
    authToken: null,
    baseURL,
    maxRetries: 0,
    timeout: NO_TIMEOUT_MS,
    fetch: boundedFetch(),
    logLevel: 'off',
  });
  const info = await client.models.retrieve(name, {}, { signal, timeout: CHECK_DEADLINE_MS }).catch((error: unknown) => {
    throw refusalFor(error, name, baseURL, KEY);
  });
  if (info.lifecycle === 'retired') throw new UsageError(`${name} has been retired. Name a current model.`);

  async function ask({ system, user, schema }: Prompt, signal: AbortSignal): Promise<Answer> {
    const { content, stop_reason, usage, model } = await client.messages.create(
      {
        model: name,
        max_tokens: Math.min(CLOUD_REPLY_TOKENS, info.max_tokens ?? Infinity),
        system,
        messages: [{ role: 'user', content: user }],
        output_config: { format: { type: 'json_schema', schema } },
      },
      { signal },
    );
    if (stop_reason === 'refusal') throw new ModelFailure('the model refused');
    if (stop_reason === 'schema_enforcement_failed') throw new ModelFailure('the reply did not have the form that was asked for');
    if (stop_reason !== 'end_turn') throw new ModelFailure(`the reply was cut off (${stop_reason})`);
    const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
    return { text, model, tokens: usage.input_tokens + usage.output_tokens };
  }

  const limit = pLimit(CLOUD_CONCURRENCY);
  return {
    provider: 'anthropic',
    name,
    id: (info as Partial<typeof info>).id ?? name,
    family: familyOf(name),
    isLocal: false,
    ...CLOUD_ROOMS,
    ask: (prompt, begin) => limit(() => ask(prompt, begin()).catch((error: unknown) => Promise.reject(failureOf(error)))),
  };
}
