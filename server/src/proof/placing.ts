/** Puts tests into the text of their file as it now stands. */
import type { Proving, WrittenTest } from '../languages/proving.ts';
import { Source } from '../syntax/source.ts';

const STRING_OR_LAYOUT = /(["'])((?:\\.|(?!\1).)*)\1|[\s,;]/g;

/** Layout and quotes aside, since a formatter may have been through the file. */
export function holds(text: string, { source }: Pick<WrittenTest, 'source'>): boolean {
  const essence = (code: string): string =>
    code.replace(STRING_OR_LAYOUT, (_match, _quote, content?: string) => (content === undefined ? '' : `'${content}'`));
  return essence(text).includes(essence(source));
}

/** `file` is undefined if it does not exist yet. A test that is already there is not added again. */
export async function withTests(proving: Proving, path: string, file: Source | undefined, tests: WrittenTest[]): Promise<Source> {
  let current = file;
  for (const test of tests) {
    if (current && holds(current.text, test)) continue;
    const text = proving.insert(test, current && { source: current, root: await proving.parse(current) });
    current = new Source(path, current?.encode(text) ?? Buffer.from(text));
  }
  return current ?? new Source(path, Buffer.alloc(0));
}
