/** Brings a file's standing back after a restart. Only texts and checks are stored here: the findings come from verified records. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { textOrNothing } from '../jail/paths.ts';
import { fromDisk } from '../project/files.ts';
import { findLastAudit, subjectsOfPartialAudit } from '../project/last-audit.ts';
import { userFolders, writePrivateJson } from '../project/user.ts';
import { ownKeys } from '../record/key.ts';
import { Ledger } from '../record/ledger.ts';
import { openRecord, type VerifiedRecord } from '../record/record.ts';
import { statementSchema } from '../record/statement.ts';
import { parseJson, attempt } from '../support/attempt.ts';
import { shortId } from '../support/hash.ts';
import { bytesWithLineEnds } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { finishedLayer, type Layer } from './layer.ts';
import type { Standing } from './standing.ts';

/** How far back a project's records are read, for the audits that a terminal has made. */
export const MOST_RECORDS = 40;

const storedSchema = z.array(
  z.object({
    sequence: z.int(),
    content: z.base64(),
    tests: z.array(z.tuple([z.string(), z.base64()])).default([]),
    checks: z
      .array(
        z.tuple([
          z.string(),
          z.object({ killedBy: z.array(z.string()).optional(), file: z.string(), text: z.string(), code: z.string().optional() }),
        ]),
      )
      .default([]),
  }),
);
const indexSchema = z.object({ root: z.string(), path: z.string() });
const indexFolder = (): string => join(userFolders().cache, 'marks', 'index');
const fileFor = (root: string, path: string): string => join(userFolders().cache, 'marks', `${shortId(root, path)}.json`);

export const recordAt = (sequence: number): VerifiedRecord | undefined =>
  attempt(() => openRecord(new Ledger().pathOf(sequence), ownKeys()));

/** A verified record, or else a partial audit, which has none. */
export interface StoredAudit {
  verdict: Verdict;
  subjects: VerifiedRecord['subjects'];
}

/** The project's last audit, if that is partial. */
export function partialAuditOf(root: string): StoredAudit | undefined {
  const verdict = findLastAudit(root);
  const subjects = statementSchema.shape.subject.safeParse(subjectsOfPartialAudit(root)).data;
  return verdict?.partial && subjects ? { verdict, subjects } : undefined;
}

export function store({ root, path, layers, checks }: Standing): void {
  const stored = layers.flatMap(({ source, verdict, tests: sources }, index) => {
    const sequence = verdict?.provenance?.sequence;
    const tests = [...sources.values()].flatMap((each) => (each ? [[each.path, each.bytes.toString('base64')]] : []));
    return sequence ? { sequence, content: source.bytes.toString('base64'), tests, checks: index === 0 ? [...checks] : [] } : [];
  });
  attempt(() => writePrivateJson(fileFor(root, path), stored));
  const entry = join(indexFolder(), shortId(root, path));
  if (!existsSync(entry)) attempt(() => writePrivateJson(entry, { root, path }));
}

/** Every file whose standing was ever stored, in any project. */
export function storedFiles(): z.infer<typeof indexSchema>[] {
  const names = attempt(() => readdirSync(indexFolder())) ?? [];
  return names.flatMap((name) => indexSchema.safeParse(parseJson(textOrNothing(join(indexFolder(), name)))).data ?? []);
}

/** A text counts only if it is the one that the record names. */
function layerFrom({ verdict, subjects }: StoredAudit, root: string, path: string, stored: Source[]): Layer | undefined {
  const textOf = (name: string): Source | undefined => {
    const wanted = subjects.find((subject) => subject.name === name)?.digest.sha256;
    const onDisk = attempt(() => fromDisk(root)(name));
    const forms = onDisk
      ? [onDisk, ...(['\n', '\r\n'] as const).map((end) => new Source(name, bytesWithLineEnds(onDisk.bytes, end)))]
      : [];
    return [...stored, ...forms].find((each) => each.path === name && each.sha256 === wanted);
  };
  const source = verdict.files.some((file) => file.path === path) ? textOf(path) : undefined;
  return (
    source &&
    finishedLayer(
      source,
      verdict,
      subjects.filter(({ annotations }) => annotations.role === 'test').map(({ name }) => name),
      textOf,
    )
  );
}

/** Takes in the stored audits, and then these, oldest first, which a terminal may have made. */
export function restore(standing: Standing, records: StoredAudit[]): void {
  const { root, path } = standing;
  const stored =
    standing.layers.length > 0
      ? []
      : (attempt(() => storedSchema.parse(JSON.parse(readFileSync(fileFor(root, path), 'utf8')))) ?? []);
  for (const { sequence, content, tests, checks } of stored.toReversed()) {
    const sources = [[path, content] as const, ...tests].map(([name, bytes]) => new Source(name, Buffer.from(bytes, 'base64')));
    const record = recordAt(sequence);
    const layer = record && layerFrom(record, root, path, sources);
    if (layer) standing.add(layer);
    for (const [id, { killedBy, ...checked }] of layer ? checks : []) standing.checks.set(id, { killedBy, ...checked });
  }
  const sequenceOf = ({ verdict }: Pick<Layer, 'verdict'>): number => verdict?.provenance?.sequence ?? 0;
  const newest = Math.max(0, ...standing.layers.map(sequenceOf));
  const later = records
    .filter((record) => sequenceOf(record) > newest || record.verdict.partial)
    .flatMap((record) => layerFrom(record, root, path, []) ?? []);
  for (const layer of later) standing.add(layer);
  if (later.length > 0) store(standing);
}
