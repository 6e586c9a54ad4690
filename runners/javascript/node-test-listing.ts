/** Notes how `node --test` would start each test file, and runs none of them. */
import { ChildProcess } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';

interface Spawning {
  spawn(options: { args: string[]; envPairs?: string[] }): unknown;
}

export function listTestFiles(list: string): void {
  const note = (file: string, flags: string[]): void =>
    appendFileSync(list, `${JSON.stringify({ file: resolve(file), flags })}\n`);

  // A version of Node that preloads nothing into the parent has started this file's process after all.
  if (process.env.NODE_TEST_CONTEXT) {
    note(process.argv[1] ?? '', process.execArgv);
    process.exit(0);
  }

  const prototype = ChildProcess.prototype as unknown as Spawning;
  const { spawn } = prototype;
  prototype.spawn = function (this: ChildProcess, options): unknown {
    if (!options.envPairs?.some((pair) => pair.startsWith('NODE_TEST_CONTEXT='))) return spawn.call(this, options);
    note(options.args.at(-1) ?? '', options.args.slice(1, -1));
    Object.assign(this, { stdout: Readable.from([]), stderr: Readable.from([]) });
    return setImmediate(() => this.emit('exit', 0, null));
  };
}
