/** Says which test files a check has to run. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { languageOf } from '../languages/registry.ts';
import { filesIn, fromDisk } from '../project/files.ts';
import { isTest } from '../project/test-files.ts';
import type { Layer } from './layer.ts';

export function testFilesFor(root: string, layers: Layer[]): string[] {
  const languages = layers.map(({ source }) => languageOf(source.path));
  return filesIn(root, (path) => languages.includes(languageOf(path)) && isTest(root, path), false);
}

/** Those that were written since these audits. If none was, or a helper was, any test may now do more, so it is all of them. */
export async function changedTestFiles(root: string, layers: Layer[]): Promise<string[]> {
  const all = testFilesFor(root, layers);
  const auditedAt = Math.min(...layers.map(({ verdict }) => Date.parse(verdict?.provenance?.time ?? '') || 0));
  const changed = all.filter((path) => statSync(join(root, path)).ctimeMs >= auditedAt);
  const declared = changed.map(async (path) => {
    const source = fromDisk(root)(path);
    return (source && (await languageOf(path)?.testsIn(source))) ?? [];
  });
  return changed.length > 0 && (await Promise.all(declared)).every(({ length }) => length > 0) ? changed : all;
}
