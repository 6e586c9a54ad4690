/** Prints the type errors of the files that it is given, as `tsc` would. It fails only if it cannot ask. */
import { resolve } from 'node:path';
import { groupBy } from '../../server/src/support/collections.ts';
import { configOf, ts } from './typescript.ts';

const files = process.argv.slice(2).map((path) => ({ path: resolve(path), config: configOf(resolve(path)) }));
const names = { getCurrentDirectory: () => process.cwd(), getCanonicalFileName: (name: string) => name, getNewLine: () => '\n' };

for (const own of groupBy(files, ({ config }) => config?.options.configFilePath).values()) {
  const config = own[0]?.config;
  const program = config && ts.createProgram(config.fileNames, { ...config.options, skipLibCheck: true });
  for (const file of own.flatMap(({ path }) => program?.getSourceFile(path) ?? []))
    process.stdout.write(ts.formatDiagnostics(program?.getSemanticDiagnostics(file) ?? [], names));
}
