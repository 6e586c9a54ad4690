/** What the sidebar shows of the workspace: every audited file, and the gaps of one. It is all read from their standings. */
import { basename } from 'node:path';
import { diffOf } from '../report/diff.ts';
import { describeTest } from '../report/evidence.ts';
import { describeOpinion, isHarmless, describePartProof } from '../report/gaps.ts';
import { addedBy, describeProof } from '../report/proofs.ts';
import { describeChange, describeFiles, describeWitness, STATUS_WORDS } from '../report/wording.ts';
import { groupBy, unique } from '../support/collections.ts';
import { DEFAULT_MIN_KILL_RATE, isSuspect, percent } from '../verdict/grading.ts';
import { fileIn, nameIn } from '../verdict/test-id.ts';
import { type Range, rangeOf } from '../workspace/drift.ts';
import { type GapMark, gapMarksOf } from '../workspace/gap-marks.ts';
import type { Layer } from '../workspace/layer.ts';
import { tallyOf, type Mark, isKill } from '../workspace/marks.ts';
import type { Standing } from '../workspace/standing.ts';
import { pathOf, type Editor } from './editor.ts';
import type { FileRow, Place, Settled, ShownFile, ShownGap, StandingOptions, WorkspaceView } from './view-model.ts';
import { inEditorWords } from './wording.ts';

const [MOST_GAPS, MOST_FAULTS, MOST_TESTS] = [100, 12, 30];

function rowOf(editor: Editor, standing: Standing, isOneOfSeveral: boolean): FileRow {
  const { root, path, placed, layers } = standing;
  return {
    ...tallyOf(placed.marks),
    uri: editor.uriOf(root, path),
    label: isOneOfSeveral ? `${basename(root)}/${path}` : path,
    gaps: gapMarksOf(standing).length,
    edited: placed.functions.filter(({ isEdited }) => isEdited).length,
    bar: layers.find(({ verdict }) => verdict)?.verdict?.minKillRate ?? DEFAULT_MIN_KILL_RATE,
  };
}

function gapOf({ gap, marks, range }: GapMark, placeAt: (range: Range) => Place): ShownGap {
  const [{ layer }] = marks;
  const proofs = layer.proofs.filter(({ id }) => gap.proofs.includes(id));
  return {
    id: gap.id,
    kind: gap.kind,
    message: gap.message,
    place: placeAt(range),
    isProvisional: marks.every(({ mutant }) => mutant.isProvisional),
    isOutdated: marks.some(({ isOutdated }) => isOutdated),
    hasNearestTest: gap.tests.length > 0,
    opinion: gap.opinion && describeOpinion(gap.opinion),
    isHarmless: isHarmless(gap),
    partProof: describePartProof(marks.map(({ mutant }) => mutant)),
    proofs: proofs.map((proof) => ({ id: proof.id, title: describeProof(proof), added: addedBy(proof), author: proof.author })),
    faults: marks.slice(0, MOST_FAULTS).map(({ mutant, range: own }) => ({
      id: mutant.id,
      place: placeAt(own),
      outcome: mutant.outcome ?? 'unmeasured',
      ...diffOf(mutant, layer.source),
      witness: mutant.witness && describeWitness(mutant.witness),
      remark: mutant.breaks ?? mutant.unproven,
    })),
    size: marks.length,
  };
}

/** How a miss came to be closed. Misses with the same answer are shown as one. */
function howClosed({ mutant, since }: Mark): string {
  if (since === 'dismissal') return `Dismissed: ${mutant.reason}`;
  if (since === 'proof') return 'Its proving test is in place';
  const [killer] = mutant.killedBy ?? [];
  return `Caught by ${killer ? `"${nameIn(killer)}" in ${fileIn(killer)}` : 'the tests'}`;
}

function settledIn(marks: Mark[], placeAt: (range: Range) => Place): Settled[] {
  const closed = [...marks.filter((mark) => isKill(mark) && mark.since), ...marks.filter(({ since }) => since === 'dismissal')];
  const alike = groupBy(closed, (mark) => (mark.since === 'proof' ? mark.mutant.proof : howClosed(mark)));
  return [...alike.values()].flatMap((own): Settled[] => {
    const [first, ...others] = own;
    if (!first) return [];
    const change = describeChange(first.mutant) + (others.length > 0 ? `, and ${others.length} more` : '');
    const undoing = first.since === 'dismissal' && { dismissed: own.map(({ mutant }) => mutant.id) };
    return [{ place: placeAt(first.range), change, how: howClosed(first), ...undoing }];
  });
}

