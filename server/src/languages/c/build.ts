/** Builds the switched code once, weeding out the mutants that do not compile, and packs up what the build made. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../../jail/quote.ts';
import { Refusal } from '../../verdict/refusal.ts';
import type { BuildCell } from '../language.ts';
import { mutantsInErrors, runnerFile } from './switches.ts';

const MOST_ROUNDS = 20;

/** What the supervisor needs to know. Its commands start in the step's folder. */
export interface Recipe {
  build: string;
  /** The command that runs the tests, or the folder in which CTest lists them. */
  tests: { command: string; name?: string } | { ctest: string };
  /** Set where the build runs this command of the tests too. */
  includes?: string | undefined;
  /** The tests' command may compile again on each run, as a makefile's phony target does. */
  mayCompile?: boolean;
  /** From the root. */
  testFiles: string[];
  /** The file to which a test belongs if no source is named after it. */
  buildFile: string;
}

export async function build(recipe: Recipe, cell: BuildCell): Promise<void> {
  const { folder, inside } = cell;
  writeFileSync(join(folder, 'recipe.json'), JSON.stringify({ ...recipe, root: inside.root }));
  const command = quote(
    'sh',
    runnerFile('build.sh'),
    inside.folder,
    inside.root,
    recipe.build,
    recipe.mayCompile ? 'once' : '',
    recipe.includes ?? '',
  );
  for (let round = 0; round < MOST_ROUNDS; round++) {
    if ((await cell.run(command)).code === 0) return;
    const invalid = mutantsInErrors(readFileSync(join(folder, 'output'), 'utf8'));
    if (invalid.length === 0) break;
    cell.weedOut(invalid);
  }
  throw new Refusal(
    'runner-failed',
    'the code did not build with the faults planted',
    readFileSync(join(folder, 'output'), 'utf8').slice(-4000),
  );
}
