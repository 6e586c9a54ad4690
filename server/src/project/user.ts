/** The user's own folders and settings, which no project can change. */
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { JAIL_CHOICES } from '../jail/methods.ts';
import { isInside } from '../jail/paths.ts';
import { SERVICE_NAMES } from '../jail/service-plan.ts';
import { portSchema } from '../jail/services.ts';
import { unique } from '../support/collections.ts';
import { readSettings } from './settings-file.ts';

export const userSettingsSchema = z.strictObject({
  $schema: z.string().optional(),
  jail: z.enum(JAIL_CHOICES).optional().describe('How to jail the tests. "none" runs them unjailed, in a copy of the project.'),
  passEnv: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, 'not the name of a variable'))
    .optional()
    .describe('Environment variables that the tests may see.'),
  mounts: z.array(z.string().min(1)).optional().describe('Paths that the tests may read.'),
  allowNetwork: z.boolean().optional().describe('Let the tests use the network, and servers on this machine.'),
  allowPorts: z.array(portSchema).optional().describe("Ports of this machine's loopback that the tests may reach."),
  services: z
    .array(z.enum(SERVICE_NAMES))
    .optional()
    .describe('Private servers to start in each jail, besides those of corral.json.'),
  models: z
    .enum(['auto', 'off'])
    .optional()
    .describe('"auto" fills the seats that are not named below from the local Ollama pool.'),
  mutantModel: z.string().min(1).optional().describe('The model that plants faults, or "auto" or "off".'),
  writerModel: z.string().min(1).optional().describe('The model that writes tests, or "auto" or "off".'),
  criticModel: z.string().min(1).optional().describe('The model that reads the tests, or "auto" or "off".'),
  ollamaHosts: z.array(z.string().min(1)).optional().describe('The Ollama servers of the pool. Default: OLLAMA_HOST.'),
  modelTimeout: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe('Seconds that a model may take over one request. Default 600.'),
  modelBudget: z
    .int()
    .min(1)
    .optional()
    .describe('How many functions, files or batches of tests each seat takes in an audit. Default 50.'),
  tone: z.enum(['courteous', 'plain']).optional().describe('"plain" drops the manners from a verdict\'s summary.'),
  timestampAuthority: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('The URL of an RFC 3161 authority that anchors each record.'),
  timestampCertificate: z.string().min(1).optional().describe("A PEM file with that authority's certificate, or its issuer's."),
  jobs: z
    .int()
    .min(1)
    .max(256)
    .optional()
    .describe('How many workers run tests at once. Default: from the cores and memory available.'),
});
export type UserSettings = z.infer<typeof userSettingsSchema>;

export function userFolders(): { config: string; state: string; cache: string } {
  const home = process.env.CORRAL_HOME && resolve(process.env.CORRAL_HOME);
  if (home) return { config: home, state: home, cache: join(home, 'cache') };
  const { config, data, cache } = envPaths('corral', { suffix: '' });
  // VS Code's snap points XDG_DATA_HOME into a folder of its own, where a terminal would never find the key and the ledger.
  const isInSnap = isInside(data, join(homedir(), 'snap'));
  const hasOwnState = isInSnap && existsSync(data);
  return { config, state: isInSnap && !hasOwnState ? join(homedir(), '.local/share/corral') : data, cache };
}

/** The user's `config.json`, overridden by flags or editor settings. Grants add up. */
export function userSettings(overrides: UserSettings): UserSettings {
  const stored = readSettings(join(userFolders().config, 'config.json'), userSettingsSchema);
  const given = Object.fromEntries(
    Object.entries(overrides as Record<string, unknown>).filter(([, value]) => value !== undefined),
  );
  const settings: UserSettings = { ...stored, ...given };
  const absolute = (path: string): string => resolve(path.replace(/^~(?=\/|$)/, homedir()));
  return {
    ...settings,
    timestampCertificate: settings.timestampCertificate && absolute(settings.timestampCertificate),
    passEnv: [...(stored.passEnv ?? []), ...(overrides.passEnv ?? [])],
    allowPorts: unique([...(stored.allowPorts ?? []), ...(overrides.allowPorts ?? [])]),
    mounts: [...(stored.mounts ?? []), ...(overrides.mounts ?? [])].map(absolute),
  };
}

/** Writes a file of the user's state whole or not at all, in a folder that only the user can read. */
export function writePrivateJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, JSON.stringify(value));
}