function scopeOf({ verdict, isWhole, functions }: Layer): string {
  return isWhole
    ? describeFiles(verdict?.files.map((file) => file.path) ?? [])
    : `only ${describeFiles(functions.map(({ name }) => name))}`;
}

/** One function that is certified must not hide that its file needs review. */
function gradeOf(layers: Layer[]): ShownFile['grade'] {
  const graded = layers.filter(({ verdict, isCancelled }) => verdict && !isCancelled);
  const layer = graded.find(({ verdict }) => verdict?.status !== 'certified') ?? graded.at(-1);
  if (!layer?.verdict) return undefined;
  const { status, reasons } = layer.verdict;
  return { status, scope: scopeOf(layer), reasons: reasons.map(({ message }) => inEditorWords(message)) };
}

function fileOf(editor: Editor, standing: Standing, row: FileRow): ShownFile {
  const { root, path, placed, layers } = standing;
  const placeAt = (range: Range): Place => ({ uri: row.uri, label: `${basename(path)}:${range.start.line + 1}`, range });
  const [gaps, whole] = [gapMarksOf(standing), layers.find(({ isWhole }) => isWhole)];
  const suspects = groupBy(
    whole?.verdict?.tests.filter(
      (test) => isSuspect(test) && editor.workspace.read(root, test.file)?.text === whole.tests.get(test.file)?.text,
    ) ?? [],
    ({ id, file, location }) => JSON.stringify([file, location ?? id]),
  );
  return {
    ...row,
    isCancelled: layers[0]?.isCancelled ?? false,
    isPartial: whole === undefined,
    editedFunctions: placed.functions
      .filter(({ isEdited }) => isEdited)
      .map(({ name, range }) => ({ name, place: placeAt(range) })),
    changedCode: placed.changedFiles,
    grade: gradeOf(layers),
    changedTests: unique(
      placed.marks
        .filter(({ since }) => since === 'stale')
        .flatMap(({ mutant }) => mutant.killedBy?.slice(0, 1).map(fileIn) ?? []),
    ),
    shownGaps: gaps.slice(0, MOST_GAPS).map((gap) => gapOf(gap, placeAt)),
    proofs: unique(gaps.flatMap(({ gap }) => gap.proofs)),
    settled: settledIn(placed.marks, placeAt),
    weakTests: [...suspects.values()].slice(0, MOST_TESTS).flatMap(([test]) =>
      test
        ? {
            name: test.name,
            finding: describeTest(test),
            place: {
              uri: editor.uriOf(root, test.file),
              label: test.location ? `${test.file}:${test.location.start.line}` : test.file,
              range: test.location && rangeOf(test.location),
            },
          }
        : [],
    ),
    records: layers.flatMap((layer) => {
      const { verdict } = layer;
      const scope = scopeOf(layer);
      const { sequence, time } = verdict?.provenance ?? {};
      return verdict && sequence
        ? { sequence, time, title: `${STATUS_WORDS[verdict.status]}, ${percent(verdict.killRate ?? 0)}, for ${scope}` }
        : [];
    }),
  };
}

export async function workspaceViewOf(editor: Editor, { folders, wanted }: StandingOptions): Promise<WorkspaceView> {
  const { workspace } = editor;
  const preferred = await Promise.all(wanted.map((uri) => editor.standingAt(uri)));
  const isOnDisk = (uri: string): boolean => uri.startsWith('file:');
  const roots = unique([
    ...[...folders, ...wanted].filter(isOnDisk).map((uri) => editor.locate(uri).root),
    ...folders.filter(isOnDisk).flatMap((uri) => workspace.rootsIn(pathOf(uri))),
  ]).sort();
  const audited = (await Promise.all(roots.map((root) => workspace.auditedIn(root)))).filter(({ length }) => length > 0);
  const rows = new Map(audited.flat().map((standing) => [standing, rowOf(editor, standing, audited.length > 1)]));
  const sequenceOf = ({ layers: [newest] }: Standing): number => newest?.verdict?.provenance?.sequence ?? Infinity;
  const chosen = [...preferred, ...[...rows.keys()].sort((a, b) => sequenceOf(b) - sequenceOf(a))].find(
    (each) => each && rows.has(each),
  );
  const row = chosen && rows.get(chosen);
  return { files: [...rows.values()], shown: chosen && row && fileOf(editor, chosen, row) };
}
