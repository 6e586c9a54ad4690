/** A dismissal as `corral.json` holds it. An id alone would tell a reviewer nothing. */
import type { ListedMutant } from '../verdict/verdict.ts';
import { describeChange } from './wording.ts';

export function dismissalOf(mutant: ListedMutant, reason: string): { id: string; fault: string; reason: string } {
  const place = mutant.function === null ? mutant.file : `${mutant.file}, in ${mutant.function}`;
  return { id: mutant.id, fault: `${place}: ${describeChange(mutant)}`, reason };
}
