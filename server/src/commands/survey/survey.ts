/** Estimates the kill rate of a project, and of each folder and file, from a sample of its mutants. It certifies nothing. */
import { randomInt } from 'node:crypto';
import { posix, relative, resolve, basename } from 'node:path';
import * as z from 'zod';
import { allowsCache, Cache } from '../../audit/cache.ts';
import type { Emit } from '../../audit/events.ts';
import { type FileSet, fileSetsWithMutants } from '../../audit/file-sets.ts';
import { withJail } from '../../audit/jail.ts';
import { openScope } from '../../audit/open.ts';
import { plantAll } from '../../audit/plant.ts';
import type { Scope, Execution } from '../../audit/request.ts';
import { Overtime, SoFar } from '../../audit/stopping.ts';
import { foldersUpFrom } from '../../jail/paths.ts';
import type { PlantedFile, Mutant } from '../../mutation/plant.ts';
import { compiledFolderOf } from '../../project/compiled.ts';
import { digestOfCode } from '../../project/contents.ts';
import { commitOf, commitCountsOf } from '../../project/git.ts';
import { secretsOf } from '../../project/secrets.ts';
import { addToSurveyMap } from '../../project/survey-map.ts';
import { addToTrend } from '../../project/trend.ts';
import { userSettings } from '../../project/user.ts';
import { Redactor } from '../../record/redaction.ts';
import { gapsAmong } from '../../report/gaps.ts';
import { append, compareText } from '../../support/collections.ts';
import { Budget } from '../../trial/budget.ts';
import { type FileSample, estimateOf, needOf } from '../../verdict/estimate.ts';
import type { Survey } from '../../verdict/survey.ts';
import { resultSchema, type Gap } from '../../verdict/verdict.ts';
import { type Sampling, type Sampled, trySample } from './sample.ts';

export const DEFAULT_SURVEY_SECONDS = 120;
export const MOST_SEED = 2 ** 32;
/** Part of the budget is kept for ending the runs and wording the gaps. That grows with the project, as planting does. */
const REPORT = { timesPlanting: 2.5, mostOfBudget: 1 / 8 };

export interface SurveyRequest extends Pick<Scope, 'cwd' | 'paths'>, Pick<Execution, 'settings' | 'command'> {
  seconds: number;
  /** Default: that of the last survey of the same code, or else a new one. */
  seed: number | undefined;
  /** Whether to go on from that survey. */
  refines: boolean;
  /** It ends the survey as the budget does. */
  signal: AbortSignal;
}

const earlierSchema = z.object({ seed: z.int(), outcomes: z.array(z.tuple([z.string(), resultSchema])) });

/** Each set gets the time that is left in proportion to its mutants. Those that earlier surveys have tried least go first. */
async function sampleAll(sets: FileSet<PlantedFile>[], budget: Budget, sampling: Sampling, emit: Emit): Promise<Sampled[]> {
  const mutantsOf = ({ files }: FileSet<PlantedFile>): Mutant[] => files.flatMap(({ mutants }) => mutants);
  const shareKnown = (set: FileSet<PlantedFile>): number =>
    mutantsOf(set).filter(({ id }) => sampling.known.has(id)).length / mutantsOf(set).length;
  const inTurn = sets.toSorted((a, b) => shareKnown(a) - shareKnown(b) || mutantsOf(a).length - mutantsOf(b).length);
  const all: Sampled[] = [];
  for (const [index, set] of inTurn.entries()) {
    // A small set costs as much to start as a large one, so it gets at least half of an even share.
    const left = inTurn.slice(index);
    const share = Math.max(mutantsOf(set).length / left.flatMap(mutantsOf).length, 1 / (2 * left.length));
    all.push(await trySample(set, budget.part(share), sampling, emit));
  }
  return all;
}

/** A set-up or a first run that hangs is cut off. Once results have come, the runs under way may finish, so that those are kept. */
async function sampleInTime(
  sets: FileSet<PlantedFile>[],
  budget: Budget,
  sampling: Omit<Sampling, 'jail'>,
  interrupt: AbortSignal,
  emit: Emit,
): Promise<Sampled[]> {
  const overtime = new Overtime(budget);
  const soFar = new SoFar();
  const early = new AbortController();
  interrupt.addEventListener('abort', () => soFar.results.size === 0 && early.abort());
  const execution = { ...sampling.execution, signal: overtime.signalWith(early.signal) };
  const follow: Emit = (event) => {
    soFar.note(event);
    if (event.type === 'outcome' && !sampling.known.has(event.mutant.id)) overtime.callOff();
    emit(event);
  };
  try {
    interrupt.throwIfAborted();
    return await withJail(sampling.project, sets, execution, (jail) =>
      sampleAll(sets, budget, { ...sampling, jail, execution }, follow),
    );
  } catch (error) {
    if (!overtime.hasStruck) throw error;
    const message = `The time ran out before the tests had run once, in this step: ${soFar.phase}. Give a larger --budget, or a part of the project.`;
    return [{ samples: new Map(), decided: new Map(), misses: [], refusals: [{ code: 'out-of-time', message }], notes: [] }];
  } finally {
    overtime.callOff();
  }
}

