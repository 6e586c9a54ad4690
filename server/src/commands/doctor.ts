/** Checks what an audit would meet, in order and inside the jail. Each check that fails carries its fix. */
import { advise, unusableInJail } from '../audit/advice.ts';
import { type FileSet, fileSetsOf } from '../audit/file-sets.ts';
import { jobsFor, openJail } from '../audit/jail.ts';
import type { Jail } from '../jail/jail.ts';
import { withServices } from '../jail/templates.ts';
import type { Hints } from '../languages/editor-hints.ts';
import type { Plan } from '../languages/language.ts';
import type { Choice } from '../models/auto.ts';
import type { Lender } from '../models/editor.ts';
import type { Environment } from '../models/model.ts';
import { Router } from '../models/router.ts';
import { fillSeats, type Seating } from '../models/seating.ts';
import { plant, type PlantedFile } from '../mutation/plant.ts';
import { openProject, type Project } from '../project/project.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { UNTRIED } from '../trial/budget.ts';
import type { StepResult } from '../trial/step-result.ts';
import { withoutRunner } from '../trial/step-trial.ts';
import { closeTrial, runTrial, type TrialSetup } from '../trial/trial.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import { type SeatName, SEATS } from '../verdict/seats.ts';

const PROBE_DEADLINE_MS = 60_000;
/** The notes on tests that can judge nothing. All others of a step say why it is slow. */
const WARNINGS = ['flaky-test', 'set-aside', 'left-out'];

export interface Check {
  name: string;
  /** A `warning` makes an audit slower or less safe; a `fault` stops it. */
  state: 'ok' | 'warning' | 'fault';
  code?: string;
  message: string;
  output?: string;
}

export interface DoctorRequest {
  cwd: string;
  paths: string[];
  command?: string;
  settings: UserSettings;
  hints?: Hints | undefined;
  keys?: Environment | undefined;
  lender?: Lender | undefined;
  signal?: AbortSignal;
}

type Report = (check: Check) => void;

export async function doctor(request: DoctorRequest, report: Report): Promise<void> {
  let name = 'Settings';
  let jail: Jail | undefined;
  try {
    const settings = userSettings(request.settings);
    const project = openProject(request.cwd, request.paths);
    report({ name, state: 'ok', message: `The project is at ${project.root}.` });

    await checkSeats(settings, project, request, report);

    name = 'Jail';
    jail = await openJail(project, settings, request.signal);
    report(
      jail.confines
        ? { name, state: 'ok', message: jail.kind }
        : { name, state: 'warning', message: 'The tests run unjailed, in a copy of the project.' },
    );

    name = 'Sources';
    const files = (await plant(project.subjects)).files.filter(({ mutants }) => mutants.length > 0);
    if (files.length === 0)
      report({ name, state: 'warning', message: 'There is no source file to audit here. Run doctor inside a project.' });
    else report({ name, state: 'ok', message: `${files.length} to audit.` });
    const machine = { jail, jobs: jobsFor(jail, settings), codeFiles: project.files };
    for (const set of fileSetsOf(project, files, request)) await checkFileSet(machine, set, report);
  } catch (error) {
    if (error instanceof Refusal) report({ name, state: 'fault', ...error.reason });
    else if (error instanceof UsageError) report({ name, state: 'fault', message: error.message });
    else throw error;
  } finally {
    await jail?.close();
  }
}

/** Each seat by itself, so that every fault is seen, and then all together. No token is spent. */
async function checkSeats(
  settings: UserSettings,
  { subjects }: Project,
  { keys, lender, signal }: DoctorRequest,
  report: Report,
): Promise<void> {
  const router = new Router(settings, { ...process.env, ...keys }, signal, lender);
  const languages = subjects.map(({ language }) => language.name);
  const fill = (name: string, seats: readonly SeatName[]): Promise<Seating | undefined> =>
    fillSeats(settings, router, languages, seats).catch((error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      report({ name, state: 'fault', message: error.message });
      return undefined;
    });
  const sound: SeatName[] = [];
  for (const seat of SEATS) if (await fill(seat, [seat])) sound.push(seat);
  const { seats = {}, notes = [] } = (await fill('Seats', sound)) ?? {};
  for (const [name, { model, why }] of Object.entries<Choice>(seats))
    report({
      name,
      state: 'ok',
      message: `${model.provider}:${model.name} (${model.isLocal ? 'local' : 'cloud'}), since ${why}.`,
    });
  for (const message of [...notes, ...(await router.complaints().catch(() => []))])
    report({ name: 'Seats', state: 'warning', message });
}

async function checkFileSet(
  machine: Pick<TrialSetup, 'jail' | 'jobs' | 'codeFiles'>,
  set: FileSet<PlantedFile>,
  report: Report,
): Promise<void> {
  const [{ jail }, { language, folder, files }] = [machine, set];
  const where = folder === '.' ? language.name : `${language.name} in ${folder}`;
  let name = `${where}: test command`;
  let plan: Plan | undefined;
  try {
    const plans = await set.plans();
    [plan] = plans;
    if (!plan) return;
    report({ name, state: 'ok', message: plan.steps.map((step) => step.command).join(' && ') });

    name = `${where}: toolchain`;
    const probe = await jail.run(
      { command: plan.probe.command, folder, toolchain: plan.toolchain, services: false },
      PROBE_DEADLINE_MS,
    );
    if (probe.code !== 0) return report({ name, state: 'fault', ...unusableInJail(plan.probe.path, probe.output) });
    report({ name, state: 'ok', message: `${plan.runtime} works in the jail.` });

    name = `${where}: tests`;
    // This is an audit's own trial with no mutant left to try, so the two cannot disagree.
    const none = new Map(
      files.flatMap(({ mutants, failingFakes }) => [...mutants, ...failingFakes]).map((mutant) => [mutant, UNTRIED]),
    );
    const setup = { ...machine, language, files, isGraded: true };
    const trial = await withServices(jail, plan.toolchain, () => runTrial(setup, plans, none, false));
    await closeTrial(trial);
    const commands = trial.plan.steps.map(({ command }) => `\`${command}\``).join(' and ');
    report({ name, state: 'ok', message: `They pass in the jail, with ${commands}.` });
    for (const note of trial.notes.filter(({ code }) => WARNINGS.includes(code))) report({ name, state: 'warning', ...note });
    for (const check of trial.steps.flatMap(speedOf)) report({ name: `${where}: speed`, ...check });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    report({ name, state: 'fault', ...advise(error, jail, plan) });
  }
}

function speedOf({ step, notes }: StepResult): Omit<Check, 'name'>[] {
  if (!step.runner) return [{ state: 'warning', message: `${withoutRunner(step)} It is run once for each fault.` }];
  const slowdowns = notes.filter(({ code }) => !WARNINGS.includes(code));
  if (slowdowns.length > 0) return slowdowns.map((note) => ({ ...note, state: 'warning' }));
  return [{ state: 'ok', message: `Corral's fast runner for ${step.runner.framework} works here.` }];
}
