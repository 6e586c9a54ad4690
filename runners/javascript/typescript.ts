/** The project's own TypeScript, and its settings for a file. */
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type TypeScript from 'typescript';

export const ts = createRequire(join(process.cwd(), 'package.json'))('typescript') as typeof TypeScript;

/** The configuration that includes a file: the nearest, or one that it refers to. */
export function configOf(
  file: string,
  path = ts.findConfigFile(dirname(file), (each) => ts.sys.fileExists(each)),
  depth = 0,
): TypeScript.ParsedCommandLine | undefined {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (): void => undefined };
  const config = path === undefined || depth > 2 ? undefined : ts.getParsedCommandLineOfConfigFile(path, undefined, host);
  if (!config || config.fileNames.includes(file)) return config;
  return config.projectReferences?.map((each) => configOf(file, ts.resolveProjectReferencePath(each), depth + 1)).find(Boolean);
}
