// The type check of survivors, under a budget.
import assert from 'node:assert/strict';
import { Budget, UNCONFIRMED } from '../../server/src/trial/budget.ts';
import { TypeCheck } from '../../server/src/trial/type-check.ts';

describe('the type check of survivors', () => {
  it('leaves unconfirmed those that it had no time for, but not those that keep their types', async () => {
    const text = { id: 'a', file: 'a.ts', operator: 'string' };
    const boundary = { id: 'b', file: 'a.ts', operator: 'boundary' };
    const trial = {
      context: { budget: new Budget(0), board: { files: [{ source: { text: '' }, mutants: [text, boundary] }] } },
      plan: { faultCheck: { command: 'tsc', files: /\.ts$/, keepsTypes: /boundary/, readsLayout: /@ts-/ } },
      tally: { results: new Map([text, boundary].map((mutant) => [mutant, { outcome: 'survived' }])) },
      notes: [],
    };
    assert.deepEqual([...(await new TypeCheck().judgeSurvivors(trial))], [[text, UNCONFIRMED]]);
  });
});
