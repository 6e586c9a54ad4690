/** Finds the test files that a build tag leaves out of a command. */
import { readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { askHost } from '../../jail/host.ts';
import { textOrNothing } from '../../jail/paths.ts';
import { unique } from '../../support/collections.ts';
import type { PlanRequest } from '../language.ts';

const CONSTRAINT = /^\/\/go:build (.*?)\s*$/m;

/** A sentence for each, of those beside the audited files. `go list` runs nothing of the project's. */
export async function unbuiltTests({ root, paths }: PlanRequest, go: string, flags: string[]): Promise<string[]> {
  const sentences: string[] = [];
  for (const folder of unique(paths.map((path) => posix.dirname(path)))) {
    const constraintOf = (name: string): string | undefined => CONSTRAINT.exec(textOrNothing(join(root, folder, name)))?.[1];
    const constrained = readdirSync(join(root, folder)).filter((name) => name.endsWith('_test.go') && constraintOf(name));
    if (constrained.length === 0) continue;
    const listing = [
      'list',
      '-e',
      '-find',
      ...flags.filter((flag) => /^--?(tags=|race$)/.test(flag)),
      '-f',
      '{{join .IgnoredGoFiles "\\n"}}',
      '.',
    ];
    const ignored = (await askHost(go, listing, join(root, folder), { GOPROXY: 'off', GOTOOLCHAIN: 'local' })).stdout.split('\n');
    for (const name of constrained.filter((each) => ignored.includes(each)))
      sentences.push(`${posix.join(folder, name)} is built only for \`${constraintOf(name)}\` and was not run`);
  }
  return sentences;
}
