/** Turns what the user pointed at into the files and functions to audit. */
import { dirname, join } from 'node:path';
import type { AuditRequest } from '../audit/request.ts';
import { functionsReachedBy } from '../audit/reach.ts';
import type { FunctionOutline } from '../languages/language.ts';
import { functionAt, plantFile } from '../mutation/plant.ts';
import { trunkOf } from '../project/git.ts';
import { openProject } from '../project/project.ts';
import { isTest } from '../project/test-files.ts';
import { contains } from '../syntax/source.ts';
import { UsageError } from '../verdict/refusal.ts';
import type { Standing } from '../workspace/standing.ts';
import type { AuditOptions } from './messages.ts';
import { pathOf, type Editor } from './editor.ts';

type Target = Pick<AuditRequest, 'cwd' | 'paths' | 'functions' | 'since'>;
type Common = Parameters<typeof functionsReachedBy>[1];

/** Undefined where an edit left nothing to try again. */
export async function targetOf(
  editor: Editor,
  uri: string,
  { at, edited, changed, files }: AuditOptions,
  common: Common,
): Promise<Target | undefined> {
  const file = pathOf(uri);
  const { root, path, isFolder } = editor.locate(uri);
  if (changed) return { cwd: isFolder ? file : dirname(file), paths: [], since: await trunkOf(root) };
  if (files) return { cwd: isFolder ? file : dirname(file), paths: files.map(pathOf) };
  if (isFolder) return { cwd: file, paths: file === root ? [] : [file] };
  if (isTest(root, path)) {
    const functions = await functionsReachedBy(file, common);
    return { cwd: dirname(file), paths: [...functions.keys()].map((each) => join(root, each)), functions };
  }

  const whole = { cwd: dirname(file), paths: [file] };
  const [subject] = at || edited ? openProject(whole.cwd, whole.paths, common.buffers).subjects : [];
  if (!subject) return edited ? undefined : whole;
  const { source, outline } = await plantFile(subject);
  if (at) {
    const start = source.offsetAt({ line: at.line + 1, column: at.character + 1 });
    const onLine = outline.functions.find(({ nameSpan }) => source.positionAt(nameSpan.start).line === at.line + 1);
    const chosen = onLine ?? functionAt(outline.functions, { start, end: start });
    if (!chosen) throw new UsageError('There is no function at the cursor. Put it in one, or audit the whole file.');
    return { ...whole, functions: new Map([[path, [chosen.name]]]) };
  }
  // A file is often saved in the middle of a thought.
  if (outline.unparsed.length > 0) return undefined;
  const names = editedFunctions(editor.workspace.standingOf(root, path), source.text, outline.functions);
  return names ? (names.length > 0 ? { ...whole, functions: new Map([[path, names]]) } : undefined) : whole;
}

/** Undefined where the edit is outside any function, and so may affect them all. */
function editedFunctions({ layers, placed }: Standing, text: string, functions: FunctionOutline[]): string[] | undefined {
  const whole = layers.find(({ isWhole }) => isWhole);
  if (!whole) return undefined;
  const outside = (all: string, spans: { start: number; end: number }[]): string =>
    spans
      .filter((span) => !spans.some((other) => other !== span && contains(other, span)))
      .reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), all)
      .replace(/\s+/g, '');
  const { source } = whole;
  const before = whole.functions.map(({ location }) => ({
    start: source.offsetAt(location.start),
    end: source.offsetAt(location.end),
  }));
  if (outside(source.text, before) !== outside(text, functions)) return undefined;
  return functions
    .map(({ name }) => name)
    .filter((name) => !placed.functions.some((each) => each.name === name && !each.isStale));
}
