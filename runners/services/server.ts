/** What the supervisor needs of each kind of database. */
import { execFile } from 'node:child_process';

export interface Server {
  /** Fills an empty folder for its data. */
  initialise(): Promise<unknown>;
  command(): Promise<string[]> | string[];
  /** Fails until it takes queries. */
  ping(): Promise<unknown>;
  /** Makes the user and the database that the tests expect. */
  furnish(): Promise<unknown>;
  /** Gives the same snapshot again while nothing has been written. */
  snapshot(): Promise<Snapshot>;
}

export interface Snapshot {
  /** Leaves the clients' connections open. Fails where that is not enough. */
  restore(): Promise<void>;
}

/** Bytes pass through as Latin-1, since a dump may hold any. */
export function run([program = '', ...args]: string[], input = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { encoding: 'latin1', maxBuffer: Infinity }, (error, output) =>
      error ? reject(new Error(error.message + output)) : resolve(output),
    );
    child.stdin?.on('error', () => undefined).end(input, 'latin1');
  });
}

export const linesIn = (output: string): string[] => output.split('\n').filter(Boolean);
