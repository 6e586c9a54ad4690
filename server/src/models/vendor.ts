/** What the cloud backends share: a key, a bound on requests, and the words for a seat that cannot be filled. */
import { UsageError } from '../verdict/refusal.ts';
import { causeOf, statusOf } from './http.ts';
import type { Environment } from './model.ts';

export const CLOUD_CONCURRENCY = 4;
/** Reasoning counts against this, so it is far above the length of any reply. */
export const CLOUD_REPLY_TOKENS = 48_000;
/** A long question leaves room for its reply in a window of 128,000 tokens. */
export const CLOUD_ROOMS = { room: 48_000, longReply: { room: 200_000, tokens: 24_000 } };
/** The longest that a timer can wait. The seat keeps the deadline, where a vendor's library would stop at ten minutes. */
export const NO_TIMEOUT_MS = 2 ** 31 - 1;

export function keyIn(env: Environment, variable: string): string {
  const key = env[variable]?.trim();
  if (!key) throw new UsageError(`${variable} is not set. Set it, or name another model.`);
  return key;
}

export function refusalFor(error: unknown, name: string, address: string, variable: string): UsageError {
  const { host } = new URL(address);
  const status = statusOf(error);
  if (status === 404) return new UsageError(`${host} has no model named ${name}. Check the name.`);
  if (status === 400 || status === 401 || status === 403)
    return new UsageError(`${host} rejects the key (${status}). Check ${variable}.`);
  return new UsageError(
    `${host} ${status ? `answers ${status}` : `cannot be reached (${causeOf(error)})`}. Check the address, or try later.`,
  );
}

export function addressIn(env: Environment, variable: string, usual: string): string {
  const address = env[variable]?.trim() || usual;
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) throw new UsageError(`${variable} is not an http or https URL.`);
  return address;
}
