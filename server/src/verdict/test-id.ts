/** A test's id: a structure everywhere inside Corral, and `FILE::NAME` in a verdict. */
import * as z from 'zod';

/** The file is relative to the root. An empty name stands for the file itself, as it loads. */
export const testIdSchema = z.object({ file: z.string(), name: z.string() });
export type TestId = z.infer<typeof testIdSchema>;

export function showTest({ file, name }: TestId): string {
  return `${file}::${name || '(loading)'}`;
}

/** For showing an id that a verdict holds, where its file goes without saying. */
export function nameIn(shown: string): string {
  return shown.slice(shown.indexOf('::') + 2);
}

export function testIn(shown: string): TestId {
  return { file: fileIn(shown), name: nameIn(shown) };
}

export function fileIn(shown: string): string {
  return shown.slice(0, shown.indexOf('::'));
}
