/** Tries claims that a new test fails on a mutant. A load costs as much as the files are long, so claims share one where they can. */
import type { Pool } from '../runner/pool.ts';
import { failuresIn, passesIn } from '../runner/protocol.ts';
import type { Order, Worker } from '../runner/worker.ts';
import { without } from '../support/collections.ts';
import type { TestId } from '../verdict/test-id.ts';

export interface Claim {
  /** One test, or one for each row of its table. */
  tests: TestId[];
  /** The tests to run beside it, if it does not pass by itself. */
  company: TestId[];
  mutant: number;
  /** The switches and probes that the test reaches on the unchanged code. */
  reached: number[];
  actsAtLoad: boolean;
  writes: boolean;
}

/** Parts claims into rounds, in each of which no two tests run the same code. */
export function roundsOf<Member extends Pick<Claim, 'reached'>>(claims: Member[]): Member[][] {
  const rounds: Member[][] = [];
  const firstFree = new Map<number, number>();
  for (const claim of claims) {
    const at = claim.reached.reduce((latest, number) => Math.max(latest, firstFree.get(number) ?? 0), 0);
    (rounds[at] ??= []).push(claim);
    for (const number of claim.reached) firstFree.set(number, at + 1);
  }
  return rounds;
}

/** The claims that hold. `order` runs their test file on the reload rung. */
export async function claimsThatHold(pool: Pool, order: Order, claims: Claim[]): Promise<Set<Claim>> {
  const isLoadShared = pool.ready.abilities.state === 'shared';
  const sociable = claims.filter(({ actsAtLoad, writes }) => isLoadShared && !actsAtLoad && !writes);
  const rounds = roundsOf(sociable).filter((round) => round.length > 1);
  const together = await Promise.all(
    rounds.map((round) => pool.run(order.group, 'later', (worker) => holdAfterOneLoad(worker, order, round))),
  );
  const selections = new Map<TestId[], Promise<TestId[] | undefined>>();
  const alone = await Promise.all(
    without(claims, together.flat()).map(async (claim) => {
      const selection =
        selections.get(claim.tests) ?? pool.run(order.group, 'later', (worker) => passingSelection(worker, order, claim));
      selections.set(claim.tests, selection);
      const tests = await selection;
      return tests && (await pool.run(order.group, 'later', (worker) => fails(worker, order, claim, tests))) ? [claim] : [];
    }),
  );
  return new Set([...together, ...alone].flat());
}

/** Each test runs with only its own mutant on, and must then pass with none. Any other result calls for a new load. */
async function holdAfterOneLoad(worker: Worker, order: Order, round: Claim[]): Promise<Claim[]> {
  const warm: Order = { ...order, rung: 'warm' };
  const held: Claim[] = [];
  worker.forgetLoad(order.group);
  for (const claim of round) {
    const control = (await fails(worker, warm, claim)) && (await worker.run({ ...warm, tests: claim.tests }));
    if (control && passesIn(control) > 0 && failuresIn(control).length === 0) held.push(claim);
    else worker.forgetLoad(order.group);
  }
  return held;
}

/** The control of a claim: the fewest tests with which its own passes, with no mutant. */
async function passingSelection(worker: Worker, order: Order, { tests, company }: Claim): Promise<TestId[] | undefined> {
  for (const selection of company.length > 0 ? [tests, [...company, ...tests]] : [tests]) {
    const report = await worker.run({ ...order, tests: selection });
    if (passesIn(report) >= tests.length && failuresIn(report).length === 0) return selection;
  }
  return undefined;
}

async function fails(worker: Worker, order: Order, { tests, mutant, actsAtLoad }: Claim, selection = tests): Promise<boolean> {
  const report = await worker.run({ ...order, mutants: [mutant], tests: selection, actsAfterLoad: !actsAtLoad, bail: true });
  const [failure] = failuresIn(report);
  return report.acted.length > 0 && tests.some(({ name }) => name === failure?.id.name) && failure?.cause !== 'timeout';
}
