/** Runs chosen tests against one mutant without stopping at a failure, and says what each of them did. */
import { sum, unique } from '../support/collections.ts';
import type { Cause } from '../verdict/verdict.ts';
import { fileOfTest, type Reply, type Request, type Selection } from './protocol.ts';
import { failuresIn, isClean, type KnownTest, type Reach, sameHits, stepLimitFor, type Unit } from './unit.ts';
import type { Worker } from './worker.ts';

export type Response = Cause | 'passed' | 'doubtful';
/** By the id of each test. One is missing where the process ended before its turn. */
export type Responses = [string, Response][];

type Run = (options: Partial<Request>) => Promise<Reply>;

export function needsNewJail(unit: Unit, reach: Reach): boolean {
  return !unit.reloads || reach.sticky;
}

/** Takes the cheapest way of running the tests on which they also pass with the mutant off. */
export async function hear(unit: Unit, worker: Worker, mutant: number, reach: Reach, tests: KnownTest[]): Promise<Responses> {
  const { state } = unit.runner;
  const chosen = { tests: tests.map(({ id }) => id) };
  const warm: Run = async (options) => {
    if (state === 'shared' && worker.stale.has(unit.name)) await unit.run(worker, { fresh: true, tests: [] });
    return unit.run(worker, { ...options, stepLimit: stepLimitFor(sum(tests.map(({ steps }) => steps))) });
  };
  const reloaded: Run = (options) =>
    needsNewJail(unit, reach) ? unit.runAnew(worker, options) : unit.run(worker, { ...options, fresh: true });
  const canStayWarm = state !== 'fresh' && !reach.needsReload && !reach.sticky && tests.every(({ steady }) => steady);
  const ways: [Run, Selection][] = [
    [reloaded, chosen],
    // For a test that needs the ones before it.
    [reloaded, { files: unique(chosen.tests.map(fileOfTest)) }],
  ];

  for (const [run, selection] of canStayWarm ? [[warm, chosen] as const, ...ways] : ways) {
    const reply = await run({ ...selection, mutant, bail: false });
    const responses = responsesIn(reply, tests);
    const isShared = run === warm && state === 'shared';
    if (!isShared && !responses.some(([, response]) => response === 'assertion')) return responses;
    const control = await run({ ...selection, trace: isShared });
    const isAsBefore = control.tests.every(({ id, hits }) => !isShared || sameHits(hits, unit.tests.get(id)?.hits));
    if (reply.hit && isClean(control) && isAsBefore) return responses;
    worker.stale.add(unit.name);
    if (!unit.reloads || state === 'forked') await worker.stop();
  }
  return tests.map(({ id }) => [id, 'doubtful']);
}

function responsesIn(reply: Reply, tests: KnownTest[]): Responses {
  const results = new Map(reply.tests.map((result) => [result.id, result]));
  const responses: Responses = [];
  for (const test of tests) {
    const { status, cause = 'unknown' } = results.get(test.id) ?? {};
    if (status) responses.push([test.id, status === 'failed' ? cause : 'passed']);
  }
  // No test got its turn, as when the mutant breaks loading.
  return responses.length > 0 ? responses : tests.map(({ id }) => [id, failuresIn(reply)[0] ? 'crash' : 'doubtful']);
}
