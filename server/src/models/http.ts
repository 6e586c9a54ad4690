/** The `fetch` that every client is given, and the reading of what goes wrong with it. */
import type { Dispatcher } from 'undici';
import { parseJson } from '../support/attempt.ts';
import { messageOf } from '../verdict/refusal.ts';
import { ModelFailure } from './model.ts';

const MAX_BODY_BYTES = 32 * 2 ** 20;
const DEFAULT_PAUSE_MS = 1000;
/**
 * Node's own fetch gives up after five silent minutes, which a model on a CPU can take to begin. Only HTTPS goes
 * through the user's proxy, which then sees a tunnel and no code.
 */
const DISPATCH = { httpProxy: '', headersTimeout: 0, bodyTimeout: 0 };
let dispatcher: Dispatcher | undefined;

/** It follows no redirect, which could take code or a key to another host. */
export function boundedFetch(signal?: AbortSignal, mostBytes = MAX_BODY_BYTES): typeof fetch {
  return async (input, init) => {
    // Most audits ask no model, and the library is slow to load.
    const { EnvHttpProxyAgent, fetch: plainFetch } = await import('undici');
    dispatcher ??= new EnvHttpProxyAgent(DISPATCH);
    const signals = [signal, init?.signal].filter((each) => each instanceof AbortSignal);
    const options = {
      ...init,
      headers: [...new Headers(init?.headers)],
      signal: AbortSignal.any(signals),
      redirect: 'error',
      dispatcher,
    };
    const { body, status, headers } = await plainFetch(input as string, options as Parameters<typeof plainFetch>[1]);
    let size = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        if ((size += chunk.length) > mostBytes) controller.error(new ModelFailure('the reply was too long'));
        else controller.enqueue(chunk);
      },
    });
    const response = new Response((body as ReadableStream<Uint8Array> | null)?.pipeThrough(counter), {
      status,
      headers: [...headers],
    });
    return status >= 400 ? inUsualForm(response) : response;
  };
}

/** Gemini wraps an error in an array, which the client discards, and says only in the body how long to wait. */
async function inUsualForm(response: Response): Promise<Response> {
  const text = await response.text();
  const value = parseJson(text);
  const headers = new Headers(response.headers);
  const [, seconds] = /"retryDelay": *"([\d.]+)s"/.exec(text) ?? [];
  if (seconds && !headers.has('retry-after')) headers.set('retry-after', seconds);
  return new Response(Array.isArray(value) ? JSON.stringify(value[0]) : text, { status: response.status, headers });
}

export function statusOf(error: unknown): number | undefined {
  const { status, status_code: code } = (error ?? {}) as { status?: unknown; status_code?: unknown };
  return [status, code].find((each) => typeof each === 'number');
}

/** The innermost cause, which is the one that says "connection refused". */
export function causeOf(error: unknown): string {
  const { cause, code } = (error ?? {}) as { cause?: unknown; code?: string };
  return cause ? causeOf(cause) : (messageOf(error) || (code ?? 'no answer')).replace(/\s+/g, ' ').slice(0, 200);
}

export function failureOf(error: unknown): ModelFailure {
  if (error instanceof ModelFailure) return error;
  const status = statusOf(error);
  if (status === undefined) return new ModelFailure(`the server gave no whole answer (${causeOf(error)})`);
  const asked = Number((error as { headers?: Headers }).headers?.get('retry-after') ?? NaN) * 1000;
  const isPassing = status === 408 || status === 429 || status >= 500;
  const message = `the server answered ${status} (${causeOf(error).replace(/^\d{3} /, '')})`;
  return new ModelFailure(message, isPassing ? (Number.isNaN(asked) ? DEFAULT_PAUSE_MS : asked) : undefined);
}
