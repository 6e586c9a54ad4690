/** Applies the one rule for what is stale, `mutation/code-units.ts`, to a layer: which of its results rest on code that has changed. */
import { posix } from 'node:path';
import { languageOf } from '../languages/registry.ts';
import { codeUnitsOf, type CodeUnits } from '../mutation/code-units.ts';
import { recallCode } from '../project/changed-tests.ts';
import { CONFIG_FILE } from '../project/config.ts';
import { hashOfCode } from '../project/contents.ts';
import type { ReadFile } from '../project/files.ts';
import { Mentions } from '../project/mentions.ts';
import { isTestConfiguration, isTestFile } from '../project/test-files.ts';
import { onceFor } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import { giveWay } from '../support/turns.ts';
import { contains, type Source, type Span } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { recallCalls, restsOn } from '../trial/calls.ts';
import type { Drift } from './drift.ts';
import type { Layer, LayerFunction } from './layer.ts';
import { testEditsBetween } from './test-edits.ts';

export interface CodeEdits {
  /** The functions whose own code has changed. */
  edited: Set<string>;
  /** Whether the results of a function rest on code that has changed. Null is the top level. */
  isOutdated(name: string | null): boolean;
  /** The other files that it rests on, and that have changed. */
  changedFiles: string[];
  /** The same for as long as the changed code is. */
  digest: string;
}

/** Another file that a layer rests on. Its audited text is known if it has been seen unchanged since. */
interface OtherFile {
  path: string;
  hash: string;
  audited?: Source;
}

const hashOf = onceFor(({ bytes }: Source) => hashOfCode(bytes));
const callsOf = onceFor(({ verdict, source }: Layer) => verdict && recallCalls(verdict.run.code, source.path));
const othersByLayer = new WeakMap<Layer, OtherFile[] | undefined>();

const unitsOf = onceFor(async (source: Source): Promise<CodeUnits | undefined> => {
  const language = languageOf(source.path);
  const outline = await language?.outline(source).catch(unlessTooDeep);
  return language && outline && codeUnitsOf({ source, language, outline });
});

/** The spans, in the earlier text, of the functions that have changed. */
async function changedUnits(before: Source, now: Source | undefined): Promise<{ topLevel: boolean; functions: Span[] }> {
  if (before.text === now?.text) return { topLevel: false, functions: [] };
  const were = await unitsOf(before);
  const are = now && (await unitsOf(now));
  const changed = [...(were?.functions ?? [])].filter(([name, { hash }]) => are?.functions.get(name)?.hash !== hash);
  return { topLevel: !were || were.topLevel !== are?.topLevel, functions: changed.map(([, { span }]) => span) };
}

/** The files that the source and its tests name, however indirectly, and the tests' settings. Undefined if the cache has lost them. */
function otherFilesOf({ verdict, source, tests }: Layer, read: ReadFile): OtherFile[] | undefined {
  if (!verdict) return [];
  const hashes = recallCode(verdict.run.code);
  if (hashes.size === 0) return undefined;
  const language = languageOf(source.path);
  const paths = [...hashes.keys()].filter((path) => posix.basename(path) !== CONFIG_FILE);
  const isUsedUnnamed = (path: string): boolean =>
    language?.sharedFixtures?.test(path) === true ||
    (language?.importsFolders === true && languageOf(path) === language && !isTestFile(path));
  const mentions = new Mentions(paths, (path) => (languageOf(path) && read(path)?.text) || '');
  const used = new Set(mentions.closure([source.path, ...tests.keys(), ...paths.filter(isUsedUnnamed)]));
  return paths
    .filter((path) => (used.has(path) || isTestConfiguration(path)) && path !== source.path && !tests.has(path))
    .map((path) => ({ path, hash: hashes.get(path) ?? '' }));
}

async function hasChanged(file: OtherFile, now: Source | undefined): Promise<boolean> {
  if (now && hashOf(now) === file.hash) {
    file.audited = now;
    return false;
  }
  // None of its tests has a part in these results, or it would be among the layer's own.
  if (isTestFile(file.path)) return (await testEditsBetween(file.audited, now)).touchesAll;
  if (!file.audited) return true;
  const { topLevel, functions } = await changedUnits(file.audited, now);
  return topLevel || functions.length > 0;
}

/** `path` is the file's name now, which differs from the audited one after a rename. */
export async function codeEditsOf(layer: Layer, path: string, drift: Drift, read: ReadFile): Promise<CodeEdits> {
  const { source, functions } = layer;
  if (!othersByLayer.has(layer)) othersByLayer.set(layer, otherFilesOf(layer, read));
  const others = othersByLayer.get(layer);
  const changedFiles = path === source.path ? [] : [source.path];
  for (const file of others ?? []) {
    await giveWay();
    if (await hasChanged(file, read(file.path))) changedFiles.push(file.path);
  }

  const own = await changedUnits(source, read(path));
  const holds = ({ location }: LayerFunction, span: Span): boolean => contains(source.spanOf(location), span);
  const owners = own.functions.map((span) => functions.findLast((each) => holds(each, span))?.name);
  // A signature is part of the top level, and so is a function with no statement, such as `(n) => n / 2`.
  const reworded = own.topLevel ? functions.filter(({ location }) => !drift.isUntouched(location)) : [];
  const edited = new Set([...owners.filter((name) => name !== undefined), ...reworded.map(({ name }) => name)]);
  const affectsAll = !others || own.topLevel || changedFiles.length > 0 || owners.includes(undefined);
  const around = functions.filter((each) => own.functions.some((span) => holds(each, span))).map(({ name }) => name);
  const outdated = new Map<string | null, boolean>();
  for (const name of [null, ...functions.map((each) => each.name)])
    outdated.set(
      name,
      affectsAll || around.includes(name ?? '') || [...edited].some((other) => restsOn(callsOf(layer), name, other)),
    );
  const present = [path, ...changedFiles].map(read).map((each) => each && hashOf(each));
  return { edited, changedFiles, isOutdated: (name) => outdated.get(name) ?? affectsAll, digest: digestOf(present) };
}
