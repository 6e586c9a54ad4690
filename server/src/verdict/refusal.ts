/** The two ways in which Corral declines on purpose. Any other exception is a bug. */
import type { Reason } from './verdict.ts';

/** The command line or a configuration file is wrong. */
export class UsageError extends Error {}

/** Something cannot be run, so it cannot be graded. The message gives the cause and the fix. */
export class Refusal extends Error {
  readonly reason: Reason;

  constructor(code: string, message: string, output?: string) {
    super(message);
    this.reason = output?.trim() ? { code, message, output: output.trim() } : { code, message };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
