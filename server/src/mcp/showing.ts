/** Shows gaps to an agent, in pages that keep a reply under about 2,000 tokens. */
import { languageOf } from '../languages/registry.ts';
import { credentialsIn } from '../project/credentials.ts';
import { fromDisk } from '../project/files.ts';
import { plainDiff } from '../report/diff.ts';
import { messageOfGap, describeOpinion } from '../report/gaps.ts';
import { addedBy } from '../report/proofs.ts';
import { printable } from '../report/wording.ts';
import { clipped } from '../support/words.ts';
import { maskedSource } from '../syntax/mask.ts';
import { declarationIn } from '../trial/declarations.ts';
import { fileIn, nameIn } from '../verdict/test-id.ts';
import type { Reason } from '../verdict/verdict.ts';
import { proofsOf } from '../workspace/checking.ts';
import { shownSourceOf } from '../workspace/layer.ts';
import { isMiss, isKill } from '../workspace/marks.ts';
import type { SignedGap } from '../workspace/signed-gaps.ts';
import type { Reply, ShownGap } from './shapes.ts';

/** In characters. A gap's message is sent twice, as data and as text. */
const ROOM = { page: 4600, code: 900, problem: 700 };

export const describeProblem = ({ message, output = '' }: Pick<Reason, 'message' | 'output'>): string =>
  clipped(`${message}\n${output}`.trim(), ROOM.problem);

/** As far as it is known without running anything. */
export function stateOf({ gap, marks }: SignedGap): Pick<ShownGap, 'state' | 'why'> {
  const dismissed = marks.find(({ since }) => since === 'dismissal');
  if (marks.length < gap.mutants.length) return { state: 'changed', why: 'Its code has changed since the audit.' };
  if (marks.some(isMiss)) return { state: 'open' };
  if (dismissed) return { state: 'dismissed', why: `It was dismissed, not caught: ${dismissed.mutant.reason}` };
  return { state: marks.every((mark) => isKill(mark) && mark.since === 'check') ? 'closed' : 'applied' };
}

export function briefly(signed: SignedGap): ShownGap {
  const { id, file, location, opinion } = signed.gap;
  const message = messageOfGap(signed.gap);
  const shift = signed.marks.map(({ range, mutant }) => range.start.line + 1 - mutant.location.start.line)[0] ?? 0;
  const hasProof = proofsOf(signed.marks.filter(isMiss)).length > 0;
  return {
    id,
    file,
    line: location.start.line + shift,
    message,
    ...stateOf(signed),
    hasProof,
    ...(opinion && { opinion: describeOpinion(opinion) }),
  };
}

async function sourceOfTest(root: string, id: string): Promise<string | undefined> {
  const language = languageOf(fileIn(id));
  const source = language && fromDisk(root)(fileIn(id));
  const declared = source && (await declarationIn(source, nameIn(id), language));
  if (!declared) return undefined;
  const [credentials = []] = await credentialsIn([source]);
  return clipped(maskedSource(source, credentials).slice(declared), ROOM.code);
}

export async function inFull(signed: SignedGap): Promise<ShownGap> {
  const missed = signed.marks.filter(isMiss);
  const [[lead], [id], proofs] = [missed, signed.gap.tests, proofsOf(missed)];
  const source = id && (await sourceOfTest(signed.standing.root, id));
  return {
    ...briefly(signed),
    ...(lead && { diff: plainDiff(lead.mutant, shownSourceOf(lead.layer)) }),
    ...(id && source && { nearestTest: { id, source } }),
    ...(proofs.length > 0 && { proof: clipped(proofs.map(addedBy).join('\n'), ROOM.code) }),
  };
}

/** As many as fit, and at least one. `taken` is the room that the rest of the reply needs. */
export async function pageOf<Each extends { gap: { id: string } }>(
  all: Each[],
  show: (each: Each) => ShownGap | Promise<ShownGap>,
  taken = 0,
): Promise<Pick<Reply['result'], 'gaps' | 'total' | 'cursor'>> {
  const gaps: ShownGap[] = [];
  let size = taken;
  for (const each of all) {
    const shown = await show(each);
    size += JSON.stringify(shown).length + lineFor(shown).length;
    if (size > ROOM.page && gaps.length > 0) return { gaps, total: all.length, cursor: each.gap.id };
    gaps.push(shown);
  }
  return { gaps, total: all.length };
}

function lineFor({ id, file, line, state, message, why, hasProof, opinion }: ShownGap): string {
  const marks = [state !== 'open' && state, hasProof && 'has a proof'].filter(Boolean).join(', ');
  return `${id} ${file}:${line}${marks && ` (${marks})`} ${why ?? message}${opinion ? ` ${opinion}` : ''}`;
}

export function textOf({ result: { gaps, total, problems = [] }, headline, next }: Reply): string {
  const more = total > gaps.length ? [`${gaps.length} of ${total} are shown.`] : [];
  return printable([headline, ...problems, ...gaps.map(lineFor), ...more, next].join('\n'));
}
