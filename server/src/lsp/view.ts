/** What the sidebar shows of a record. The record is verified each time, and all else is read from its payload. */
import { locateRecord, trustedKeys, verify } from '../commands/verify.ts';
import { historyOf } from '../project/last-audit.ts';
import { userSettings } from '../project/user.ts';
import { entryAt, isProblem } from '../record/chain.ts';
import { textOf } from '../record/envelope.ts';
import { ownKeys } from '../record/key.ts';
import { Ledger } from '../record/ledger.ts';
import { openRecord, type VerifiedRecord } from '../record/record.ts';
import { auditedSources } from '../record/subjects.ts';
import { describeCritique, describeFinding } from '../report/advice.ts';
import { diffOf } from '../report/diff.ts';
import { describeTest, evidenceRows } from '../report/evidence.ts';
import { describeOpinion, isHarmless, describePartProof, gapsIn } from '../report/gaps.ts';
import { addedBy, describeProof } from '../report/proofs.ts';
import { describeAnchor, describeSubjects, isCurrent, provenanceRows } from '../report/record.ts';
import { functionTalliesOf, summarise } from '../report/summary.ts';
import { renderText } from '../report/text.ts';
import { describeFiles, describeWitness } from '../report/wording.ts';
import { groupBy } from '../support/collections.ts';
import type { Source } from '../syntax/source.ts';
import { countCauses, countOutcomes, isSuspect, percent } from '../verdict/grading.ts';
import { BadRecord } from '../verdict/refusal.ts';
import type { JudgedMutant, Location } from '../verdict/verdict.ts';
import { rangeOf } from '../workspace/drift.ts';
import type { Editor } from './editor.ts';
import type { Earlier, Place, RecordView, ShownFault, ShownVerdict, ViewOptions } from './view-model.ts';
import { inEditorWords } from './wording.ts';

const MOST_FUNCTIONS = 200;
const MOST_GAPS = 100;
const MOST_FAULTS = 12;
const MOST_TESTS = 100;
const MOST_EARLIER = 12;

export async function viewOf(
  editor: Editor,
  uri: string,
  { record: given, key, settings = {} }: ViewOptions,
): Promise<RecordView> {
  const { root } = editor.locate(uri);
  const history = historyOf(root);
  const earlier = history.slice(-MOST_EARLIER).reverse().map(earlierAt);
  const wanted = given ?? history.at(-1)?.toString();
  if (wanted === undefined) return { state: 'empty', earlier };
  try {
    const record = openRecord(locateRecord(wanted, root, root), trustedKeys(key ? [key] : []));
    return { state: 'verified', earlier, ...(await shown(editor, root, record, userSettings(settings))) };
  } catch (error) {
    if (!(error instanceof BadRecord) && given !== undefined) throw error;
    const code = error instanceof BadRecord ? error.code : 'malformed';
    return { state: 'unverified', code, message: inEditorWords((error as Error).message), earlier };
  }
}

function earlierAt(sequence: number): Earlier {
  const entry = entryAt(new Ledger(), sequence, ownKeys());
  if (isProblem(entry)) return { sequence, title: 'Not verified', time: undefined };
  const { files, killRate, time } = entry;
  return {
    sequence,
    time,
    title: killRate === null ? 'Nothing was graded' : `${percent(killRate)} ${describeFiles(files)}`,
  };
}

