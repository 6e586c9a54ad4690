/**
 * Makes fast-check repeatable and countable, and stops it shrinking. Its settings belong to one copy of the module,
 * and a framework may load many, so the jail shows an edited copy of the library instead.
 */
import { join } from 'node:path';
import { editedCopies } from '../../jail/toolchain.ts';

const PACKAGES = ['fast-check', '.pnpm/node_modules/fast-check'];
const BUILDS = ['lib', 'lib/cjs', 'lib/esm'];
const FILES = ['fast-check.js', 'check/runner/configuration/GlobalParameters.js', 'check/runner/reporter/RunExecution.js'];

export function steadyProperties(moduleFolders: string[]): Map<string, string> {
  const libraries = moduleFolders.flatMap((folder) => PACKAGES.map((name) => join(folder, name)));
  const paths = libraries.flatMap((library) => BUILDS.flatMap((build) => FILES.map((file) => join(library, build, file))));
  return editedCopies(paths, (text) =>
    text
      .replace('return globalParameters;', 'return { seed: 1, endOnFailure: true, ...globalParameters };')
      .replace(
        /^\s*toRunDetails\(seed\b.*\{$/m,
        '$& globalThis.__corral__?.noteExamples(this.numSuccesses + !this.isSuccess());',
      ),
  );
}
