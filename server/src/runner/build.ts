/** What a runner needs in order to start: the switched code in a cell, and the products of its build. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Cell } from '../jail/cell.ts';
import type { Jail } from '../jail/jail.ts';
import type { Toolchain } from '../jail/toolchain.ts';
import type { Step } from '../languages/language.ts';
import type { Switchboard } from '../mutation/switchboard.ts';
import { shortId } from '../support/hash.ts';
import { BASELINE_DEADLINE_MS } from './limits.ts';

export interface SwitchedProject {
  jail: Jail;
  board: Switchboard;
  toolchain: Toolchain;
  /** Files to put in the project beside the switched ones, by path. */
  extraFiles?: Map<string, Buffer> | undefined;
}

export function switchedFilesIn({ inside }: Cell, { board, extraFiles }: SwitchedProject): Map<string, Buffer> {
  return new Map([...board.switchedFiles(inside.exchange), ...(extraFiles ?? [])]);
}

/** Returns the folder of the build's products, where the step has a build. */
export async function buildRunner(project: SwitchedProject, step: Step): Promise<string | undefined> {
  const { jail, board, toolchain } = project;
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
        jail.run(
          { command, folder: step.folder, toolchain, files: switchedFilesIn(cell, project), services: false },
          BASELINE_DEADLINE_MS,
          cell,
        ),
      weedOut: (numbers) => board.weedOut(numbers),
    });
    return jail.keep(folder);
  } finally {
    jail.returnCell(cell);
  }
}
