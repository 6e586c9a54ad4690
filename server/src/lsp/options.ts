/** Checks the options that an editor sends with a command. */
import * as z from 'zod';
import { userSettingsSchema } from '../project/user.ts';
import type { AuditOptions } from './messages.ts';

const variables = z.record(z.string(), z.string());
const flag = z.boolean().optional();

export const optionsSchema = z
  .object({
    settings: userSettingsSchema.optional(),
    hints: variables.optional(),
    keys: variables.optional(),
    consented: z.array(z.string()).optional(),
    at: z.object({ line: z.int().min(0), character: z.int().min(0) }).optional(),
    files: z.array(z.string().startsWith('file:')).optional(),
    edited: flag,
    changed: flag,
    gentle: flag,
    prove: flag,
  } satisfies Record<keyof AuditOptions, z.ZodType>)
  .optional();

/** The settings are the user's own, so a wrong one is their mistake and not the editor's. */
export function wrongSettingIn({ issues }: z.ZodError): string | undefined {
  const issue = issues.find(({ path }) => path.slice(0, -1).includes('settings'));
  const name = issue?.path[issue.path.indexOf('settings') + 1];
  return issue && `The setting \`corral.${String(name)}\` has a wrong value. ${issue.message}.`;
}
