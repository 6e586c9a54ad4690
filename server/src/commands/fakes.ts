/** Audits the suite of a script or a binary, by putting fakes in the program's place. */
import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Jail } from '../jail/jail.ts';
import { isInside, realPathOf } from '../jail/paths.ts';
import { readConfig } from '../project/config.ts';
import { pinReasons } from '../project/pins.ts';
import { findRoot } from '../project/root.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { FAKES, type FakeName, type SuiteRun, Substitution } from './fakes/substitution.ts';
import { BASELINE_DEADLINE_MS, deadlineFor } from '../runner/limits.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import type { Reason, Verdict } from '../verdict/verdict.ts';
import { advise } from '../audit/advice.ts';
import { openJail } from '../audit/jail.ts';

export interface FakesRequest {
  cwd: string;
  subject: string;
  command: string;
  settings: UserSettings;
  signal?: AbortSignal;
}

export interface JudgedFake {
  name: FakeName;
  /** Whether the suite failed, and no single test of it passed. */
  rejected: boolean;
  suitePassed: boolean;
  /** How many single tests it passed, where the suite prints them, and which, where it names them. */
  passed: number | null;
  passedTests: string[];
}

export interface FakesVerdict {
  schemaVersion: 1;
  status: Verdict['status'];
  reasons: Reason[];
  subject: string;
  command: string;
  /** How often the suite ran the real subject, and how many single tests it has. */
  calls: number;
  tests: number | null;
  fakes: JudgedFake[];
}

export async function auditWithFakes({ cwd, subject: given, command, settings, signal }: FakesRequest): Promise<FakesVerdict> {
  const here = realPathOf(cwd) ?? cwd;
  const [root, path] = [findRoot(here), realPathOf(resolve(here, given))];
  if (!path || !statSync(path).isFile())
    throw new UsageError(`${given} is not a file. Name the script or binary that the suite runs.`);
  if (!isInside(path, root))
    throw new UsageError(`${given} is outside the project at ${root}. Run this from a folder that holds it.`);
  const subject = relative(root, path);
  const verdict: FakesVerdict = {
    schemaVersion: 1,
    status: 'inconclusive',
    reasons: [],
    subject,
    command,
    calls: 0,
    tests: null,
    fakes: [],
  };

  const config = readConfig(root, here);
  const objections = pinReasons(root, config);
  let jail: Jail | undefined;
  try {
    jail = await openJail({ root, config }, userSettings(settings), signal);
    const substitution = await Substitution.open(jail, subject, relative(root, here) || '.', command);
    const real = await runReal(substitution, verdict);
    const fakes: JudgedFake[] = [];
    for (const name of FAKES) fakes.push(judge(name, await substitution.run(name, deadlineFor(real.ms)), real));
    // Had the suite begun to fail by itself, it would have rejected anything.
    if (!isSameAs(await substitution.run(real.role ?? 'passes-on', BASELINE_DEADLINE_MS), real))
      throw new Refusal(
        'flaky-suite',
        `\`${command}\` passes only some of the time with the real ${subject}. Mend the flaky test.`,
      );
    const gotThrough = fakes
      .filter(({ rejected }) => !rejected)
      .map(({ name }) => ({ code: 'fake-got-through', message: `The fake "${name}" got through.` }));
    const reasons = [...gotThrough, ...objections];
    const status = reasons.length > 0 ? 'needs-review' : 'certified';
    return { ...verdict, status, reasons, calls: real.calls, tests: real.counts?.passed ?? null, fakes };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...verdict, reasons: [jail ? advise(error, jail, undefined) : error.reason] };
  } finally {
    await jail?.close();
  }
}

function passes({ code, counts }: SuiteRun): boolean {
  return code === 0 && !counts?.failed;
}

function isSameAs(run: SuiteRun, earlier: SuiteRun): boolean {
  return passes(run) && run.counts?.passed === earlier.counts?.passed;
}

/** The controls: the suite passes, it runs the subject, and it cannot tell a stand-in that passes each call on. */
async function runReal(substitution: Substitution, { subject, command }: FakesVerdict): Promise<SuiteRun> {
  const unchanged = await substitution.runUnchanged(BASELINE_DEADLINE_MS);
  if (!passes(unchanged)) throw new Refusal('failing-tests', `\`${command}\` fails with the real ${subject}.`, unchanged.output);
  const recorded = await substitution.run('records', 3 * deadlineFor(unchanged.ms));
  const real = isSameAs(recorded, unchanged) ? recorded : await substitution.run('passes-on', BASELINE_DEADLINE_MS);
  if (!isSameAs(real, unchanged)) {
    const message = `\`${command}\` fails when ${subject} is only wrapped, so it does more than run it: it may read, import or source it. For a library, use: corral audit`;
    throw new Refusal('control-failed', message, real.output);
  }
  if (real.calls > 0) return real;
  const message = `\`${command}\` never runs ${subject}. Name the file that it does run, and leave out any step that rebuilds it.`;
  throw new Refusal('never-ran', message, real.output);
}

function judge(name: FakeName, run: SuiteRun, real: SuiteRun): JudgedFake {
  if (run.calls === 0) throw new Refusal('control-failed', `The suite did not run the fake "${name}".`, run.output);
  // A suite may echo what the fake printed, so only the tests that it is known to have are believed.
  const known = new Set(real.counts?.names);
  const passedTests = run.counts?.names.filter((each) => known.has(each)) ?? [];
  const passed = real.counts ? (run.counts?.names.length ? passedTests.length : (run.counts?.passed ?? 0)) : null;
  return { name, rejected: !passes(run) && !passed, suitePassed: passes(run), passed, passedTests };
}
