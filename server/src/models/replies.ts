/** Reads a model's reply, and keeps it under the hash of its model and prompt, so that a second audit meets the same one. */
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type * as z from 'zod';
import { userFolders } from '../project/user.ts';
import { parseJson } from '../verdict/attempt.ts';
import { MAX_REPLY_CHARACTERS, ModelFailure } from './model.ts';

const fileFor = (key: string): string => join(userFolders().state, 'replies', `${key}.json`);

/** A model may think aloud first, or put a fence or a sentence around its JSON. */
export function parseReply<Reply>(text: string, schema: z.ZodType<Reply>): Reply {
  if (text.length > MAX_REPLY_CHARACTERS) throw new ModelFailure('the reply was too long');
  const spoken = text.replace(/^\s*<think>[^]*?<\/think>/, '');
  const value = parseJson(spoken) ?? parseJson(spoken.slice(spoken.indexOf('{'), spoken.lastIndexOf('}') + 1));
  const { data } = schema.safeParse(value);
  if (data === undefined)
    throw new ModelFailure(value === undefined ? 'the reply was not JSON' : 'the reply did not have the form asked for');
  return data;
}

export function storedReply(key: string): unknown {
  try {
    return parseJson(readFileSync(fileFor(key), 'utf8'));
  } catch {
    return undefined;
  }
}

export function storeReply(key: string, reply: unknown): void {
  try {
    mkdirSync(dirname(fileFor(key)), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(fileFor(key), JSON.stringify(reply));
  } catch {
    // The model is asked again next time.
  }
}
