/** `corral.json`: a project's own choices. Nothing in it can widen the jail or say where code or keys go. */
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { foldersUpFrom } from '../jail/paths.ts';
import { serviceSchema, variableSchema } from '../jail/services.ts';
import { escapePattern } from '../languages/patterns.ts';
import { withSetting } from '../support/json-edit.ts';
import { parseSettings, readSettings } from './settings-file.ts';

export const CONFIG_FILE = 'corral.json';

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  include: z.array(z.string().min(1)).optional().describe('Globs of the files to audit when no path is given.'),
  exclude: z.array(z.string().min(1)).optional().describe('Globs of files never to audit.'),
  testCommand: z.string().min(1).optional().describe('The shell command that runs the tests, in place of the detected one.'),
  services: z.array(serviceSchema).optional().describe('Private servers that each jail starts for the tests, and throws away.'),
  setup: z.string().min(1).optional().describe('A shell command that runs in the jail once its services are ready.'),
  env: z
    .record(variableSchema, z.string())
    .optional()
    .describe("Variables for the tests. Nothing is read from the user's environment."),
  dismissed: z
    .array(z.strictObject({ id: z.string(), fault: z.string().optional(), reason: z.string().trim().min(1) }))
    .optional()
    .describe('Mutants to ignore, each with the reason why. `fault` is only for the reader.'),
  noise: z.array(z.string().min(1)).optional().describe('More calls to leave alone, such as `audit.track` or `*.emitMetric`.'),
  minKillRate: z.number().min(0).max(1).optional().describe('The kill rate under which a verdict needs review. Default 0.8.'),
  goals: z
    .record(z.string().min(1), z.string().min(1))
    .optional()
    .describe('What code must guarantee, by function, FILE::FUNCTION or glob. It steers the faults that a model plants.'),
  pins: z.record(z.string(), z.string()).optional().describe('The SHA-256 of each test file. `corral pin` writes it.'),
  alsoPin: z.array(z.string().min(1)).optional().describe('Globs of files to pin, beyond those that look like tests.'),
});

export interface Config extends z.infer<typeof configSchema> {
  /** The folder, from the root, that the file is in or would be in. Its globs and command start there. */
  folder: string;
}

/** The nearest `corral.json` from `start` up to the root. */
export function readConfig(root: string, start: string): Config {
  const folder = foldersUpFrom(start, root).find((each) => existsSync(join(each, CONFIG_FILE))) ?? root;
  return { ...readSettings(join(folder, CONFIG_FILE), configSchema), folder: relative(root, folder) || '.' };
}

/** A glob also matches all that is under a folder of that name. One that starts with `!` makes an exception. */
export function matcherOf(globs: string[]): (path: string) => boolean {
  const isException = (glob: string): boolean => /^!(?!\()./.test(glob);
  const anyOf = (some: string[]): picomatch.Matcher =>
    picomatch(
      some.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]),
      { dot: true },
    );
  const [exceptions, others] = [globs.filter(isException), globs.filter((glob) => !isException(glob))];
  const matches = anyOf(others.length === 0 && exceptions.length > 0 ? ['**'] : others);
  const isExcepted = anyOf(exceptions.map((glob) => glob.slice(1)));
  return (path) => matches(path) && !isExcepted(path);
}

/** A pattern may leave out the start of a callee, up to a dot. In it, `*` stands for anything. */
export function calleeMatcherOf(patterns: string[]): (callee: string) => boolean {
  const all = patterns.map((each) => new RegExp(`(^|[.@#$])${each.split('*').map(escapePattern).join('.*')}$`));
  return (callee) => all.some((pattern) => pattern.test(callee.replace(/\s*[?&]?\.\s*/g, '.')));
}

/** The part of a glob before its first wildcard. */
export function baseOf(glob: string): string {
  const { base, negated } = picomatch.scan(glob);
  return negated ? '.' : base;
}

/** The same with more mutants dismissed. One that already is keeps its reason. */
export function withDismissals(text: string | undefined, dismissals: NonNullable<Config['dismissed']>): string {
  const { dismissed = [] } = parseSettings(text ?? '{}', CONFIG_FILE, configSchema);
  const added = dismissals.filter(({ id }) => !dismissed.some((each) => each.id === id));
  return added.reduce((result, each) => withSetting(result, ['dismissed', -1], each), text ?? '');
}