function foldersOf(samples: Map<string, FileSample>): Survey['folders'] {
  const below = new Map<string, FileSample[]>();
  for (const [path, sample] of samples)
    for (const folder of foldersUpFrom(posix.dirname(path), '.')) append(below, folder, sample);
  below.delete('.');
  return [...below].sort(([a], [b]) => compareText(`${a}/`, `${b}/`)).map(([folder, own]) => ({ folder, ...estimateOf(own) }));
}

function filesOf(samples: Map<string, FileSample>, commitCounts: Map<string, number>): Survey['files'] {
  const project = [...samples.values()];
  const rows = [...samples].map(([file, sample]) => {
    const commits = commitCounts.get(file) ?? 0;
    return { row: { file, ...estimateOf([sample]), commits }, need: needOf(sample, commits, project) };
  });
  return rows.sort((a, b) => b.need - a.need).map(({ row }) => row);
}

export async function survey(request: SurveyRequest, emit: Emit): Promise<Survey> {
  const { cwd, paths, command, seconds, signal } = request;
  const budget = new Budget(seconds, signal);
  const settings = userSettings(request.settings);
  const scope = { cwd, paths };
  const { project, files, notes } = await plantAll(await openScope(scope), scope, { execution: { settings }, budget, emit });
  const sets = fileSetsWithMutants(project, files, { command });
  const secrets = await secretsOf(project);
  const cache = allowsCache(settings) && sets.length > 0 ? await Cache.open(project, settings) : undefined;
  const notebook = await cache?.notebookFor(sets, [
    'survey',
    files.map(({ source, lines }) => [source.path, lines]),
    project.config,
  ]);
  const stored = request.refines ? notebook?.get('sample', earlierSchema) : undefined;
  const seed = request.seed ?? stored?.seed ?? randomInt(MOST_SEED);
  const known = new Map(stored?.seed === seed ? stored.outcomes : []);

  const execution = { settings, command, compiled: cache && secrets.isEmpty ? compiledFolderOf(project.root) : undefined };
  const secondsForReport = Math.min(REPORT.timesPlanting * (seconds - budget.secondsLeft), REPORT.mostOfBudget * seconds);
  const trying = budget.within(budget.secondsLeft - secondsForReport);
  const sampled = await sampleInTime(sets, trying, { project, execution, seed, known }, signal, emit);
  const allNotes = [...notes, ...sampled.flatMap((each) => each.notes)];
  notebook?.set('sample', { seed, outcomes: [...new Map([...known, ...sampled.flatMap(({ decided }) => [...decided])])] });
  await cache?.close(undefined);

  const found = new Map(sampled.flatMap(({ samples }) => [...samples]));
  const unjudged = ({ mutants }: PlantedFile): FileSample => ({
    mutants: mutants.length,
    uncovered: 0,
    draws: [],
    isJudged: false,
  });
  const all = files.map((file): [string, FileSample] => [file.source.path, found.get(file.source.path) ?? unjudged(file)]);
  const samples = new Map(all.filter(([, { mutants }]) => mutants > 0));
  const estimate = estimateOf([...samples.values()]);
  const { root, folder } = project;
  const asked = paths.map((path) => relative(root, resolve(root, folder, path)) || '.');
  const point = { ...estimate, time: new Date().toISOString(), commit: await commitOf(root) };
  const redactor = new Redactor(
    root,
    settings.passEnv ?? [],
    files.map(({ source }) => source.text),
    {},
    secrets,
  );
  const hide = (gap: Gap): Gap => ({
    ...gap,
    message: redactor.name(gap.message),
    tests: gap.tests.map((id) => redactor.name(id)),
  });
  const rows = filesOf(samples, await commitCountsOf(root));
  addToSurveyMap(root, rows, point.time);
  return {
    schemaVersion: 1,
    project: basename(root),
    paths: asked,
    seed,
    estimate,
    folders: foldersOf(samples),
    files: rows,
    gaps: gapsAmong(
      sampled.flatMap(({ misses }) => misses),
      [],
    ).map(hide),
    trend: addToTrend(root, asked.length > 0 ? asked : [folder], digestOfCode(project), point),
    refusals: sampled.flatMap(({ refusals }) => refusals).map((each) => secrets.hideIn(each)),
    notes: allNotes.map(({ code, message }) => ({ code, message: redactor.prose(message) })),
  };
}
