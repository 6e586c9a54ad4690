/** Turns the paths that a user named into a project and the sources to audit in it. */
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, posix, relative, resolve } from 'node:path';
import { foldersUpFrom, isInside, realPathOf } from '../jail/paths.ts';
import type { Language } from '../languages/language.ts';
import { languageOf, languages } from '../languages/registry.ts';
import { withLineEnds } from '../syntax/line-ends.ts';
import { Source, withoutMark } from '../syntax/source.ts';
import { attempt } from '../support/attempt.ts';
import { compareText, groupBy, unique } from '../support/collections.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import type { Skipped } from '../verdict/verdict.ts';
import { readBounded } from './bounded.ts';
import { baseOf, type Config, matcherOf, readConfig } from './config.ts';
import { codeFiles } from './files.ts';
import { findRoot, isProject } from './root.ts';

export const MAX_SOURCE_BYTES = 2 ** 20;
const LEFT_OUT_ANYWHERE: [RegExp, string][] = [
  [/(^|\/)(vendor|third_party|third-party)\//, 'vendored'],
  [/(^|\/)(fixtures|testdata)\//, 'not product code'],
];
const LEFT_OUT_AT_THE_TOP: [RegExp, string][] = [
  [/^(dist|build|out|coverage)\//, 'generated'],
  [/^(examples?|docs?|scripts|bench|benchmarks?)\//, 'not product code'],
];
const GENERATED = /^\W*(@generated\b|(code |this file (is|was) )?(auto-?|automatically )?generated\b.*\bdo not (edit|modify))/im;

export interface Subject {
  source: Source;
  language: Language;
}

export interface Project {
  root: string;
  /** Where the user is, from the root. */
  folder: string;
  /** Where the search for `corral.json` began. */
  start: string;
  config: Config;
  /** Every code file, tests included. */
  files: string[];
  subjects: Subject[];
  skipped: Skipped[];
  /** The files that an editor holds with changes that are not saved, by path. */
  unsaved: Map<string, Buffer>;
}

/** `buffers` has the text of each file that is open in an editor, by its real path. `rules` stand in for `corral.json`. */
export function openProject(cwd: string, paths: string[], buffers = new Map<string, string>(), rules?: Config): Project {
  const here = realPathOf(cwd) ?? cwd;
  const targets = paths.map((path) => realPathOf(resolve(here, path)) ?? fail(`${path} does not exist. Check the path.`));
  const folders = targets.map((target) => (statSync(target).isDirectory() ? target : dirname(target)));
  const root = findRoot(folders[0] ?? here, here);
  const outside = targets.find((target) => !isInside(target, root));
  if (outside) fail(`${outside} is outside the project at ${root}. Audit one project at a time.`);
  if (isInside(homedir(), root) && !isProject(root))
    fail(`The jail would show all of ${root}, and so your home directory. Put the code and its tests in a folder of their own.`);

  const start = isInside(here, root) ? here : (folders[0] ?? root);
  const shared = foldersUpFrom(folders[0] ?? start, root).find((above) => folders.every((each) => isInside(each, above))) ?? root;
  const nearest = folders.length > 1 && isInside(start, shared) ? start : shared;
  const config = rules ?? readConfig(root, nearest);
  const project: Project = {
    root,
    folder: relative(root, start) || '.',
    start: relative(root, nearest) || '.',
    config,
    files: codeFiles(root),
    subjects: [],
    skipped: [],
    unsaved: unsavedIn(root, buffers),
  };
  const chosen = targets.length > 0 ? targets.map((target) => relative(root, target) || '.') : [wholeProject(project, start)];
  const named = chosen.filter((path) => !statSync(join(root, path)).isDirectory());
  const within = project.files.filter((file) => chosen.some((path) => path === '.' || file.startsWith(`${path}/`)));

  const included = targets.length > 0 ? [] : (config.include ?? []).map((glob) => posix.join(config.folder, baseOf(glob)));
  const askedFor = [...chosen, ...included].sort((a, b) => a.length - b.length);

  for (const path of unique([...named, ...within]).sort(compareText)) {
    const language =
      languageOf(path) ??
      fail(
        `${path} is not a source file that Corral can audit. It reads ${languages.flatMap((each) => each.extensions).join(' ')}.`,
      );
    const home = language.homeOf(path, root);
    const asked = askedFor.findLast((folder) => isInside(path, folder)) ?? '.';
    const reason =
      reasonIn(language.notSubjects, posix.relative(home, path)) ??
      leftOutByConfig(path, config, targets.length === 0) ??
      leftOutByFolder(root, path, asked, home);
    if (reason === 'a test' && named.includes(path)) fail(`${path} is a test. Name the source file that it tests.`);
    const source = reason ?? read(project, path);
    if (typeof source === 'string') project.skipped.push({ path, reason: source });
    else project.subjects.push({ source, language });
  }
  skipLastResorts(project, named);
  skipUntestedLanguages(project, named);
  return project;
}

function skipLastResorts(project: Project, named: string[]): void {
  const reasonFor = ({ source: { path }, language: { lastResort } }: Subject): string | undefined =>
    lastResort && !named.includes(path) ? reasonIn([lastResort], path) : undefined;
  if (project.subjects.every(reasonFor)) return;
  project.subjects = project.subjects.filter((subject) => {
    const reason = reasonFor(subject);
    if (reason) project.skipped.push({ path: subject.source.path, reason });
    return !reason;
  });
}

/** Such as a C extension in a Python project: unless the user names it, it is no reason to refuse the rest. */
function skipUntestedLanguages(project: Project, named: string[]): void {
  const { root, subjects } = project;
  const byHome = groupBy(subjects, ({ source, language }) => `${language.name} ${language.homeOf(source.path, root)}`);
  const isUntested = ({ source, language }: Subject): boolean =>
    language.hasTests?.(join(root, language.homeOf(source.path, root))) === false;
  const untested = new Set([...byHome.values()].filter((own) => own.slice(0, 1).some(isUntested)).flat());
  if (untested.size === subjects.length) return;
  for (const subject of untested) if (named.includes(subject.source.path)) untested.delete(subject);
  project.subjects = subjects.filter((subject) => !untested.has(subject));
  for (const { source, language } of untested)
    project.skipped.push({ path: source.path, reason: `no ${language.name} tests were found for it` });
}

export function isGenerated({ text }: Source): boolean {
  return GENERATED.test(text.slice(0, 1000));
}

/** Each in its file's own encoding. */
function unsavedIn(root: string, buffers: Map<string, string>): Map<string, Buffer> {
  const unsaved = new Map<string, Buffer>();
  for (const [file, buffer] of buffers) {
    const saved = isInside(file, root) ? savedSource(relative(root, file), file) : undefined;
    const text = withoutMark(buffer);
    // An editor evens out line ends.
    if (!saved || withLineEnds(saved.text, '\n') === withLineEnds(text, '\n')) continue;
    if (!saved.canEncode(text))
      fail(`${saved.path} has unsaved changes and is not UTF-8, so only the editor knows its bytes. Save it, then audit again.`);
    unsaved.set(saved.path, saved.encode(text));
  }
  return unsaved;
}

/** What the disk has of a file that an editor holds, unless that is too large to audit. */
export function savedSource(path: string, file: string): Source | undefined {
  const bytes = attempt(() => readBounded(file, MAX_SOURCE_BYTES));
  return bytes && new Source(path, bytes);
}

function reasonIn(rules: Language['notSubjects'], path: string): string | undefined {
  return rules.find(([pattern]) => pattern.test(path))?.[1];
}

/** The nearest folder that is a project of its own: in a repository of several, the one that the user is in. */
function wholeProject({ root, config }: Project, start: string): string {
  let folder = start;
  while (folder !== join(root, config.folder) && folder !== root && !isProject(folder)) folder = dirname(folder);
  return relative(root, folder) || '.';
}

/** Only folders below the one that was asked for count. An example may be a project of its own, so each top is tried. */
function leftOutByFolder(root: string, path: string, asked: string, home: string): string | undefined {
  const tops = [...(asked === '.' || isProject(join(root, asked)) ? [asked] : []), ...(isInside(home, asked) ? [home] : [])];
  return (
    reasonIn(LEFT_OUT_ANYWHERE, posix.relative(asked, path)) ??
    tops.map((top) => reasonIn(LEFT_OUT_AT_THE_TOP, posix.relative(top, path))).find(Boolean)
  );
}

function leftOutByConfig(path: string, { folder, include, exclude }: Config, whole: boolean): string | undefined {
  const matches = (globs: string[]): boolean => matcherOf(globs)(posix.relative(folder, path));
  if (exclude && matches(exclude)) return 'excluded by corral.json';
  return whole && include && !matches(include) ? 'not included by corral.json' : undefined;
}

/** The source, or the reason to skip it. */
function read({ root, unsaved }: Project, path: string): Source | string {
  try {
    const stats = statSync(join(root, path));
    if (!stats.isFile()) return 'not a regular file';
    if (stats.size > MAX_SOURCE_BYTES) return 'larger than 1 MiB';
    const source = new Source(path, unsaved.get(path) ?? readFileSync(join(root, path)));
    if (source.text.includes('\0')) return 'not UTF-8 text';
    return isGenerated(source) ? 'generated' : source;
  } catch (error) {
    return fail(`${path} cannot be read: ${messageOf(error)}`);
  }
}

function fail(message: string): never {
  throw new UsageError(message);
}

/** Why a whole audit would pass over a file at this path, which need not exist. */
export function reasonToLeaveOut({ root, config }: Project, path: string): string | undefined {
  return leftOutByConfig(path, config, true) ?? leftOutByFolder(root, path, '.', '.');
}