async function shown(
  editor: Editor,
  root: string,
  record: VerifiedRecord,
  settings: ReturnType<typeof userSettings>,
): Promise<ShownVerdict> {
  const { verdict, signer, hash, subjects } = record;
  const { anchor, files, isOwnKey } = await verify(record, root, settings.timestampCertificate);
  const sources = auditedSources(root, verdict);
  const placeOf = (file: string, location: Location | undefined): Place => ({
    uri: editor.uriOf(root, file),
    label: location ? `${file}:${location.start.line}` : file,
    range: location && rangeOf(location),
  });
  const { killed, survived, uncovered } = countOutcomes(verdict.mutants);
  const tallies = functionTalliesOf(verdict).filter((each) => each.killed + each.missed.length > 0);
  const gaps = gapsIn(verdict);
  const suspects = [
    ...groupBy(verdict.tests.filter(isSuspect), ({ id, file, location }) => JSON.stringify([file, location ?? id])).values(),
  ];
  const isInProject = (file: string): boolean => subjects.some(({ name }) => name === file);

  const paths = describeFiles(verdict.files.map(({ path }) => path));
  const isPartial = verdict.files.some(({ partial }) => partial);

  return {
    scope: isPartial ? `Only ${describeFiles(verdict.functions.map(({ name }) => name))}, in ${paths}` : paths,
    files: verdict.files.map(({ path }) => editor.uriOf(root, path)),
    status: verdict.status,
    killRate: verdict.killRate ?? 0,
    bar: verdict.minKillRate,
    kills: countCauses(verdict.mutants),
    caught: killed,
    missed: survived + uncovered,
    summary: summarise(verdict, settings.tone),
    reasons: verdict.reasons.map(({ message }) => inEditorWords(message)),
    notes: verdict.notes.map(({ message }) => inEditorWords(message)),
    evidence: evidenceRows(verdict),
    stale: files.every(isCurrent) ? undefined : describeSubjects(files).replace(/^stale: /, ''),
    gaps: gaps.slice(0, MOST_GAPS).map(({ id, kind, message, file, spot, members, proofs, opinion }) => ({
      opinion: opinion && describeOpinion(opinion),
      isHarmless: isHarmless({ opinion }),
      partProof: describePartProof(members),
      id,
      kind,
      message,
      place: placeOf(file, spot),
      faults: members.slice(0, MOST_FAULTS).map((mutant) => faultOf(mutant, sources.get(file), placeOf(file, mutant.location))),
      size: members.length,
      proofs: verdict.proofs
        .filter((proof) => proofs.includes(proof.id))
        .map((proof) => ({ id: proof.id, title: describeProof(proof), added: addedBy(proof), author: proof.author })),
    })),
    moreGaps: Math.max(0, gaps.length - MOST_GAPS),
    functions: tallies.slice(0, MOST_FUNCTIONS).map(({ file, name, killed: caught, missed, pseudoTested }) => ({
      name: name ?? '(top level)',
      file,
      caught,
      missed: missed.length,
      pseudoTested,
    })),
    moreFunctions: Math.max(0, tallies.length - MOST_FUNCTIONS),
    tests: suspects
      .flatMap(([test]) =>
        test && isInProject(test.file)
          ? { name: test.name, finding: describeTest(test), place: placeOf(test.file, test.location) }
          : [],
      )
      .slice(0, MOST_TESTS),
    critic: verdict.producedBy['test-critic']?.model,
    critique: describeCritique(verdict),
    advice: verdict.critique.findings
      .filter(({ file }) => isInProject(file))
      .map((each) => ({ name: each.name, finding: describeFinding(each), place: placeOf(each.file, each.location) })),
    record: [
      ['Signer', `${isOwnKey ? 'Your own key' : 'The key that you chose'}, ${signer.id}`],
      ...provenanceRows(verdict),
      ['Anchor', describeAnchor(anchor)],
      ['Hash', hash],
    ],
    subjects: subjects.slice(0, MOST_TESTS).map(({ name, digest }) => [name, digest.sha256]),
    envelope: textOf(record.envelope),
    text: renderText(verdict, { colour: false, tone: settings.tone, sources, verbose: true }),
  };
}

function faultOf(mutant: JudgedMutant, source: Source | undefined, place: Place): ShownFault {
  const { id, outcome, witness, breaks, unproven } = mutant;
  return {
    id,
    place,
    outcome,
    ...diffOf(mutant, source),
    witness: witness && describeWitness(witness),
    remark: breaks ?? unproven,
  };
}
