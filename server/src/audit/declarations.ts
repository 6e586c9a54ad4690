/** Matches the tests that a runner reported to their places in the test files. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { staysInside } from '../jail/paths.ts';
import type { DeclaredTest } from '../languages/language.ts';
import { MAX_SOURCE_BYTES } from '../project/project.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import type { Bench } from '../trial/bench.ts';
import { fileOfTest, nameOfTest } from '../trial/protocol.ts';
import { groupBy } from '../support/collections.ts';

export interface Declaration extends DeclaredTest {
  source: Source;
}

/** Undefined for a path that is no test file of this language in the project. */
export async function declaredIn(
  path: string,
  { jail, language }: Bench,
): Promise<{ source: Source; declared: DeclaredTest[] } | undefined> {
  const stats = statSync(join(jail.root, path), { throwIfNoEntry: false });
  const isReadable = stats?.isFile() && stats.size <= MAX_SOURCE_BYTES && language.extensions.some((each) => path.endsWith(each));
  if (!isReadable || !staysInside(path, jail.root)) return undefined;
  const source = new Source(path, jail.read(path));
  const declared = await language.testsIn(source).catch(unlessTooDeep);
  return { source, declared: declared ?? [] };
}

export async function declarationsOf(ids: string[], bench: Bench): Promise<Map<string, Declaration>> {
  const found = new Map<string, Declaration>();
  for (const [path, own] of groupBy(ids, fileOfTest)) {
    const file = await declaredIn(path, bench);
    for (const id of own) {
      const match = bestMatch(nameOfTest(id), file?.declared ?? []);
      if (file && match) found.set(id, { ...match, source: file.source });
    }
  }
  return found;
}

/** The most literal match wins. A runner numbers tests that share a name, in the order of their declarations. */
function bestMatch(name: string, declared: DeclaredTest[]): DeclaredTest | undefined {
  for (const form of [0, 1, 2]) {
    const literalness = ({ names }: DeclaredTest): number => names[form]?.source.replaceAll('.*', '').length ?? 0;
    const matches = declared.filter(({ names }) => names[form]?.test(name)).sort((a, b) => literalness(b) - literalness(a));
    const equals = matches.filter((each) => each.names[form]?.source === matches[0]?.names[form]?.source);
    if (equals.length > 0) return equals[Number(/ \((\d+)\)$/.exec(name)?.[1] ?? 1) - 1] ?? equals[0];
  }
  return undefined;
}
