/** Writes the JSON schemas, and the extension's settings, from the declarations in the code. `--check` only compares. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { configSchema } from '../server/src/project/config.ts';
import { userSettingsSchema } from '../server/src/project/user.ts';
import { envelopeSchema } from '../server/src/record/envelope.ts';
import { statementSchema } from '../server/src/record/statement.ts';
import { verdictSchema } from '../server/src/verdict/verdict.ts';

const jsonSchemaOf = (schema: z.ZodType): z.core.JSONSchema.BaseSchema =>
  z.toJSONSchema(schema, { target: 'draft-7', io: 'input' });

// Machine scope: a workspace's settings cannot set these.
const settings = Object.entries(jsonSchemaOf(userSettingsSchema).properties ?? {})
  .filter(([name]) => name !== '$schema')
  .map(([name, schema]): [string, object] => [
    `corral.${name}`,
    { ...(schema as object), ...(name === 'jobs' && { type: ['integer', 'null'], default: null }), scope: 'machine' },
  ]);
const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as { contributes: Record<string, unknown> };
manifest.contributes.configuration = { title: 'Corral', properties: Object.fromEntries(settings) };

const outputs = {
  'package.json': manifest,
  'schemas/corral.schema.json': jsonSchemaOf(configSchema),
  'schemas/config.schema.json': jsonSchemaOf(userSettingsSchema),
  'schemas/record.schema.json': jsonSchemaOf(envelopeSchema),
  'schemas/statement.schema.json': jsonSchemaOf(statementSchema),
  'schemas/verdict.schema.json': jsonSchemaOf(verdictSchema),
};
for (const [path, value] of Object.entries(outputs)) {
  const text = `${JSON.stringify(value, null, 2)}\n`;
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (!existsSync(path) || readFileSync(path, 'utf8') !== text)
    throw new Error(`${path} is out of date. Run: npm run generate`);
}
