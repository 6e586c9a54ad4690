/** What `processes` and its hook share, and what the hook needs to know of a framework. */
import { join } from 'node:path';
import { exchange } from './channel.ts';
import type { Recorder } from './recorder.ts';

export const FILES = { launches: join(exchange, 'files'), request: join(exchange, 'request'), reply: join(exchange, 'reply') };

/** How to run one group. Without `argv`, the framework's command is given the file. */
export interface Launch {
  file?: string;
  argv?: string[];
  env?: NodeJS.ProcessEnv;
}

export interface Followed {
  /** Undefined unless this thread is the one that runs the tests. */
  launch(): Launch | undefined;
  /** `finish` answers before the process ends. */
  follow(recorder: Recorder, finish: () => void): void;
}
