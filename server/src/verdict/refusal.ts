/** The ways in which Corral declines on purpose. Any other exception is a bug. */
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

/** A record that cannot be believed. Its message is one line. */
export class BadRecord extends Error {
  readonly code: 'malformed' | 'tampered' | 'unknown-key' | 'unknown-version';

  constructor(code: BadRecord['code'], message: string) {
    super(message);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a `catch` that can go on after a refusal: returns it, and passes on any other error. */
export function refusalIn(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}
