/** Runs a runner's build in a cell, on the switched code. */
import { join } from 'node:path';
import { mkdirSync } from 'node:fs';
import type { Step } from '../languages/language.ts';
import { shortId } from '../support/hash.ts';
import { type Bench, switchedFilesIn } from './bench.ts';
import { BASELINE_DEADLINE_MS } from './unit.ts';

/** Returns the folder of the build's products, where the step has a build. */
export async function buildRunner(bench: Bench, step: Step): Promise<string | undefined> {
  const { jail, board, toolchain } = bench;
  if (!step.runner?.build) return undefined;
  const cell = jail.takeCell();
  const name = `build-${shortId(step.folder, step.command)}`;
  const folder = join(cell.exchange, name);
  mkdirSync(folder, { recursive: true });
  try {
    await step.runner.build({
      folder,
      inside: { folder: join(cell.inside.exchange, name), root: cell.inside.root },
      run: (command) =>
        jail.run({ command, folder: step.folder, toolchain, files: switchedFilesIn(cell, bench) }, BASELINE_DEADLINE_MS, cell),
      weedOut: (numbers) => board.weedOut(numbers),
    });
    return jail.keep(folder);
  } finally {
    jail.returnCell(cell);
  }
}
