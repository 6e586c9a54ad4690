/** Checks what an audit would meet, in order and inside the jail. Each check that fails carries its fix. */
import type { Jail } from '../jail/jail.ts';
import { withServices } from '../jail/templates.ts';
import type { Hints } from '../languages/editor-hints.ts';
import type { Plan, Step } from '../languages/language.ts';
import type { Choice } from '../models/auto.ts';
import type { Lender } from '../models/editor.ts';
import type { Environment } from '../models/model.ts';
import { Router } from '../models/router.ts';
import { fillSeats, type Seating } from '../models/seating.ts';
import { plant, type PlantedFile } from '../mutation/plant.ts';
import { openProject, type Project } from '../project/project.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import type { TrialContext } from '../trial/context.ts';
import { ColdPath } from '../trial/cold-path.ts';
import { hasRunner, withPool } from '../runner/open-pool.ts';
import { contextFor, type TrialSetup } from '../trial/trial.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import { type SeatName, SEATS } from '../verdict/seats.ts';
import { advise, unusableInJail } from '../audit/advice.ts';
import { type FileSet, fileSetsOf } from '../audit/file-sets.ts';
import { jobsFor, openJail } from '../audit/jail.ts';

const PROBE_DEADLINE_MS = 60_000;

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
    plan = (await set.plans()).at(-1);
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
    const context = contextFor({ ...machine, language, files }, plan);
    for (const step of plan.steps) {
      await withServices(jail, plan.toolchain, () => new ColdPath(context, step).control());
      report({ name, state: 'ok', message: 'They pass in the jail, with and without a harmless mutant.' });
      report({ name: `${where}: speed`, ...(await checkRunner(context, step)) });
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    report({ name, state: 'fault', ...advise(error, jail, plan) });
  }
}

async function checkRunner(context: TrialContext, step: Step): Promise<Omit<Check, 'name'>> {
  if (!hasRunner(step))
    return { state: 'warning', message: 'Corral has no runner for this command, so it is run once for each mutant.' };
  try {
    await withPool(context, step, 1, () => Promise.resolve());
    return { state: 'ok', message: `${step.runner.framework} can be kept warm.` };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return {
      ...error.reason,
      state: 'warning',
      message: `${step.runner.framework} cannot be kept warm, so it is run once for each mutant.`,
    };
  }
}
