/** Brings a file's marks back after a restart. Only the audited text is stored here: the findings come from verified records. */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { readConfig } from '../project/config.ts';
import { fromDisk } from '../project/files.ts';
import { findLastAudit } from '../project/last-audit.ts';
import { userFolders, writePrivateJson } from '../project/user.ts';
import { holds } from '../proof/placing.ts';
import { ownKeys } from '../record/key.ts';
import { Ledger } from '../record/ledger.ts';
import { openRecord, type VerifiedRecord } from '../record/record.ts';
import { Source } from '../syntax/source.ts';
import { attempt } from '../support/attempt.ts';
import { shortId } from '../support/hash.ts';
import { finishedLayer } from './layer.ts';
import { Marks } from './marks.ts';
import { TestMarks } from './test-marks.ts';

const storedSchema = z.array(z.object({ sequence: z.int(), content: z.base64() }));
const fileFor = (root: string, path: string): string => join(userFolders().cache, 'marks', `${shortId(root, path)}.json`);

const recordAt = (sequence: number): VerifiedRecord | undefined =>
  attempt(() => openRecord(new Ledger().pathOf(sequence), ownKeys()));

export function storeMarks({ root, path, layers }: Marks): void {
  const stored = layers.flatMap(({ source, verdict }) => {
    const sequence = verdict?.provenance?.sequence;
    return sequence ? { sequence, content: source.bytes.toString('base64') } : [];
  });
  attempt(() => {
    writePrivateJson(fileFor(root, path), stored);
  });
}

/** The project's last audit counts too, even if a terminal made it. */
export function restoreMarks(root: string, path: string): Marks | undefined {
  const stored = attempt(() => storedSchema.parse(JSON.parse(readFileSync(fileFor(root, path), 'utf8')))) ?? [];
  const candidates = stored.map(({ sequence, content }) => ({
    sequence,
    source: new Source(path, Buffer.from(content, 'base64')),
  }));
  const last = findLastAudit(root);
  const [sequence, source] = [last?.provenance?.sequence, last?.files.some((file) => file.path === path) && fromDisk(root)(path)];
  if (sequence && source && sequence > (stored[0]?.sequence ?? 0)) candidates.unshift({ sequence, source });

  const marks = new Marks(root, path);
  for (const each of candidates.reverse()) {
    const { verdict } = recordAt(each.sequence) ?? {};
    if (verdict?.files.some((file) => file.path === path && file.sha256 === each.source.sha256))
      marks.add(finishedLayer(each.source, verdict));
  }
  attempt(() => applyLaterEdits(marks));
  return marks.layers.length > 0 ? marks : undefined;
}

/** Takes in the proofs that were inserted and the faults that were dismissed since. */
function applyLaterEdits(marks: Marks): void {
  const { root, path, layers } = marks;
  const proofs = layers.flatMap(({ verdict }) => verdict?.proofs ?? []);
  const inserted = proofs.filter((proof) => holds(fromDisk(root)(proof.file)?.text ?? '', proof)).flatMap(({ kills }) => kills);
  const isKnown = (id: string): boolean => layers.some(({ mutants }) => mutants.has(id));
  for (const id of inserted.filter(isKnown)) marks.update(id, { outcome: 'killed' });
  for (const { id, reason } of readConfig(root, dirname(join(root, path))).dismissed ?? [])
    if (isKnown(id)) marks.update(id, { outcome: 'ignored', reason });
}

export function restoreTestMarks(root: string, path: string): TestMarks | undefined {
  const last = findLastAudit(root);
  const sequence = last?.tests.some(({ file }) => file === path) && last.provenance?.sequence;
  const [record, source] = sequence ? [recordAt(sequence), fromDisk(root)(path)] : [];
  const isAsAudited = record?.subjects.some(({ name, digest }) => name === path && digest.sha256 === source?.sha256);
  return record && source && isAsAudited ? new TestMarks(record.verdict, path, source.text) : undefined;
}
