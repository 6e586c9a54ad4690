/** Says what kind of failure an error is, and words it for a person. */
import { inspect, stripVTControlCharacters } from 'node:util';
import type { Cause } from '../../server/src/verdict/verdict.ts';

const MAX_MESSAGE = 3000;
const TEST_CODE = /[._-](test|spec)\.\w+:|[/( ](tests?|specs?|__tests__)\//;
const BUILT_IN = /node:|<anonymous>\)$|\((unknown|native)[:\d]*\)$/;
const ABSOLUTE = /[( ](file:\/\/)?\//;

interface ErrorLike {
  name?: unknown;
  message?: unknown;
  code?: unknown;
  stack?: unknown;
  matcherResult?: unknown;
  cause?: unknown;
}

/** `root` is the project's folder, and `testFile` is relative to it. */
export function causeOf(error: unknown, root: string, testFile: string): Cause {
  const { name, message, code, matcherResult, cause, stack } = (error ?? {}) as ErrorLike;
  const text = stripVTControlCharacters(typeof error === 'string' ? error : String(message)).trimStart();
  if (/^(thrown: ")?(Exceeded timeout|Timeout of \d+|(Test|Hook|test) timed out)/.test(text)) return 'timeout';
  // fast-check wraps what a property's body threw: as the cause, or in its message.
  if (text.startsWith('Property failed after') && cause) return causeOf(cause, root, testFile);
  if (text.startsWith('Property failed after') && /^Got (?!Assert|Jest)\w+Error\b/m.test(text)) return 'crash';
  if (matcherResult !== undefined || code === 'ERR_ASSERTION' || /Assert|TestingLibrary/.test(String(name))) return 'assertion';
  // Jest replaces an error of node:assert by a bare message.
  if (name === undefined && /^assert[.(]/.test(text)) return 'assertion';
  if (name !== 'Error') return 'crash';

  // A plain error is an objection if a test threw it, or a library that words it as one with no product code in between.
  const frames = (String(stack).match(/^\s+at .*$/gm) ?? []).filter((frame) => !BUILT_IN.test(frame));
  // Mocha writes the project's paths as relative ones.
  const isLibrary = (frame: string): boolean =>
    frame.includes('node_modules/') || (ABSOLUTE.test(frame) && !frame.includes(root));
  const isTest = (frame: string): boolean => frame.includes(testFile) || TEST_CODE.test(frame.replace(root, ''));
  const nearest = frames.find((frame) => !isLibrary(frame));
  if (nearest && !isTest(nearest)) return 'crash';
  const isWorded = /^(expect|assert|snapshot|promise (resolved|rejected)|Property failed)/i.test(text);
  return isWorded || (nearest !== undefined && nearest === frames[0]) ? 'assertion' : 'crash';
}

export function describeError(error: unknown): string {
  const { stack, message, cause } = (error ?? {}) as ErrorLike;
  const text =
    typeof stack === 'string' ? (stack.includes(String(message)) ? stack : `${String(message)}\n${stack}`) : inspect(error);
  // Only its cause says why a request failed.
  const { message: reason } = (cause ?? {}) as ErrorLike;
  const lines = stripVTControlCharacters(typeof reason === 'string' ? `${text}\nCause: ${reason}` : text).split('\n');
  return lines
    .filter((line) => !/^\s+at .*(node_modules|node:|\/runners\/javascript\/|<anonymous>\))/.test(line))
    .join('\n')
    .slice(0, MAX_MESSAGE);
}
