/** Reads how a plain test command went, from its exit and its output. */
import { stripVTControlCharacters } from 'node:util';
import type { Exit } from '../jail/process.ts';
import { SERVICE_FAILED } from '../jail/service-plan.ts';
import type { ColdEdits } from '../languages/language.ts';
import { clipped } from '../support/words.ts';
import { linesOf } from '../syntax/line-ends.ts';
import type { Cause } from '../verdict/verdict.ts';

const LONGEST_CAUSE = 160;
const RAN_NOTHING =
  /^[#ℹ] tests +0$|^1\.\.0\b|^\s*0 passing|no tests? (files? )?(were )?(found|ran)|^Ran 0 tests|^0 (examples|runs|tests),|\[no test(s to run| files)\]/im;
const PASSED_SOME =
  /^ok\b(?!.*no tests to run)|\b[1-9]\d* (tests? )?(passing|passed|examples?|runs|specs?)\b|^Ran [1-9]|^[1-9]\d* tests\b|failed out of [1-9]|^[#ℹ] pass +[1-9]/im;
const FAILED_SOME = /^\s*(--- )?FAIL\b|^not ok\b|\b[1-9]\d* (tests? )?(failing|failed|failures?|errors?)\b|^[#ℹ] fail +[1-9]/m;
const NEVER_STARTED = /^(bwrap|unshare|mount): |: fork: |No space left on device/m;

export function showsPasses(output: string): boolean {
  return PASSED_SOME.test(output);
}

/** One part of a suite may have no tests, or no passes, while another has failures. */
export function ranNothing(output: string): boolean {
  return RAN_NOTHING.test(output) && !PASSED_SOME.test(output) && !FAILED_SOME.test(output);
}

export function neverStarted(output: string): boolean {
  return NEVER_STARTED.test(output) || output.startsWith(SERVICE_FAILED);
}

export function causeOf({ code, stopped, output }: Exit, { assertion, crash }: ColdEdits['signs']): Cause {
  if (stopped) return 'timeout';
  if (assertion.test(output)) return 'assertion';
  return code === null || code > 128 || crash.test(output) ? 'crash' : 'unknown';
}

/** The clause, with the error that this output shows in brackets. */
export function withCause(clause: string, output = ''): string {
  const lines = linesOf(stripVTControlCharacters(output)).map((line) => line.replace(/^E\s+/, '').trim());
  const said = lines.filter((line) => /\w/.test(line) && !/^(at |throw |raise )|^\S+::/.test(line));
  const error = said.find((line) => /^[\w.:]*(Error|Exception)\b.*: |^(panic|fatal error): |\berror: /.test(line)) ?? said[0];
  return error ? `${clause} (${clipped(error.replace(/^Error: /, '').replace(/\.$/, ''), LONGEST_CAUSE)})` : clause;
}
