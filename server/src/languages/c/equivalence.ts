/** The faults of this language that cannot change what the code does. */
import { plainIfAt, type Rule, tokensOf } from '../equivalence.ts';

/** As in `if (p) free(p);`. */
const guardsFree: Rule = (fault, node, shape) => {
  const found = fault.operator === 'condition-true' ? plainIfAt(fault, node, shape) : undefined;
  const [only, other] = found?.body ?? [];
  const [, pointer] = /^((?:\w|->|\.)+)(?:!=NULL)?$/.exec(found ? tokensOf(found.condition, shape) : '') ?? [];
  return pointer && only && !other && tokensOf(only, shape) === `free(${pointer})`
    ? '`free` does nothing with a null pointer'
    : undefined;
};

export const equivalenceRules: Rule[] = [guardsFree];
