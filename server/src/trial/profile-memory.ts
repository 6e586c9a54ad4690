/** Keeps a group's profile for later audits. The notebook's name says what it rests on: see `outcome-cache.ts`. */
import { deserialize, serialize } from 'node:v8';
import * as z from 'zod';
import type { Notebook } from '../project/store.ts';
import { attempt } from '../support/attempt.ts';
import { sum } from '../support/collections.ts';
import type { GroupProfile } from './profile.ts';

const KEY = 'profile';
/** A profile in which the tests reach more than this in all takes megabytes, and would crowd outcomes out of the cache. */
const MOST_REACHED = 500_000;

export function rememberProfile(notebook: Notebook | undefined, group: GroupProfile): void {
  const reached = sum([...group.tests.values()].map((test) => test.reached.size));
  if (reached <= MOST_REACHED) notebook?.set(KEY, serialize(group).toString('base64'));
}

/** The notebook is checksummed, and only this build of Corral writes it. An older Node may fail to read what a newer one wrote. */
export function recallProfile(notebook: Notebook | undefined): GroupProfile | undefined {
  const stored = notebook?.get(KEY, z.string());
  return stored === undefined ? undefined : attempt(() => deserialize(Buffer.from(stored, 'base64')) as GroupProfile);
}
