/** Turns what the user pointed at into the files and functions to audit. */
import { dirname, join } from 'node:path';
import { functionsReachedBy } from '../audit/reach.ts';
import type { AuditRequest } from '../audit/request.ts';
import type { FunctionOutline } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { functionAt, plantFile } from '../mutation/plant.ts';
import { trunkOf } from '../project/git.ts';
import { openProject } from '../project/project.ts';
import { isTest } from '../project/test-files.ts';
import { UsageError } from '../verdict/refusal.ts';
import type { Standing } from '../workspace/standing.ts';
import { pathOf, type Editor } from './editor.ts';
import type { AuditOptions } from './messages.ts';

export type Target = Pick<AuditRequest, 'cwd' | 'paths' | 'functions' | 'since'>;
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
  if (edited && (!languageOf(path) || isTest(root, path))) return undefined;
  if (isTest(root, path)) {
    const functions = await functionsReachedBy(file, common);
    return { cwd: dirname(file), paths: [...functions.keys()].map((each) => join(root, each)), functions };
  }

  const whole = { cwd: dirname(file), paths: [file] };
  const [subject] = at || edited ? openProject(whole.cwd, whole.paths, common.buffers).subjects : [];
  if (!subject) return edited ? undefined : whole;
  const { source, outline, mutants } = await plantFile(subject);
  if (at) {
    const start = source.offsetAt({ line: at.line + 1, column: at.character + 1 });
    const onLine = outline.functions.find(({ nameSpan }) => source.positionAt(nameSpan.start).line === at.line + 1);
    const chosen = onLine ?? functionAt(outline.functions, { start, end: start });
    if (!chosen) throw new UsageError('There is no function at the cursor. Put it in one, or audit the whole file.');
    return { ...whole, functions: new Map([[path, [chosen.name]]]) };
  }
  // A file is often saved in the middle of a thought.
  if (outline.unparsed.length > 0) return undefined;
  const standing = await editor.workspace.standingOf(root, path).refresh();
  if (standing.layers.every((layer) => layer.source.path !== path)) return whole;
  const names = functionsToRetry(standing, outline.functions);
  // A function that is still a stub has nothing to audit.
  if (mutants.some((mutant) => names.includes(mutant.function ?? ''))) return { ...whole, functions: new Map([[path, names]]) };
  return standing.isOutdated && standing.isWhole ? whole : undefined;
}

/** In a file that was audited whole, the edited and the new ones go first. Otherwise it is those that were audited, and are stale. */
function functionsToRetry({ placed, isWhole }: Standing, functions: FunctionOutline[]): string[] {
  const needsAudit = (name: string): boolean => {
    const known = placed.functions.find((each) => each.name === name);
    if (isWhole) return !known || known.isEdited;
    return known !== undefined && (known.isEdited || known.marks.some(({ isOutdated }) => isOutdated));
  };
  return functions.map(({ name }) => name).filter(needsAudit);
}
