/** What every path needs to try the mutants of one group of files. */
import type { Cell } from '../jail/cell.ts';
import type { Jail } from '../jail/jail.ts';
import type { Toolchain } from '../jail/toolchain.ts';
import type { Language } from '../languages/language.ts';
import type { Switchboard } from '../mutation/switchboard.ts';
import type { Paddock } from './paddock.ts';
import type { Recall } from './recall.ts';

export interface Bench {
  jail: Jail;
  jobs: number;
  language: Language;
  board: Switchboard;
  toolchain: Toolchain;
  /** Files to put in the project beside the switched ones, by path. */
  extraFiles?: Map<string, Buffer>;
  /** Where workers are kept between audits, if they are. */
  paddock?: Paddock | undefined;
  recall?: Recall | undefined;
  /** Tells the user what is going on. */
  say(text: string): void;
}

export function switchedFilesIn({ inside }: Cell, { board, extraFiles = new Map<string, Buffer>() }: Bench): Map<string, Buffer> {
  return new Map([...board.switchedFiles(inside.exchange), ...extraFiles]);
}
