/** Remembers a group that has nothing to do with the audited files, so that later audits of them need not run it. */
import * as z from 'zod';
import type { Notebook } from '../project/store.ts';
import type { Abilities, Group } from '../runner/protocol.ts';
import { showTest, testIdSchema } from '../verdict/test-id.ts';
import { testProfileOf } from './baseline.ts';
import type { GroupProfile } from './profile.ts';

const KEY = 'aloof';
const testsSchema = z.array(z.object({ id: testIdSchema, status: z.enum(['passed', 'skipped']) }));

export function rememberAloof(notebook: Notebook | undefined, { tests }: GroupProfile): void {
  notebook?.set(
    KEY,
    [...tests.values()].map(({ id, skipped }) => ({ id, status: skipped ? 'skipped' : 'passed' })),
  );
}

export function recallAloof(notebook: Notebook | undefined, group: Group, { state }: Abilities): GroupProfile | undefined {
  const results = notebook?.get(KEY, testsSchema);
  if (!results) return undefined;
  const tests = new Map(results.map((result) => [showTest(result.id), testProfileOf(result, [])]));
  const costs = { steps: 0, ms: { load: 0, tests: 0 }, lingering: 0, leftovers: 0 };
  return { ...group, ...costs, state, tests, reach: new Map(), atLoad: [], hasEndHooks: false, setAside: [] };
}
