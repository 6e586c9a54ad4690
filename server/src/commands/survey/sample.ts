/** Tries a sample of one set of files' mutants, for as long as its share of the budget lasts. */
import { contextsIn } from '../../audit/contexts.ts';
import type { Emit } from '../../audit/events.ts';
import type { FileSet } from '../../audit/file-sets.ts';
import type { Execution } from '../../audit/request.ts';
import { tryAll } from '../../audit/try.ts';
import { Jail } from '../../jail/jail.ts';
import { dismissalsIn } from '../../mutation/dismissals.ts';
import { type PlantedFile, narrowed, type Mutant, listed } from '../../mutation/plant.ts';
import { inSampleOrder } from '../../mutation/sampling.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../report/wording.ts';
import { without, groupBy } from '../../support/collections.ts';
import { UNCONFIRMED, Budget, UNTRIED } from '../../trial/budget.ts';
import { neverRunAmong } from '../../trial/coverage.ts';
import { evidenceIn } from '../../trial/surroundings.ts';
import { type FileSample, drawOf, sampleSizeOf } from '../../verdict/estimate.ts';
import { asSoFar } from '../../verdict/grading.ts';
import type { Miss } from '../../verdict/miss.ts';
import { Refusal } from '../../verdict/refusal.ts';
import type { Result, Reason } from '../../verdict/verdict.ts';

/** Each mutant with a switch makes the code slower to compile and to trace, so no more get one than could be tried. */
const MOST_TRIED_A_SECOND = 40;

export interface Sampling {
  jail: Jail | Refusal | undefined;
  project: Project;
  execution: Execution;
  seed: number;
  /** By id: the outcomes from earlier surveys of the same code. */
  known: Map<string, Result>;
}

export interface Sampled {
  /** By the path of each file. */
  samples: Map<string, FileSample>;
  /** By id: the outcomes that another survey can build on. */
  decided: Map<string, Result>;
  misses: Miss[];
  refusals: Reason[];
  notes: Reason[];
}

/** A survivor that has passed all its tests counts as missed, though it is not yet confirmed. */
function resultForEstimate(result: Result | undefined): Result | undefined {
  return result?.reason === UNCONFIRMED.reason ? result && asSoFar(result) : result;
}

function notesOnCutShort(samples: FileSample[]): Reason[] {
  const left = samples.filter(({ isJudged, mutants }) => !isJudged && mutants > 0).length;
  const message = `The time ran out before every test had run once, so ${count(left, 'file has', 'files have')} no rate, and the others' may be too low. Give a larger --budget.`;
  return [{ code: 'tests-not-all-run', message }];
}

export async function trySample(set: FileSet<PlantedFile>, budget: Budget, sampling: Sampling, emit: Emit): Promise<Sampled> {
  const { jail, project, execution, seed, known } = sampling;
  const counted = new Map(
    set.files.map((file) => [file.source.path, without(file.mutants, dismissalsIn(file, project.config).keys())]),
  );
  const all = inSampleOrder([...counted.values()].flat(), seed);
  const order = all.slice(
    0,
    all.filter(({ id }) => known.has(id)).length + Math.ceil(MOST_TRIED_A_SECOND * Math.max(1, budget.secondsLeft)),
  );
  const turns = new Map(order.map((mutant, turn) => [mutant, turn]));
  const files = set.files.map((file) => narrowed(file, (mutant) => turns.has(mutant)));
  emit({ type: 'trying', total: order.length });
  const options = { execution, budget, known, turns, measuresTests: false, dismisses: true };
  const {
    trials: [trial],
    refusals,
  } = await tryAll(jail, project, [{ ...set, files }], options, emit);
  const results = trial?.tally.results ?? new Map<Mutant, Result>();

  const neverRun = new Map(
    files.map((file) => {
      const own = counted.get(file.source.path) ?? [];
      const unrun = trial && neverRunAmong(own, file, trial.steps);
      // The project's own command has shown that the tests do run it.
      const isRefuted = unrun?.some((mutant) => ['killed', 'survived'].includes(results.get(mutant)?.outcome ?? ''));
      return [file.source.path, unrun && new Set(isRefuted ? [] : unrun)];
    }),
  );
  const due = order
    .filter((mutant) => neverRun.get(mutant.file)?.has(mutant) === false)
    .map((mutant) => ({
      file: mutant.file,
      population: (counted.get(mutant.file)?.length ?? 0) - (neverRun.get(mutant.file)?.size ?? 0),
      draw: drawOf(resultForEstimate(results.get(mutant))),
    }));
  const drawn = groupBy(due.slice(0, sampleSizeOf(due)), ({ file }) => file);
  const samples = new Map(
    [...counted].map(([path, { length: mutants }]): [string, FileSample] => {
      const unrun = neverRun.get(path);
      return [
        path,
        {
          mutants,
          uncovered: unrun?.size ?? 0,
          isJudged: unrun !== undefined,
          draws: drawn.get(path)?.map(({ draw }) => draw) ?? [],
        },
      ];
    }),
  );

  const contexts = await contextsIn(trial ? [evidenceIn(trial)] : []);
  const misses = [...contexts].map(([mutant, context]): Miss => ({
    ...listed(mutant),
    ...asSoFar(results.get(mutant) ?? UNTRIED),
    context,
  }));
  const isCutShort = trial?.steps.some(({ cutShort }) => cutShort) ?? false;
  return {
    samples,
    decided: new Map(
      [...results].flatMap(([{ id }, result]) => (result.outcome === 'unmeasured' ? [] : [[id, result] as const])),
    ),
    misses: misses.filter(({ file }) => samples.get(file)?.isJudged),
    refusals,
    notes: [
      ...(trial?.notes.filter(({ code }) => code !== 'not-loaded') ?? []),
      ...(isCutShort ? notesOnCutShort([...samples.values()]) : []),
    ],
  };
}
