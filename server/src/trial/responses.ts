/** Runs chosen tests against one mutant without stopping at a failure, and says what each of them did. */
import type { Language } from '../languages/language.ts';
import { failuresIn } from '../runner/protocol.ts';
import type { Report, Worker } from '../runner/worker.ts';
import { unique } from '../support/collections.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Cause } from '../verdict/verdict.ts';
import { carryOut, isSpotless, missedCode, type Wish } from './orders.ts';
import { type GroupProfile, LONG_WAIT_MS, type Reach, type TestProfile, waitsOf } from './profile.ts';

export type Response = Cause | 'passed' | 'doubtful';
/** By the shown id of each test. One is missing where the process ended before its turn. */
export type Responses = [string, Response][];

export function needsLoad({ state }: GroupProfile, { scope }: Reach): boolean {
  return state === 'shared' ? scope !== 'test' : state === 'forked' && scope === 'load';
}

/** Takes the cheapest way of running the tests on which they also pass with the mutant off. */
export async function responsesTo(
  mutant: number,
  reach: Reach,
  tests: TestProfile[],
  { worker, group, language }: { worker: Worker; group: GroupProfile; language: Language },
): Promise<Responses> {
  const rung = group.reloads === false ? 'clean' : 'reload';
  const canStayWarm = group.state === 'shared' && !needsLoad(group, reach) && tests.every(({ rerunnable }) => rerunnable);
  const ways: Omit<Wish, 'mutants'>[] = [
    ...(canStayWarm ? [{ rung: 'warm', tests } as const] : []),
    { rung, tests },
    // For a test that needs the ones before it.
    { rung, files: unique(tests.map(({ id }) => id.file)) },
  ];

  for (const way of ways) {
    const run = (): Promise<Report> =>
      carryOut(worker, group, language, { ...way, mutants: [mutant], bail: false, patient: false });
    let report = await run();
    // A reload keeps some modules, such as one that a vitest file requires.
    if (way.rung === 'reload' && group.state === 'shared' && reach.scope === 'load' && report.acted.length === 0) {
      way.rung = 'clean';
      report = await run();
    }
    const responses = responsesIn(report, tests);
    const isWarm = way.rung === 'warm';
    const objectors = tests.filter(({ id }) =>
      responses.some(([key, response]) => response === 'assertion' && key === showTest(id)),
    );
    const isKnownToPass = group.state !== 'shared' && way.tests?.length === 1 && objectors[0]?.alone === 'passes';
    if (!isWarm && (objectors.length === 0 || isKnownToPass)) return responses;
    if (objectors.length === 0 && report.acted.length > 0 && waitsOf(group, tests) >= LONG_WAIT_MS) return responses;
    const wish = { ...way, mutants: [], trace: isWarm };
    const control = await carryOut(worker, group, language, wish);
    if (report.acted.length > 0 && isSpotless(group, wish, control) && !(isWarm && missedCode(group, control))) return responses;
    if (group.state === 'shared') worker.forgetLoad(group.name);
  }
  return tests.map(({ id }) => [showTest(id), 'doubtful']);
}

function responsesIn(report: Report, tests: TestProfile[]): Responses {
  const results = new Map(report.tests.map((result) => [showTest(result.id), result]));
  const keys = tests.map(({ id }) => showTest(id));
  const responses = keys.flatMap((key): Responses => {
    const { status, cause = 'unknown' } = results.get(key) ?? {};
    return status ? [[key, status === 'failed' ? cause : 'passed']] : [];
  });
  // No test got its turn, as when the mutant breaks loading.
  return responses.length > 0 ? responses : keys.map((key) => [key, failuresIn(report)[0] ? 'crash' : 'doubtful']);
}
