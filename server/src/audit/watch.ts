/** The audited files are pinned in the jail, but an edit to any other shows through. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { PlantedFile } from '../mutation/plant.ts';
import { filesIn } from '../project/files.ts';
import type { Project } from '../project/project.ts';
import { isTestConfiguration, isTestMatter } from '../project/test-files.ts';
import { unique } from '../support/collections.ts';

/** Returns a way to ask for a file that has changed since. */
export function watchOtherFiles({ root, files }: Project, planted: PlantedFile[]): () => string | undefined {
  const pinned = new Set(planted.map(({ source }) => source.path));
  const stampOf = (path: string): number | undefined => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs;
  const matter = filesIn(root, (path) => isTestMatter(path) || isTestConfiguration(path), false);
  const stamps = unique([...files, ...matter])
    .filter((path) => !pinned.has(path))
    .map((path) => [path, stampOf(path)] as const);
  return () => stamps.find(([path, stamp]) => stampOf(path) !== stamp)?.[0];
}
