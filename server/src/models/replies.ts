/** Reads a model's reply, and keeps it under the hash of its model and prompt, so that a second audit meets the same one. */
import { join } from 'node:path';
import type * as z from 'zod';
import { textOrNothing } from '../jail/paths.ts';
import { userFolders, writePrivateJson } from '../project/user.ts';
import { attempt, parseJson } from '../support/attempt.ts';
import { MAX_REPLY_CHARACTERS, ModelFailure } from './model.ts';

const fileFor = (key: string): string => join(userFolders().state, 'replies', `${key}.json`);

/** A model may think aloud first, or put a fence or a sentence around its JSON. */
export function parseReply<Reply>(text: string, schema: z.ZodType<Reply>): Reply {
  if (text.length > MAX_REPLY_CHARACTERS) throw new ModelFailure('the reply was too long');
  const visible = text.replace(/^\s*<think>[^]*?<\/think>/, '');
  const value = parseJson(visible) ?? parseJson(visible.slice(visible.indexOf('{'), visible.lastIndexOf('}') + 1));
  const { data } = schema.safeParse(value);
  if (data === undefined)
    throw new ModelFailure(value === undefined ? 'the reply was not JSON' : 'the reply did not have the form asked for');
  return data;
}

export function storedReply(key: string): unknown {
  return parseJson(textOrNothing(fileFor(key)));
}

/** If it cannot be stored, the model is asked again next time. */
export function storeReply(key: string, reply: unknown): void {
  attempt(() => writePrivateJson(fileFor(key), reply));
}
