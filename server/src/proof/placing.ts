/** Puts tests into the text of their file as it now stands. */
import { insertAll } from '../languages/editing.ts';
import type { Proving, WrittenTest } from '../languages/proving.ts';
import { unique } from '../support/collections.ts';
import { Source } from '../syntax/source.ts';

const STRING_OR_LAYOUT = /(["'])((?:\\.|(?!\1).)*)\1|[\s,;]/g;

/** Layout and quotes aside, since a formatter may have been through the file. */
function essenceOf(code: string): string {
  return code.replace(STRING_OR_LAYOUT, (_match, _quote, content?: string) => (content === undefined ? '' : `'${content}'`));
}

export function holds(text: string, { source }: Pick<WrittenTest, 'source'>): boolean {
  return essenceOf(text).includes(essenceOf(source));
}

/** `file` is undefined if it does not exist yet. A test that is already there is not added again. */
export async function withTests(proving: Proving, path: string, file: Source | undefined, tests: WrittenTest[]): Promise<Source> {
  const source = file ?? new Source(path, Buffer.from(tests[0] ? proving.fileWith(tests[0]) : ''));
  const present = essenceOf(source.text);
  const distinct = new Map(tests.map((test) => [essenceOf(test.source), test]));
  const missing = [...distinct].flatMap(([essence, test]) => (present.includes(essence) ? [] : test));
  if (missing.length === 0) return source;
  const imports = unique(missing.flatMap((test) => test.imports));
  const insertions = proving.insertions(missing, imports, { source, root: await proving.parse(source) });
  return new Source(path, source.encode(insertAll(source.text, insertions)));
}
