/** What every path needs to try the mutants of one group of files. */
import type { Jail } from '../jail/jail.ts';
import type { Toolchain } from '../jail/toolchain.ts';
import type { Language } from '../languages/language.ts';
import type { Switchboard } from '../mutation/switchboard.ts';

export interface Bench {
  jail: Jail;
  jobs: number;
  language: Language;
  board: Switchboard;
  toolchain: Toolchain;
  /** Tells the user what is going on. */
  say(text: string): void;
}
