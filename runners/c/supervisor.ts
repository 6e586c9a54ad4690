/** Speaks Corral's runner protocol for C: unpacks the one build, and starts its test programs for each request. */
import { execFileSync } from 'node:child_process';
import { lutimesSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Recipe } from '../../server/src/languages/c/build.ts';
import { CRASH } from '../../server/src/languages/c/signs.ts';
import type { RunRequest, SentReady, SentReply, TestResult } from '../../server/src/runner/protocol.ts';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import type { Call } from '../../server/src/verdict/values.ts';
import { abort, exchange, type GroupRequest, inRoot, serve } from '../javascript/channel.ts';
import { withRetests } from '../javascript/retests.ts';
import { type Answer, answersIn, linesFor } from './calls.ts';
import { type Ending, findTests, type Program, run, type Test } from './programs.ts';

/** Time to name a test that hangs, before Corral ends the supervisor. */
const MARGIN_MS = 1000;
const OBJECTION = /Assertion .*failed|:FAIL\b/;

const built = (name: string): string => join(process.env.CORRAL_BUILD ?? '', name);
const put = (name: string, text: string): void => writeFileSync(join(exchange, name), text);
const get = (name: string): string => readFileSync(join(exchange, name), 'latin1');
const numbersIn = (name: string): number[] => get(name).match(/\d+/g)?.map(Number) ?? [];

/** Products name the folder that they were built in, so a copy of the project at another path builds its own. */
function unpack({ root, build }: Recipe & { root: string }): void {
  if (root !== inRoot('.')) return void execFileSync('/bin/sh', ['-c', build], { stdio: 'ignore' });
  execFileSync('tar', ['--no-same-owner', '-xmf', built('products.tar')], { cwd: root });
  // All equally new, and newer than the sources, they leave Make nothing to do.
  const time = new Date(Date.now() + 1000);
  for (const path of readFileSync(built('products'), 'utf8').split('\0').filter(Boolean)) lutimesSync(inRoot(path), time, time);
}

/** What a generator ran during the build. Each process reports a number once, so the tests' own share can be taken away. */
function reachedByBuildAlone(): number[] {
  const counts = new Map<string, number>();
  for (const [name, sign] of Object.entries({ 'reached-by-build': 1, hits: -1 }))
    for (const number of readFileSync(built(name), 'latin1').match(/\d+/g) ?? [])
      counts.set(number, (counts.get(number) ?? 0) + sign);
  return [...counts].filter(([, count]) => count > 0).map(([number]) => Number(number));
}

/** A program that ends itself with a failure has objected, whatever it printed. */
function causeOf({ code, output, hung }: Ending): TestResult['cause'] {
  if (hung || get('runaway') !== '') return 'timeout';
  if (OBJECTION.test(output)) return 'assertion';
  return code === null || code > 128 || CRASH.test(output) ? 'crash' : 'assertion';
}

async function runTest({ id, programs }: Test, deadline: number): Promise<TestResult> {
  for (const name of ['hits', 'steps', 'runaway']) put(name, '');
  put('current', `${JSON.stringify(id)}\n`);
  const began = performance.now();
  let failure: Pick<TestResult, 'cause' | 'message' | 'runaway'> | undefined;
  for (const program of programs) {
    const ending = await run(program, deadline - performance.now());
    const runaway = get('runaway') !== '';
    if (ending.code !== 0 || runaway) failure ??= { cause: causeOf(ending), runaway, message: ending.output };
  }
  const steps = numbersIn('steps').reduce((total, each) => total + each, 0);
  const cost = { steps, ms: performance.now() - began };
  return { id, status: failure ? 'failed' : 'passed', ...failure, ...cost, reached: [...new Set(numbersIn('hits'))] };
}

async function runTests(tests: Test[], { tests: only, files, skip, bail, deadlineMs }: RunRequest): Promise<TestResult[]> {
  const deadline = performance.now() + deadlineMs - MARGIN_MS;
  const results: TestResult[] = [];
  for (const test of tests) {
    const isIt = ({ file, name }: TestId): boolean => file === test.id.file && name === test.id.name;
    if (skip.some(isIt) || (only && !only.some(isIt)) || (files && !files.includes(test.id.file))) continue;
    const result = await runTest(test, deadline);
    results.push(result);
    if (result.status === 'failed' && (bail || result.cause === 'timeout')) break;
  }
  return results;
}

/** For each source, a program that is known to hold it. */
const servers = new Map<string, Program>();

async function makeCalls(tests: Test[], calls: Call[], deadlineMs: number): Promise<SentReply['calls']> {
  const answers = new Map<number, Answer>();
  for (const file of new Set(calls.map((call) => call.file))) {
    const known = servers.get(file);
    put('calls', linesFor(calls, file));
    for (const program of known ? [known] : tests.flatMap(({ programs }) => programs)) {
      put('answers', '');
      await run(program, deadlineMs - MARGIN_MS);
      for (const [index, answer] of answersIn(get('answers'))) answers.set(index, answer);
      if (get('answers') !== '' && servers.set(file, program)) break;
    }
  }
  put('calls', '');
  return calls.map((_, index) => {
    const { result, reached } = answers.get(index) ?? {};
    return { observation: result && { result }, reached };
  });
}

async function answer(tests: Test[], request: GroupRequest): Promise<SentReply> {
  const { mutants, stepLimit } = request;
  const trace = request.kind === 'trace' || ('trace' in request && request.trace);
  put('state', `${[Number(trace), stepLimit, ...mutants].join(' ')}\n`);
  if (request.kind === 'load') return {};
  if (request.kind === 'call') return { calls: await makeCalls(tests, request.calls, request.deadlineMs) };
  const results = await runTests(tests, request);
  const acted = mutants.filter((number) => results.some(({ reached }) => reached?.includes(number)));
  return { tests: results, acted, steps: results.reduce((total, { steps = 0 }) => total + steps, 0) };
}

async function main(): Promise<void> {
  const recipe = JSON.parse(readFileSync(built('recipe.json'), 'utf8')) as Recipe & { root: string };
  unpack(recipe);
  if (recipe.mayCompile) process.env.PATH = `${built('once')}:${process.env.PATH}`;
  const tests = findTests(recipe);
  const ready = { abilities: { state: 'new' }, groups: [{ name: 'tests' }], startup: reachedByBuildAlone() } satisfies SentReady;
  await serve(
    ready,
    withRetests((request) => answer(tests, request)),
  );
}

main().catch(abort);
