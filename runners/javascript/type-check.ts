/** Asks the project's own TypeScript which faults it rejects. It reads `faults` in the exchange folder, and writes `rejected` there. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type TypeScript from 'typescript';
import { exchange, inRoot } from './channel.ts';
import { configOf, rootsFor, ts } from './typescript.ts';

interface File {
  path: string;
  text: string;
  faults: { id: string; start: number; end: number; replacement: string }[];
}

/** Code that a fault leaves unused, unreachable or without its expected error. Whoever made that mistake would tidy up after it. */
const LEFTOVERS = new Set([2578, 6133, 6138, 6192, 6196, 6198, 6199, 7027, 7028]);

const files = JSON.parse(readFileSync(join(exchange, 'faults'), 'utf8')) as File[];
const texts = new Map(files.map(({ path, text }) => [inRoot(path), { text, version: 0 }]));
const services = new Map<unknown, TypeScript.LanguageService>();

function serviceFor({ options, fileNames }: TypeScript.ParsedCommandLine): TypeScript.LanguageService {
  const roots = rootsFor([...texts.keys()], fileNames);
  const service =
    services.get(options.configFilePath) ??
    ts.createLanguageService({
      ...ts.sys,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      getCompilationSettings: () => ({ ...options, skipLibCheck: true }),
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      getScriptFileNames: () => roots,
      getScriptVersion: (name) => String(texts.get(name)?.version ?? 0),
      getScriptSnapshot(name) {
        const text = texts.get(name)?.text ?? ts.sys.readFile(name);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
    });
  services.set(options.configFilePath, service);
  return service;
}

const rejected: Record<string, string> = {};
for (const { path, text, faults } of files) {
  const [file, config] = [inRoot(path), configOf(inRoot(path))];
  const service = config && serviceFor(config);
  const errorWith = (changed: string): TypeScript.Diagnostic | undefined => {
    texts.set(file, { text: changed, version: (texts.get(file)?.version ?? 0) + 1 });
    return service
      ?.getSemanticDiagnostics(file)
      .find(({ code, category }) => category === ts.DiagnosticCategory.Error && !LEFTOVERS.has(code));
  };
  // A file that is rejected as it stands is shipped without the checker's leave.
  if (!service || errorWith(text)) continue;
  for (const { id, start, end, replacement } of faults) {
    const error = errorWith(text.slice(0, start) + replacement + text.slice(end));
    if (error) rejected[id] = `TS${error.code}: ${ts.flattenDiagnosticMessageText(error.messageText, '\n').split('\n')[0]}`;
  }
  texts.set(file, { text, version: (texts.get(file)?.version ?? 0) + 1 });
}
writeFileSync(join(exchange, 'rejected'), JSON.stringify(rejected));
