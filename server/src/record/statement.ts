/** The in-toto statement inside a record: the verdict, and the files that it speaks of. */
import { posix } from 'node:path';
import * as z from 'zod';
import { BadRecord } from '../verdict/refusal.ts';
import { provenanceSchema, type Verdict, verdictSchema } from '../verdict/verdict.ts';

const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
const PREDICATE_TYPE = 'urn:corral:verdict';

const subject = z.object({
  name: z.string(),
  digest: z.object({ sha256: z.string().regex(/^[0-9a-f]{64}$/) }),
  annotations: z.object({ role: z.enum(['source', 'test']) }),
});

export const statementSchema = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(subject),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: verdictSchema.extend({ provenance: provenanceSchema }),
});
export type Statement = z.infer<typeof statementSchema>;
export type Subject = z.infer<typeof subject>;
export type SignedVerdict = Statement['predicate'];

export function payloadOf(subjects: Subject[], predicate: SignedVerdict): Buffer {
  const statement: Statement = { _type: STATEMENT_TYPE, subject: subjects, predicateType: PREDICATE_TYPE, predicate };
  return Buffer.from(JSON.stringify(statement));
}

export function isProjectPath(path: string): boolean {
  return path !== '' && !posix.isAbsolute(path) && !path.includes('\0') && !path.split(/[/\\]/).includes('..');
}

/** Every path that Corral may read, write or run in on a record's word. */
function pathsIn({ files, mutants, gaps = [], proofs, run }: Verdict): string[] {
  const folders = [...run.suites, ...(run.given ? [run.given] : [])].map(({ folder }) => folder);
  return [...files.map(({ path }) => path), ...[...mutants, ...gaps, ...proofs].map(({ file }) => file), ...folders];
}

/** `payload` must have been verified. */
export function parseStatement(payload: Buffer): Statement {
  let value: unknown;
  try {
    value = JSON.parse(payload.toString());
  } catch {
    throw new BadRecord('malformed', 'its payload is not JSON');
  }
  const { schemaVersion } =
    z.object({ predicate: z.object({ schemaVersion: z.number() }) }).safeParse(value).data?.predicate ?? {};
  if (schemaVersion !== undefined && schemaVersion !== 1)
    throw new BadRecord('unknown-version', `its schemaVersion is ${schemaVersion}, and this Corral reads 1. Upgrade Corral`);
  const { data, error } = statementSchema.safeParse(value);
  if (!data)
    throw new BadRecord('malformed', `it holds no Corral verdict (see ${JSON.stringify(error.issues[0]?.path.join('.'))})`);
  const outside = [...data.subject.map(({ name }) => name), ...pathsIn(data.predicate)].find((path) => !isProjectPath(path));
  if (outside !== undefined)
    throw new BadRecord('malformed', `its path ${JSON.stringify(outside.slice(0, 100))} leaves the project`);
  // Not the schema's copy, which would lack the fields of a later release.
  return value as Statement;
}
