/** The project's own TypeScript, and its settings for a file. */
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type TypeScript from 'typescript';

export const ts = createRequire(join(process.cwd(), 'package.json'))('typescript') as typeof TypeScript;

type Config = TypeScript.ParsedCommandLine | undefined;

function configAt(path: string | undefined): Config {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (): void => undefined };
  return path === undefined ? undefined : ts.getParsedCommandLineOfConfigFile(path, undefined, host);
}

export function nearestConfig(file: string): Config {
  return configAt(ts.findConfigFile(dirname(file), (each) => ts.sys.fileExists(each)));
}

function including(file: string, config: Config, depth: number): Config {
  if (!config || config.fileNames.includes(file)) return config;
  const references = depth < 2 ? config.projectReferences : [];
  return references?.map((each) => including(file, configAt(ts.resolveProjectReferencePath(each)), depth + 1)).find(Boolean);
}

/** The configuration that includes a file: the nearest, or one that it refers to. */
export function configOf(file: string): Config {
  return including(file, nearestConfig(file), 0);
}
