/** Matches the tests that a runner reported to their places in the test files. */
import type { Jail } from '../jail/jail.ts';
import { staysInside } from '../jail/paths.ts';
import type { DeclaredTest } from '../languages/declared-test.ts';
import type { Language } from '../languages/language.ts';
import { MAX_SOURCE_BYTES } from '../project/project.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import type { TestId } from '../verdict/test-id.ts';

export interface Declaration extends DeclaredTest {
  source: Source;
}

/** Reads and parses each file once. */
export class Declarations {
  private readonly sources = new Map<string, Source | undefined>();
  private readonly declared = new Map<string, Promise<DeclaredTest[]>>();

  constructor(
    private readonly jail: Jail,
    private readonly language: Language,
  ) {}

  /** Undefined for a path that is no file of this language in the project. */
  sourceOf(path: string): Source | undefined {
    const { jail, language, sources } = this;
    if (sources.has(path)) return sources.get(path);
    const isCode = language.extensions.some((each) => path.endsWith(each)) && jail.has(path) && staysInside(path, jail.root);
    const bytes = isCode ? jail.read(path) : undefined;
    return sources.set(path, bytes && bytes.length <= MAX_SOURCE_BYTES ? new Source(path, bytes) : undefined).get(path);
  }

  testsIn(path: string): Promise<DeclaredTest[]> {
    const parse = async (source: Source | undefined): Promise<DeclaredTest[]> =>
      (source && (await this.language.testsIn(source).catch(unlessTooDeep))) ?? [];
    const declared = this.declared.get(path) ?? parse(this.sourceOf(path));
    this.declared.set(path, declared);
    return declared;
  }

  async of({ file, name }: TestId): Promise<Declaration | undefined> {
    const [source, match] = [this.sourceOf(file), bestMatch(name, await this.testsIn(file))];
    return source && match && { ...match, source };
  }
}

/** The test of this file that a runner calls by this name. */
export async function declarationIn(source: Source, name: string, language: Language): Promise<DeclaredTest | undefined> {
  return bestMatch(name, await language.testsIn(source));
}

/** The most literal match wins. A runner numbers tests that share a name, in the order of their declarations. */
export function bestMatch(name: string, declared: DeclaredTest[]): DeclaredTest | undefined {
  for (const form of [0, 1, 2]) {
    const literalness = ({ names }: DeclaredTest): number => names[form]?.source.replaceAll('.*', '').length ?? 0;
    const matches = declared.filter(({ names }) => names[form]?.test(name)).sort((a, b) => literalness(b) - literalness(a));
    const equals = matches.filter((each) => each.names[form]?.source === matches[0]?.names[form]?.source);
    if (equals.length > 0) return equals[Number(/ \((\d+)\)$/.exec(name)?.[1] ?? 1) - 1] ?? equals[0];
  }
  return undefined;
}
