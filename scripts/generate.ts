/** Writes the JSON schemas, and the extension's settings, from the declarations in the code. `--check` only compares. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { configSchema } from '../server/src/project/config.ts';
import { userSettingsSchema } from '../server/src/project/user.ts';
import { envelopeSchema } from '../server/src/record/envelope.ts';
import { statementSchema } from '../server/src/record/statement.ts';
import { surveySchema } from '../server/src/verdict/survey.ts';
import { verdictSchema } from '../server/src/verdict/verdict.ts';

const jsonSchemaOf = (schema: z.ZodType): z.core.JSONSchema.BaseSchema =>
  z.toJSONSchema(schema, { target: 'draft-7', io: 'input' });

/** What only the extension reads. */
const EDITOR_SETTINGS = {
  'corral.auditOnSave': {
    description: 'When an audited file is saved, bring its marks up to date, at low priority.',
    type: 'boolean',
    default: true,
    scope: 'window',
  },
  'corral.auditOnOpen': {
    description: 'Audit a source file when it is opened.',
    type: 'boolean',
    default: false,
    scope: 'window',
  },
  'corral.badges': {
    description: "Show each file's rate in the last survey as a badge in the explorer.",
    type: 'boolean',
    default: true,
    scope: 'window',
  },
  'corral.checkOnSave': {
    description: 'When a test file is saved, try the open gaps of the audited files against it.',
    type: 'boolean',
    default: true,
    scope: 'window',
  },
  'corral.gutter': {
    description: 'Mark caught and missed faults in the gutter.',
    type: 'boolean',
    default: true,
    scope: 'window',
  },
};

// Machine scope: a workspace's settings cannot set these.
const settings = Object.entries(jsonSchemaOf(userSettingsSchema).properties ?? {})
  .filter(([name]) => name !== '$schema')
  .map(([name, declared]): [string, object] => {
    const schema = declared as z.core.JSONSchema.BaseSchema;
    // The settings page would show an unset number as 0, and an unset text as too short.
    const unset = schema.type === 'integer' || schema.type === 'number' ? { type: [schema.type, 'null'], default: null } : {};
    return [`corral.${name}`, { ...schema, minLength: undefined, format: undefined, ...unset, scope: 'machine' }];
  });
const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as { contributes: Record<string, unknown> };
manifest.contributes.configuration = { title: 'Corral', properties: { ...EDITOR_SETTINGS, ...Object.fromEntries(settings) } };

const outputs = {
  'package.json': manifest,
  'schemas/corral.schema.json': { ...jsonSchemaOf(configSchema), allowTrailingCommas: true },
  'schemas/config.schema.json': jsonSchemaOf(userSettingsSchema),
  'schemas/record.schema.json': jsonSchemaOf(envelopeSchema),
  'schemas/statement.schema.json': jsonSchemaOf(statementSchema),
  'schemas/survey.schema.json': jsonSchemaOf(surveySchema),
  'schemas/verdict.schema.json': jsonSchemaOf(verdictSchema),
};
for (const [path, value] of Object.entries(outputs)) {
  const text = `${JSON.stringify(value, null, 2)}\n`;
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (!existsSync(path) || readFileSync(path, 'utf8') !== text)
    throw new Error(`${path} is out of date. Run: npm run generate`);
}
