/** The last phase: signs a verdict and chains it into the ledger. Trouble with the disk or the authority costs that step, never the verdict. */
import { version } from '../installation.ts';
import { isInside } from '../jail/paths.ts';
import { contentsOf } from '../project/contents.ts';
import { commitOf } from '../project/git.ts';
import { findLastAudit, saveLastAudit } from '../project/last-audit.ts';
import type { Project } from '../project/project.ts';
import { isTestFile } from '../project/test-files.ts';
import { withTimestamp } from '../record/anchor.ts';
import { type Envelope, seal } from '../record/envelope.ts';
import { signingKey, type SigningKey } from '../record/key.ts';
import { Ledger, type Link } from '../record/ledger.ts';
import { payloadOf, type Subject } from '../record/statement.ts';
import { subjectsOf } from '../record/subjects.ts';
import { isKnownSoFar } from '../verdict/grading.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import type { Verdict } from '../verdict/verdict.ts';

export interface Signing {
  verdict: Verdict;
  /** Undefined where the verdict is unsigned. */
  envelope?: Envelope;
  subjects?: Subject[];
  /** What went wrong, if anything did. These are not signed. */
  warnings: string[];
}

export interface Signer {
  root: string;
  /** The key, or why there is none. */
  key: SigningKey | string;
  authority: string | undefined;
  signal: AbortSignal | undefined;
  /** Default: the one that the project is at. */
  commit?: string | null;
}

/** Called before any work, so that a wrong key stops it early, and so that the key's folder exists for the jail to hide. */
export function findKey(): Signer['key'] {
  try {
    return signingKey();
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return messageOf(error);
  }
}

/** The record names the test files that judged the mutants. A plain command does not say which, so then it is all in its folder. */
export function signAudit(verdict: Verdict, project: Project, signer: Signer): Promise<Signing> {
  const plain = verdict.run.suites.filter(({ path }) => path === 'cold');
  const judges = [
    ...verdict.tests.map(({ file }) => file),
    ...project.files.filter((path) => isTestFile(path) && plain.some(({ folder }) => isInside(path, folder))),
  ];
  const subjects = subjectsOf({ root: project.root, unsaved: contentsOf(project) }, verdict, judges);
  return verdict.partial ? Promise.resolve(keepPartial(verdict, subjects, project.root)) : sign(verdict, subjects, signer);
}

/** It is never signed. It becomes the project's last audit, unless it has found nothing to put in the place of the one before. */
function keepPartial(verdict: Verdict, subjects: Subject[], root: string): Signing {
  try {
    if (verdict.mutants.some(isKnownSoFar) || !findLastAudit(root)) saveLastAudit(root, verdict, subjects);
    return { verdict, subjects, warnings: [] };
  } catch (error) {
    return { verdict, subjects, warnings: [`This partial audit could not be saved: ${messageOf(error)}`] };
  }
}

export async function sign(verdict: Verdict, subjects: Subject[], signer: Signer): Promise<Signing> {
  const { root, key, authority, signal } = signer;
  if (verdict.status === 'inconclusive') return { verdict, warnings: [] };
  if (typeof key === 'string') {
    const fix = 'Point CORRAL_HOME at a folder that can be written, or supply CORRAL_SIGNING_KEY.';
    return { verdict, warnings: [`The verdict is not signed, since no key could be stored (${key}). ${fix}`] };
  }
  const commit = signer.commit === undefined ? await commitOf(root) : signer.commit;
  const [ledger, warnings] = [new Ledger(), [] as string[]];
  let signed = verdict;
  const signAt = ({ sequence, previous }: Link | { sequence: null; previous: null }): Envelope => {
    const predicate = { ...verdict, provenance: { corral: version, time: new Date().toISOString(), commit, sequence, previous } };
    signed = predicate;
    return seal(payloadOf(subjects, predicate), key);
  };

  let envelope: Envelope;
  let sequence: number | undefined;
  try {
    ({ envelope, sequence } = ledger.append(signAt));
  } catch (error) {
    warnings.push(`The record is signed but not in the ledger, which could not be written: ${messageOf(error)}`);
    envelope = signAt({ sequence: null, previous: null });
  }
  try {
    if (authority) envelope = await withTimestamp(envelope, authority, signal);
    if (authority && sequence) ledger.replace(sequence, envelope);
  } catch (error) {
    const why = messageOf((error as Error).cause ?? error);
    warnings.push(`The record is not anchored, since the timestamp authority gave no usable token (${why}).`);
  }
  try {
    saveLastAudit(root, signed);
  } catch (error) {
    warnings.push(`This audit could not be saved, so \`corral apply\` cannot use it: ${messageOf(error)}`);
  }
  return { verdict: signed, envelope, subjects, warnings };
}
