/** What earlier audits measured of a test's strength, so that an edit measures only the tests that it can affect. */
import * as z from 'zod';
import { digestOf } from '../support/hash.ts';
import { showTest } from '../verdict/test-id.ts';
import type { GroupMemory } from './group-memory.ts';
import type { TestProfile } from './profile.ts';

const strengthSchema = z.object({
  /** The id of a mutant on which one of its assertions failed. */
  objectedTo: z.string().optional(),
  /** The audit had no more runs to spend on it. */
  wasCutShort: z.boolean(),
  passesWithFakes: z.boolean(),
});
export type KnownStrength = z.infer<typeof strengthSchema>;

export interface MeasuredTest {
  test: TestProfile;
  /** Stands for the mutants that it reaches, with their outcomes. */
  reachedDigest: string;
}

function keyOf(memory: GroupMemory, { test, reachedDigest }: MeasuredTest): string {
  return digestOf('strength', showTest(test.id), memory.digestOfTest(test), reachedDigest);
}

export function recallStrength(memory: GroupMemory, subject: MeasuredTest): KnownStrength | undefined {
  const { standings, others } = memory.notebooks;
  const key = keyOf(memory, subject);
  return others.get(key, strengthSchema) ?? standings.get(key, strengthSchema);
}

/**
 * Under a mutant a test may run any function, so a finding against the test holds only while none changes.
 * So does any finding on a suspect, which gets its time again after each edit.
 */
export function rememberStrength(memory: GroupMemory, subject: MeasuredTest, strength: KnownStrength, isSuspect: boolean): void {
  const { standings, others } = memory.notebooks;
  const isAgainstIt = strength.passesWithFakes || (strength.objectedTo === undefined && !strength.wasCutShort);
  (isAgainstIt || isSuspect ? others : standings).set(keyOf(memory, subject), strength);
}
