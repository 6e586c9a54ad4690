/** What has become of each signed result, given the tests and the dismissals as they now stand. None of this is signed. */
import type { ReadFile } from '../project/files.ts';
import { holds, withTests } from '../proof/placing.ts';
import { Source } from '../syntax/source.ts';
import { isMissed } from '../verdict/grading.ts';
import { fileIn } from '../verdict/test-id.ts';
import type { Proof } from '../verdict/verdict.ts';
import type { CodeEdits } from './code-edits.ts';
import type { Finding, Layer } from './layer.ts';
import { type TestEdits, testEditsBetween } from './test-edits.ts';

/** Why a result is not the signed one: its proof is in place, a check caught it, it was dismissed, or its test has changed or gone. */
export type Since = 'proof' | 'check' | 'dismissal' | 'stale';

/** What a check found of one mutant, and the text of the test file that it ran or that caught it. */
export interface Checked {
  killedBy: string[] | undefined;
  file: string;
  text: string;
  /** The `editedCode` of its mark at the time. */
  code?: string | undefined;
}

export interface Present {
  read: ReadFile;
  /** The reason for each mutant that `corral.json` dismisses. */
  dismissed: Map<string, string>;
  checks: Map<string, Checked>;
}

export interface Judged {
  /** With the outcome that holds now. */
  mutant: Finding;
  /** Absent if that is the audit's own. */
  since?: Since;
  /** Where code that it rests on has changed since its audit: a digest of that code. */
  editedCode?: string | undefined;
  /** Such code has changed, and no check has tried it since. */
  isOutdated?: boolean;
}

const withoutComments = (text: string): string => text.replace(/^\s*(#|\/\/).*/gm, '');

export function isInPlace(proof: Proof, read: ReadFile): boolean {
  const text = read(proof.file)?.text;
  return text !== undefined && holds(withoutComments(text), { ...proof, source: withoutComments(proof.source) });
}

/** A proof was run with the tests around it, so putting it in is no edit to them. */
async function editsByFile({ tests }: Layer, inPlace: Proof[], read: ReadFile): Promise<Map<string, TestEdits>> {
  const edits = new Map<string, TestEdits>();
  for (const [path, audited] of tests) {
    const own = inPlace.filter(({ file }) => file === path);
    const expected = audited && own.length > 0 ? await withTests(path, audited, own).catch(() => audited) : audited;
    edits.set(path, await testEditsBetween(expected, read(path)));
  }
  return edits;
}

/** The checks whose test still catches what it did. */
async function lastingKills({ checks, read }: Present): Promise<Set<Checked>> {
  const sources = new Map<string, Source>();
  const lasting = new Set<Checked>();
  for (const checked of checks.values()) {
    const { killedBy, file, text } = checked;
    if (!killedBy) continue;
    const before = sources.get(text) ?? new Source(file, Buffer.from(text));
    sources.set(text, before);
    if ((await testEditsBetween(before, read(file))).spares(killedBy[0])) lasting.add(checked);
  }
  return lasting;
}

/** A gap names the tests that run it, and must not name one that is gone. */
function withoutTests(finding: Finding, isGone: (id: string) => boolean): Finding {
  const { coveredBy, context } = finding;
  if (![...(coveredBy ?? []), ...(context?.tests ?? [])].some(isGone)) return finding;
  const remaining = (ids: string[]): string[] => ids.filter((id) => !isGone(id));
  // The values that came nearest are those of the first test.
  const nearest = context?.tests.slice(0, 1).some(isGone) ? undefined : context?.nearest;
  return {
    ...finding,
    coveredBy: coveredBy && remaining(coveredBy),
    context: context && { ...context, nearest, tests: remaining(context.tests) },
  };
}

export async function judgeSince(layer: Layer, code: CodeEdits, present: Present): Promise<(signed: Finding) => Judged> {
  const { read, dismissed, checks } = present;
  const inPlace = layer.proofs.filter((proof) => isInPlace(proof, read));
  const edits = await editsByFile(layer, inPlace, read);
  const lasting = await lastingKills(present);
  const isGone = (id: string): boolean => edits.get(fileIn(id))?.isGone(id) ?? false;

  /** A kill that names no test file of the record may rest on any. */
  function stillKills({ killedBy = [] }: Finding): boolean {
    const named = killedBy.filter((id) => edits.has(fileIn(id)));
    return named.length > 0
      ? named.some((id) => edits.get(fileIn(id))?.spares(id))
      : [...edits.values()].every((each) => each.spares());
  }

  function hasItsProof(signed: Finding, checked: Checked | undefined): boolean {
    const proof = inPlace.find(({ id }) => id === signed.proof);
    if (!proof) return false;
    const isRefuted = checked?.file === proof.file && !checked.killedBy && checked.text === read(proof.file)?.text;
    const own = edits.get(proof.file);
    return !isRefuted && !own?.touchesAll && (!proof.edit || proof.host === undefined || own?.spares(proof.host) !== false);
  }

  function byItsTests(signed: Finding, checked: Checked | undefined): Judged {
    const { id, outcome } = signed;
    const isStale = outcome === 'killed' ? !stillKills(signed) : outcome === 'ignored' && layer.dismissed.has(id);
    if (!isStale && !(outcome && isMissed({ outcome }))) return { mutant: signed };
    if (checked && lasting.has(checked))
      return { mutant: { ...signed, outcome: 'killed', killedBy: checked.killedBy }, since: 'check' };
    if (isStale) return { mutant: { ...signed, outcome: 'unmeasured' }, since: 'stale' };
    if (hasItsProof(signed, checked)) return { mutant: { ...signed, outcome: 'killed', killedBy: [] }, since: 'proof' };
    return { mutant: withoutTests(signed, isGone) };
  }

  return (signed) => {
    const reason = dismissed.get(signed.id);
    if (reason !== undefined) return { mutant: { ...signed, outcome: 'ignored', reason }, since: 'dismissal' };
    const editedCode = code.isOutdated(signed.function) ? code.digest : undefined;
    const checked = checks.get(signed.id);
    const judged = byItsTests(signed, checked?.code === editedCode ? checked : undefined);
    return { ...judged, editedCode, isOutdated: editedCode !== undefined && judged.since !== 'check' };
  };
}
