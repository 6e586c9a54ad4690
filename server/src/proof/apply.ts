/** Works out the edits that put proofs into a project. */
import { staysInside } from '../jail/paths.ts';
import { languageOf } from '../languages/registry.ts';
import type { ReadFile } from '../project/files.ts';
import { isTestMatter } from '../project/test-files.ts';
import type { Edit } from '../project/writing.ts';
import { groupBy } from '../support/collections.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { UsageError } from '../verdict/refusal.ts';
import type { Proof, Verdict } from '../verdict/verdict.ts';
import { withTests } from './placing.ts';

/** The proofs of these gaps and mutants; with no id, all of them. */
export function proofsOf({ mutants, gaps = [], proofs }: Verdict, ids: string[]): Proof[] {
  const wanted = ids.flatMap((id) => {
    const [gap, mutant] = [gaps.find((each) => each.id === id), mutants.find((each) => each.id === id)];
    if (gap?.proofs.length === 0) throw new UsageError(`Gap ${id} has no proving test. ${gap.message}`);
    if (gap) return gap.mutants;
    if (!mutant)
      throw new UsageError(`The last audit has no mutant ${id}, and no such gap. See its ids with: corral show --verbose`);
    if (!mutant.proof) throw new UsageError(`Mutant ${id} has no proving test: ${mutant.unproven ?? `it is ${mutant.outcome}`}.`);
    return id;
  });
  return proofs.filter(({ kills }) => ids.length === 0 || kills.some((id) => wanted.includes(id)));
}

/** Zero where the grammar cannot say. */
export async function errorCountIn(source: Source): Promise<number> {
  const proving = languageOf(source.path)?.proving;
  if (!proving || proving.hasOpaqueSyntax) return 0;
  const root = await proving.parse(source).catch(unlessTooDeep);
  return root ? root.findAll(({ broken }) => broken).length : 1;
}

/** The proofs must be known to hold for the files as they stand. */
export async function editsFor(root: string, proofs: Proof[], read: ReadFile): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const [path, own] of groupBy(proofs, ({ file }) => file)) {
    const proving = languageOf(path)?.proving;
    if (!(proving ?? isTestMatter(path)) || !staysInside(path, root))
      throw new UsageError(`${path} is not a test file of this project.`);
    const before = read(path);
    if (before && (await errorCountIn(before)) > 0)
      throw new UsageError(`${path} does not parse, so no test can be placed in it. Mend it first.`);
    const unwritable = own.find(({ source, imports }) => before?.canEncode([...imports, source].join('\n')) === false);
    if (unwritable)
      throw new UsageError(
        `${path} is not UTF-8, and the test for mutant ${unwritable.kills[0]} has a character that cannot be written in it. Convert it to UTF-8.`,
      );
    const after = await withTests(path, before, own);
    if (after.text !== before?.text) edits.push({ before, after });
  }
  return edits;
}
