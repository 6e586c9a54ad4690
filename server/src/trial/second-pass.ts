/** A second pass, in the state that the first one left, shows which tests can be run again and which code runs only once. */
import { HARMLESS } from '../languages/switches.ts';
import { deadlineFor } from '../runner/limits.ts';
import { failuresIn, type TestResult } from '../runner/protocol.ts';
import type { Order, Worker } from '../runner/worker.ts';
import { without } from '../support/collections.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Baseline } from './baseline.ts';
import { type GroupProfile, LONG_WAIT_MS, type TestProfile } from './profile.ts';

export async function runAgain(worker: Worker, { profile, order, report: first }: Baseline): Promise<void> {
  const deadlineMs = { ...order.deadlineMs, tests: deadlineFor(profile.ms.tests) };
  const run = async (selection: Partial<Order>): Promise<TestResult[]> => {
    const again: Order = { ...order, rung: 'warm', mutants: [HARMLESS], jumps: profile.jumps, deadlineMs, ...selection };
    let report = await worker.run(again);
    // It had to load, as it does where a clean run ends its process.
    if (report.atLoad && failuresIn(report).length === 0) report = await worker.run(again);
    if (failuresIn(report).length > 0) worker.forgetLoad(profile.name);
    return report.tests;
  };
  const overlapping = first.tests.filter(({ overlaps }) => overlaps).map(({ id }) => id);
  // These are taken to be fit for another run. If one is not, its control or its batch shows that.
  const isSlow = ({ overlaps, waitedMs = 0 }: TestResult): boolean => !overlaps && !profile.jumps && waitedMs >= LONG_WAIT_MS;
  const slow = first.tests.filter(isSlow).map(({ id }) => id);

  const results = await run({ skip: [...order.skip, ...overlapping, ...slow] });
  const alone: TestResult[] = [];
  for (const id of overlapping) alone.push(...(await run({ tests: [id] })));
  tellApart(profile, alone);

  const [byId, spared] = [new Map([...results, ...alone].map((each) => [showTest(each.id), each])), new Set(slow.map(showTest))];
  for (const [key, test] of profile.tests)
    if (test.flaky === undefined && !spared.has(key)) compare(profile, test, byId.get(key));
}

function compare({ reach }: GroupProfile, test: TestProfile, result: TestResult | undefined): void {
  const { status, reached = [], uninfected = [] } = result ?? {};
  const missed = status === 'passed' ? without([...test.reached], reached) : [];
  test.rerunnable = status === 'passed' && missed.length === 0;
  if (status === 'passed') test.passes++;
  for (const number of without(reached, uninfected)) test.uninfected.delete(number);
  for (const each of without(missed, test.uninfected).map((number) => reach.get(number)))
    if (each?.scope === 'test') each.scope = 'group';
}

/** Tests that ran side by side were each credited with what all did. A mutant that infected only there meets the whole group. */
function tellApart({ tests, reach }: GroupProfile, alone: TestResult[]): void {
  const isInfected = (number: number): boolean =>
    reach.get(number)?.covering.some(({ uninfected }) => !uninfected.has(number)) ?? false;
  const infecting = [...reach.keys()].filter(isInfected);
  for (const { id, status, reached = [], uninfected, steps = 0, waitedMs = 0, ms = 0 } of alone) {
    const test = status === 'passed' ? tests.get(showTest(id)) : undefined;
    if (!test) continue;
    for (const number of without([...test.reached], reached)) {
      const each = reach.get(number);
      if (each) each.covering = each.covering.filter((other) => other !== test);
    }
    Object.assign(test, {
      reached: new Set(reached.filter((number) => test.reached.has(number))),
      uninfected: new Set(uninfected),
      steps,
      waitedMs,
      ms: Math.max(ms, waitedMs),
    });
  }
  for (const each of infecting.filter((number) => !isInfected(number)).map((number) => reach.get(number)))
    if (each?.scope === 'test') each.scope = 'group';
}
