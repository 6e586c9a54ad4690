/** What an audit is asked for, in the parts that its phases take. */
import type { Hints } from '../languages/editor-hints.ts';
import type { Lender } from '../models/editor.ts';
import type { Environment } from '../models/model.ts';
import type { Seat } from '../models/seat.ts';
import type { Shard } from '../mutation/shards.ts';
import type { UserSettings } from '../project/user.ts';
import type { WorkerCache } from '../runner/worker-cache.ts';

/** Which mutants. */
export interface Scope {
  cwd: string;
  /** Files and folders. A file may end in a range of its lines: `cart.ts:10-40`. */
  paths: string[];
  /** Only the functions with these names, in any of the files. */
  functionNames?: string[] | undefined;
  /** Only these functions, by the path of their file from the root. */
  functions?: Map<string, string[]> | undefined;
  /** Only what changed since the merge base with this ref. */
  since?: string | undefined;
  shard?: Shard | undefined;
  /** Plants the noise too. */
  allFaults?: boolean | undefined;
  /** The text of each file that is open in an editor, by its real path. */
  buffers?: Map<string, string> | undefined;
}

/** How the project's tests are found and run. */
export interface Execution {
  settings: UserSettings;
  /** A shell command line that runs the tests, in place of the detected one. */
  command?: string | undefined;
  hints?: Hints | undefined;
  cold?: boolean | undefined;
  /** Run the tests at low priority. */
  gentle?: boolean | undefined;
  /** A folder in which compilers keep their work between audits. */
  compiled?: string | undefined;
  workers?: WorkerCache | undefined;
  /** Files besides the audited ones that are written into each worker, so that a kept one outlives a change to them. */
  pinned?: string[] | undefined;
  signal?: AbortSignal | undefined;
}

export interface SeatRequest {
  goal?: string | undefined;
  /** Whether earlier results may be reused. Default: true. */
  cache?: boolean | undefined;
  /** Keys from the editor's secret storage, by the name of their variable. */
  keys?: Environment | undefined;
  /** The editor, where it has models to lend. */
  lender?: Lender | undefined;
  /** Called with the seats whose prompts would leave the user's machines, before any is sent. It throws to refuse. */
  consent?: ((cloud: Seat[]) => void) | undefined;
}

/** `settings` come from flags or the editor, and go on top of the user's `config.json`. */
export interface AuditRequest extends Scope, Execution, SeatRequest {
  minKillRate?: number | undefined;
  /** Seconds, after which no more mutants are tried. */
  budget?: number | undefined;
  /** Default: true. */
  prove?: boolean | undefined;
  /** Measures every test's strength, and gives the built-in search for proofs all the time that it can use. */
  thorough?: boolean | undefined;
  /** The project is about to be thrown away, so its verdict is neither signed nor kept. */
  isDemo?: boolean;
}
