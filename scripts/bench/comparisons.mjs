// An audit from the command line beside another tool, the plain suite, the cold path, a release, and an earlier audit.
import { newFolder } from '../../test/support/project.ts';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Source } from '../../server/src/syntax/source.ts';
import { printCosts } from './costs.mjs';
import { peers } from './peers.mjs';
import { JOBS, medianOf, printRatio } from './subject.mjs';

const rate = ({ mutants, seconds }) => mutants / seconds;
const row = (run) => ({
  seconds: Number(run.seconds.toFixed(1)),
  mutants: run.mutants,
  'mutants a second': Number(rate(run).toFixed(1)),
  'peak MiB': Math.round(run.peakMiB),
});

export async function againstPeer(subject) {
  const corral = await subject.median(() => subject.audit());
  const files = corral.verdict.files.map(({ path }) => path);
  const peer = peers.find(({ extension }) => extension.test(files[0]));
  if (!peer) throw new Error(`There is no peer for ${files[0]}. Use --mode cold.`);
  const plain = await subject.plainSuite(corral.verdict);
  const theirs = await peer.run({ folder: subject.folder, files, jobs: JOBS, scratch: newFolder() });
  console.table({ Corral: row(corral), [peer.name]: row(theirs) });
  printCosts(corral);
  printRatio('Times faster end to end', theirs.seconds, corral.seconds);
  printRatio('Times the mutants a second', rate(corral), rate(theirs));
  printRatio('Share of the memory', corral.peakMiB, theirs.peakMiB);
  printRatio('Plain runs of the suite that the audit costs', corral.seconds, plain.seconds);
  if (theirs.survivors) printOverlap(corral.verdict, theirs.survivors);
}

/** Lists the functions that Corral passes though the peer finds a survivor in them, since that one may be equivalent. */
function printOverlap({ functions }, survivors) {
  const holder = ({ file, line }) =>
    functions.findLast((each) => each.file === file && each.location.start.line <= line && line <= each.location.end.line);
  const theirs = [...new Set(survivors.flatMap((survivor) => holder(survivor) ?? []))];
  const passed = theirs.filter(({ protection }) => protection !== 'weak');
  console.log(`Functions with a survivor of the peer's that Corral flags: ${theirs.length - passed.length} of ${theirs.length}`);
  for (const { file, line, replacement } of survivors.filter((survivor) => passed.includes(holder(survivor))))
    console.log(`  not flagged: ${file}:${line} ${replacement}`);
}

export async function againstPlain(subject) {
  const corral = await subject.median(() => subject.audit());
  const plain = await subject.plainSuite(corral.verdict);
  console.table({ Corral: row(corral) });
  printCosts(corral);
  printRatio(`Plain runs of ${plain.seconds.toFixed(1)} s that the audit costs`, corral.seconds, plain.seconds);
}

export async function againstCold(subject) {
  const fast = await subject.median(() => subject.audit());
  const cold = await subject.audit(['--no-cache', '--cold']);
  console.table({ fast: row(fast), cold: row(cold) });
  printRatio('Times the mutants a second', rate(fast), rate(cold));
  printDiffering(fast, cold);
}

/** The default audit, with proofs. The two take turns, so that both meet the machine in the same mood. */
export async function againstRelease(subject, { release: program }) {
  subject.proves = true;
  const [ours, theirs] = [[], []];
  while (ours.length < subject.runs) {
    theirs.push(await subject.audit(undefined, undefined, program));
    ours.push(await subject.audit());
  }
  const [now, release] = [medianOf(ours), medianOf(theirs)];
  console.table({ now: row(now), release: row(release) });
  printCosts(now);
  printRatio('Times faster than the release', release.seconds, now.seconds);
  printDiffering(now, release);
}

function printDiffering(run, other) {
  const outcomes = new Map(other.verdict.mutants.map(({ id, outcome }) => [id, outcome]));
  const differing = run.verdict.mutants.filter(({ id, outcome }) => outcome !== outcomes.get(id));
  const shown = differing.map(({ id, outcome }) => `${id} (${outcome}, not ${outcomes.get(id) ?? 'planted'})`);
  console.log(`Outcomes that differ: ${shown.join(' ') || 'none'}`);
}

/** A second audit after an edit to a comment or to one function, and a check after a test has been added. */
export async function afterEdits(subject, { nearest, testFile, newTest }) {
  const home = newFolder();
  const first = await subject.audit([], home);
  const plain = await subject.plainRun(nearest);
  const source = new Source(testFile, readFileSync(join(subject.folder, testFile)));
  const check = await subject.withEdit({ source, text: `${source.text}\n${newTest}\n` }, () => subject.check(home));
  const comment = await subject.withEdit(subject.commentIn(subject.paths[0]), () => subject.audit([], home));
  const edits = subject.editsFor(first.verdict);
  const edit = edits[Math.floor(edits.length / 2)];
  const edited = await subject.withEdit(edit, () => subject.audit([], home));
  console.table({ first: row(first), 'after a comment': row(comment), [`after an edit to ${edit.name}`]: row(edited) });
  printCosts(edited);
  printRatio('After the edit, as a share of the first', edited.seconds, first.seconds);
  printRatio(`After the comment, in plain runs of ${plain.seconds.toFixed(1)} s`, comment.seconds, plain.seconds);
  printRatio('The check, in plain runs', check.seconds, plain.seconds);
}

export async function againstFirstAudit(subject) {
  const home = newFolder();
  const first = await subject.audit([], home);
  const again = await subject.median(() => subject.audit([], home));
  const plain = await subject.plainSuite(first.verdict);
  const edits = new Map();
  for (const edit of subject.editsFor(first.verdict))
    edits.set(`--since, a line of ${edit.name}`, await subject.withEdit(edit, () => subject.audit(['--since', 'HEAD'])));
  console.table({
    first: row(first),
    unchanged: row(again),
    ...Object.fromEntries([...edits].map(([name, run]) => [name, row(run)])),
  });
  printRatio('Unchanged, as a share of the first', again.seconds, first.seconds);
  printRatio(
    `The median edit, in plain runs of ${plain.seconds.toFixed(1)} s`,
    medianOf([...edits.values()]).seconds,
    plain.seconds,
  );
}
