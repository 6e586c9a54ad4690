/** Matches the tests that a runner reported to their places in the test files. */
import type { Jail } from '../jail/jail.ts';
import { staysInside } from '../jail/paths.ts';
import type { DeclaredTest } from '../languages/declared-test.ts';
import type { Language } from '../languages/language.ts';
import { MAX_SOURCE_BYTES } from '../project/project.ts';
import { linesOf } from '../syntax/line-ends.ts';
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

  /** `line` is where the runner saw it declared. */
  async of({ file, name }: TestId, line?: number): Promise<Declaration | undefined> {
    const source = this.sourceOf(file);
    const match = source && declarationAt(source, await this.testsIn(file), name, line);
    return source && match && { ...match, source };
  }

  /** The tests of these files that a class could have inherited under this name. */
  async inheritedAs(name: string, files: string[]): Promise<Declaration[]> {
    const all = await Promise.all(files.map((file) => this.of({ file, name })));
    return all.filter((each): each is Declaration => each !== undefined && !each.isHeir);
  }
}

/** The test of this file that a runner calls by this name. */
export async function declarationIn(
  source: Source,
  name: string,
  language: Language,
  line?: number,
): Promise<DeclaredTest | undefined> {
  return declarationAt(source, await language.testsIn(source), name, line);
}

/**
 * The runner's line decides where the text there agrees with it. It may not, since a compiler can move the lines.
 * Where a helper declares the test, the line is that of the helper's call, and that call's title is all that is known of it.
 */
function declarationAt(
  source: Source,
  declared: DeclaredTest[],
  name: string,
  line: number | undefined,
): DeclaredTest | undefined {
  if (line === undefined) return bestMatch(name, declared);
  const lines = linesOf(source.text);
  if (line < 1 || line > lines.length) return bestMatch(name, declared);
  const start = source.offsetAt({ line, column: 1 });
  const end = start + (lines[line - 1] ?? '').length;
  const unnumbered = name.replace(/ \(\d+\)$/, '');
  const here = declared.filter(
    (test) => test.start <= end && start < test.end && test.names.some((form) => form.test(unnumbered)),
  );
  if (here.length > 0) return bestMatch(unnumbered, here);

  const title = unnumbered.split(' > ').at(-1) ?? '';
  const at = [...`'"\``]
    .map((quote) => source.slice({ start, end }).indexOf(quote + title + quote))
    .find((index) => index !== -1);
  if (at === undefined) return bestMatch(name, declared);
  const nameSpan = { start: start + at, end: start + at + title.length + 2 };
  return { ...nameSpan, nameSpan, names: [], isProperty: false, isTitleOnly: true };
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
