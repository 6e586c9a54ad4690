/** The project's own TypeScript, and its settings for a file. */
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type TypeScript from 'typescript';

export const ts = createRequire(join(process.cwd(), 'package.json'))('typescript') as typeof TypeScript;

const REACHES_ALL_FILES = /\bdeclare\s+(global|module)\b|<reference\s+types|^import\s+['"]/m;
const IS_MODULE = /^(import|export)\b/m;

/** Of a configuration's files, those that a check of the `wanted` ones needs besides what they import: the ones that declare something for all. */
export function rootsFor(wanted: string[], fileNames: string[]): string[] {
  const declaresForAll = (text = ''): boolean => REACHES_ALL_FILES.test(text) || !IS_MODULE.test(text);
  return fileNames.filter((name) => wanted.includes(name) || /\.d\.[cm]?ts$/.test(name) || declaresForAll(ts.sys.readFile(name)));
}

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
