/** What has become of each signed result, given the tests and the dismissals as they now stand. None of this is signed. */
import { holds } from '../proof/placing.ts';
import { onceFor } from '../support/collections.ts';
import { isMissed } from '../verdict/grading.ts';
import { fileIn } from '../verdict/test-id.ts';
import type { Finding, Layer } from './layer.ts';
import { TestEdits } from './test-edits.ts';

/** Why a result is not the signed one: its proof is in place, a check caught it, it was dismissed, or what it rested on is gone. */
export type Since = 'proof' | 'check' | 'dismissal' | 'stale';

/** What a check found of one mutant, and the text of the test file that it ran or that caught it. */
export interface Checked {
  killedBy: string[] | undefined;
  file: string;
  text: string;
}

export interface Present {
  /** Undefined for a file that is gone. */
  textOf(path: string): string | undefined;
  /** The reason for each mutant that `corral.json` dismisses. */
  dismissed: Map<string, string>;
  checks: Map<string, Checked>;
}

const withoutComments = (text: string): string => text.replace(/^\s*(#|\/\/).*/gm, '');

export function judgeSince(
  layer: Layer,
  { textOf, dismissed, checks }: Present,
): (signed: Finding) => { mutant: Finding; since?: Since } {
  const lines = new Map(layer.verdict?.tests.map(({ id, location }) => [id, location?.start.line]));
  const edits = new Map<string, TestEdits | undefined>();
  function editsTo(file: string): TestEdits | undefined {
    const [earlier, now] = edits.has(file) ? [] : [layer.tests.get(file), textOf(file)];
    const starts = (): number[] => [...lines].flatMap(([id, line]) => (fileIn(id) === file ? (line ?? []) : []));
    if (!edits.has(file))
      edits.set(file, earlier === undefined || now === undefined ? undefined : new TestEdits(earlier, now, starts()));
    return edits.get(file);
  }
  const editsSince = onceFor(({ file, text }: Checked) => new TestEdits(text, textOf(file) ?? ''));

  /** A kill that names no test file of the record may rest on any. */
  function stillKills({ killedBy = [] }: Finding): boolean {
    const named = killedBy.filter((id) => layer.tests.has(fileIn(id)));
    return named.length > 0
      ? named.some((id) => editsTo(fileIn(id))?.spares(lines.get(id)))
      : [...layer.tests.keys()].every((file) => editsTo(file)?.spares());
  }

  function hasItsProof({ id, proof: proofId }: Finding): boolean {
    const proof = layer.proofs.find((each) => each.id === proofId);
    const [text, checked] = [proof && textOf(proof.file), checks.get(id)];
    const isRefuted = checked !== undefined && !checked.killedBy && checked.file === proof?.file && checked.text === text;
    return (
      proof !== undefined &&
      text !== undefined &&
      !isRefuted &&
      !editsTo(proof.file)?.switchesOff &&
      holds(withoutComments(text), { ...proof, source: withoutComments(proof.source) })
    );
  }

  return (signed) => {
    const { id, outcome } = signed;
    const [reason, checked] = [dismissed.get(id), checks.get(id)];
    if (reason !== undefined) return { mutant: { ...signed, outcome: 'ignored', reason }, since: 'dismissal' };
    const isStale = outcome === 'killed' ? !stillKills(signed) : outcome === 'ignored' && layer.dismissed.has(id);
    if (!isStale && !(outcome && isMissed({ outcome }))) return { mutant: signed };
    if (checked?.killedBy && editsSince(checked).spares())
      return { mutant: { ...signed, outcome: 'killed', killedBy: checked.killedBy }, since: 'check' };
    if (isStale) return { mutant: { ...signed, outcome: 'unmeasured' }, since: 'stale' };
    return hasItsProof(signed) ? { mutant: { ...signed, outcome: 'killed', killedBy: [] }, since: 'proof' } : { mutant: signed };
  };
}
