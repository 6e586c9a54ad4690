/** Tries a few mutants against the tests as they now stand, under the same rules as an audit. It signs nothing. */
import { join } from 'node:path';
import type { Emit } from '../audit/events.ts';
import { fileSetsWithMutants } from '../audit/file-sets.ts';
import { wayOutOf, withJail } from '../audit/jail.ts';
import type { Execution } from '../audit/request.ts';
import { focusOn, tryAll } from '../audit/try.ts';
import { widensAccess } from '../languages/access.ts';
import { keeping, plantAgain, type PlantedFile, plantFile } from '../mutation/plant.ts';
import { fromDisk } from '../project/files.ts';
import { type Project, openProject, type Subject } from '../project/project.ts';
import { secretsOf } from '../project/secrets.ts';
import { recheck, joinProofs } from '../proof/proofs.ts';
import { sum, unique } from '../support/collections.ts';
import { standsFor } from '../syntax/mask.ts';
import { ONLY_BY_TEXT } from '../trial/cold-path.ts';
import type { Trial } from '../trial/trial.ts';
import type { TestId } from '../verdict/test-id.ts';
import type { ListedMutant, Proof, Reason, Result, Verdict } from '../verdict/verdict.ts';

export interface CheckRequest extends Execution {
  root: string;
  /** Where the test command runs, from the root. */
  folder: string;
  mutants: ListedMutant[];
  /** The files that they were planted in, as they then were. */
  files: Pick<Verdict['files'][number], 'path' | 'sha256'>[];
  /** What their audits noted. */
  notes: Reason[];
  /** Only these test files are run. Default: all. */
  testFiles?: string[] | undefined;
  /** Of those files' tests, the ones that no mutant meets. Then only kills are sure. */
  passedOver?: TestId[] | undefined;
  /** By id: outcomes that still hold, so that only the tests' baseline is run. */
  known?: Map<string, Result> | undefined;
  /** What is found will be signed. */
  isGraded?: boolean;
  /** These are put before the checker again. */
  proofs?: Proof[];
  buffers?: Map<string, string>;
}

export interface Check {
  /** By id. A mutant whose code has changed has none. */
  results: Map<string, Result>;
  /** The ids of the mutants whose proof still holds. */
  proven: Set<string>;
  /** By id, why the others' do not. */
  unproven: Map<string, string>;
  refusals: Reason[];
  /** Such as that a test is flaky, or reads the code's text. */
  notes: Reason[];
}

const isStepDown = ({ code }: Reason): boolean => code === 'stepped-down';

/** In a file that has changed, a mutant is known by its id, which holds while its own code does. */
async function replant(subject: Subject, { mutants, files }: CheckRequest): Promise<PlantedFile> {
  const { path, sha256 } = subject.source;
  const own = mutants.filter(({ file }) => file === path);
  if (files.some((each) => each.path === path && each.sha256 === sha256)) return plantAgain(subject, own);
  const file = keeping(await plantFile({ ...subject, plantsNoise: true }), (mutant) =>
    own.some(({ id, original }) => id === mutant.id && standsFor(original, subject.source.slice(mutant.fault))),
  );
  return { ...file, failingFakes: [], nonsenseFakes: [] };
}

/** `goOn` is given each trial while its jail is open. */
export async function check(
  request: CheckRequest,
  emit: Emit,
  goOn?: (trial: Trial, project: Project) => Promise<void>,
): Promise<Check> {
  const { root, folder, settings, testFiles, proofs = [], buffers } = request;
  const isSafe = (mutant: ListedMutant): boolean =>
    !(widensAccess(mutant) && wayOutOf(settings)) && !(mutant.origin === 'model' && settings.jail === 'none');
  const mutants = request.mutants.filter((mutant) => isSafe(mutant) && fromDisk(root)(mutant.file));
  const found: Check = { results: new Map(), proven: new Set(), unproven: new Map(), refusals: [], notes: [] };
  if (mutants.length === 0) return found;
  const project = openProject(join(root, folder), unique(mutants.map(({ file }) => join(root, file))), buffers);
  const files = await Promise.all(project.subjects.map((subject) => replant(subject, { ...request, mutants })));
  const focus = testFiles && focusOn(testFiles, project, request.passedOver);
  emit({ type: 'trying', total: sum(files.map((file) => file.mutants.length)) });
  const sets = fileSetsWithMutants(project, files, request);
  await withJail(project, sets, { ...request, pinned: testFiles }, async (jail) => {
    const { trials, refusals } = await tryAll(
      jail,
      project,
      sets,
      {
        execution: request,
        focus,
        known: request.known,
        isGraded: request.isGraded ?? false,
        ignoresText: true,
        checksPassedOver: true,
        measuresTests: false,
        dismisses: false,
      },
      emit,
    );
    found.refusals.push(...refusals);
    for (const trial of trials) {
      // A test that pins the code's text fails on switched code, and would then kill every mutant cold.
      const stepDown = request.notes.some(isStepDown) ? undefined : trial.notes.find(isStepDown);
      if (stepDown) {
        const message = `Nothing was closed, since a test no longer works under Corral's fast runner. It may read the source's text. If it is sound, audit again.\n${stepDown.message}`;
        found.refusals.push({ ...stepDown, message });
        continue;
      }
      found.notes.push(...trial.notes.filter(({ code }) => code === 'flaky-test' || code === 'reads-text'));
      for (const [{ id }, result] of trial.tally.results) found.results.set(id, result);
      if ([...trial.tally.results.values()].includes(ONLY_BY_TEXT))
        found.notes.push({
          code: 'reads-text',
          message: "A test reads the source's text. That closes no gap: a test has to run the code.",
        });
      const { results } = proofs.length > 0 ? await recheck(trial, proofs) : joinProofs();
      for (const [{ id }, { proof, unproven }] of results) {
        if (proof) found.proven.add(id);
        else if (unproven) found.unproven.set(id, unproven);
      }
      await goOn?.(trial, project);
    }
  });
  const secrets = await secretsOf(project);
  const hide = (reason: Reason): Reason => secrets.hideIn(reason);
  return { ...found, refusals: found.refusals.map(hide), notes: found.notes.map(hide) };
}
