/**
 * Prints the type errors of the files that it is given, as `tsc` would. It fails only if it cannot ask.
 * After `--all`, a file that no configuration includes is checked by the nearest one, as ts-jest does.
 */
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type TypeScript from 'typescript';
import { groupBy, unique } from '../../server/src/support/collections.ts';
import { configOf, nearestConfig, rootsFor, ts } from './typescript.ts';

/** "Cannot find name 'describe'": these settings are not the ones that the tests run with. */
const NO_TEST_TYPES = new Set([2582, 2593]);

const { values, positionals } = parseArgs({ allowPositionals: true, options: { all: { type: 'boolean' } } });
const files = positionals
  .map((path) => resolve(path))
  .map((path) => ({ path, config: configOf(path) ?? (values.all ? nearestConfig(path) : undefined) }));
const names = { getCurrentDirectory: () => process.cwd(), getCanonicalFileName: (name: string) => name, getNewLine: () => '\n' };

function programFor(paths: string[], { options, fileNames }: TypeScript.ParsedCommandLine): TypeScript.Program {
  return ts.createProgram(rootsFor(paths, unique([...fileNames, ...paths])), { ...options, skipLibCheck: true });
}

for (const own of groupBy(files, ({ config }) => config?.options.configFilePath).values()) {
  const [config, paths] = [own[0]?.config, own.map(({ path }) => path)];
  const program = config && programFor(paths, config);
  for (const file of paths.flatMap((path) => program?.getSourceFile(path) ?? [])) {
    const errors = program?.getSemanticDiagnostics(file) ?? [];
    if (!errors.some(({ code }) => NO_TEST_TYPES.has(code))) process.stdout.write(ts.formatDiagnostics(errors, names));
  }
}
