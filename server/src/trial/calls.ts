/** Which functions of a file ran with which. An editor asks this to tell the results that an edit to one function leaves standing. */
import * as z from 'zod';
import { functionAt, type PlantedFile } from '../mutation/plant.ts';
import { Store } from '../project/store.ts';
import { append, unique } from '../support/collections.ts';
import type { TestProfile } from './profile.ts';
import type { StepResult } from './step-result.ts';

const callsSchema = z.object({
  /** Each list is the functions that some test ran. */
  inTests: z.array(z.array(z.string())),
  /** Those that run as the code loads, or in a shared fixture. */
  outsideTests: z.array(z.string()),
});
export type Calls = z.infer<typeof callsSchema>;

/** Undefined where some function had no probes, or some test was not traced. */
function callsIn(file: PlantedFile, steps: StepResult[]): Calls | undefined {
  if (file.isPartial) return undefined;
  const byTest = new Map<TestProfile, string[]>();
  const outsideTests: string[] = [];
  for (const { context, fast, reached } of steps) {
    if (!fast || !reached || context.board.isPlain(file)) return undefined;
    for (const { site, probe } of context.board.switchesOf(file).sites) {
      const name = probe === undefined ? undefined : functionAt(file.outline.functions, site)?.name;
      if (probe === undefined || name === undefined) continue;
      for (const { group } of fast.groups) {
        const reach = group.reach.get(probe);
        if (reach && (reach.scope !== 'test' || reach.covering.length === 0)) outsideTests.push(name);
        for (const test of reach?.covering ?? []) if (byTest.get(test)?.at(-1) !== name) append(byTest, test, name);
      }
    }
  }
  const lists = [...byTest.values()].map(unique);
  return { inTests: [...new Map(lists.map((names) => [names.join(), names])).values()], outsideTests: unique(outsideTests) };
}

/** `code` is the audit's digest of the project. */
export function rememberCalls(code: string | undefined, files: PlantedFile[], steps: StepResult[]): void {
  const notebook = new Store().notebook('calls', code);
  for (const file of files) {
    const calls = callsIn(file, steps);
    if (calls) notebook.set(file.source.path, calls);
  }
}

export function recallCalls(code: string | undefined, path: string): Calls | undefined {
  return new Store().notebook('calls', code).get(path, callsSchema);
}

/** Whether the results of one function rest on another. Those of the top level, which is null, rest on all. */
export function restsOn(calls: Calls | undefined, name: string | null, other: string): boolean {
  if (!calls || name === null) return true;
  const own = calls.inTests.filter((names) => names.includes(name));
  // No test ran it, and an edit anywhere may change that.
  if (own.length === 0) return true;
  return [name, other].some((each) => calls.outsideTests.includes(each)) || own.some((names) => names.includes(other));
}
