/** A test framework as data: how to recognise its command, switch off all that is no test, and start its runner. */
import type { Runner } from './language.ts';
import { type Command, isSimple, lineOf, withoutFlags } from './shell.ts';

/** Flags to drop: those that stand alone or take only `true` or `false`, and those that take the next word. */
export type Flags = readonly [alone: RegExp, withValue?: RegExp];

/** A command's words up to the framework's own arguments, and those arguments. */
export interface Invocation {
  start: string[];
  args: string[];
}

export interface Framework {
  name: string;
  recognise(command: Command): Invocation | undefined;
  /** Coverage, type checks, watching, updating snapshots. Neither command keeps these. */
  gates?: Flags;
  /** The project's own command, for the cold rung. Default: as it was written. */
  plain?(invocation: Invocation): string[];
  /** The runner selects the tests and reads their results. Without one, every mutant is tried cold. */
  runner?: {
    /** What the runner does by itself, such as bailing out or sharing tests among processes. */
    drops?: Flags;
    words(invocation: Invocation): string[];
    caches?: RegExp;
    sharesCache?: boolean;
    env?: Record<string, string>;
  };
}

export interface Adapted {
  command: string;
  runner?: Runner;
}

/** The invocation whose arguments begin at this word. */
export function argsFrom({ words }: Command, index: number): Invocation {
  return { start: words.slice(0, index), args: words.slice(index) };
}

/** Undefined for a command that none of the frameworks knows. */
export function adaptTo(frameworks: readonly Framework[], command: Command): Adapted | undefined {
  const without = (flags: Flags | undefined, { start, args }: Invocation): Invocation => ({
    start,
    args: flags ? withoutFlags(args, ...flags) : args,
  });
  const line = (words: string[]): string => lineOf({ variables: command.variables, words });
  for (const { name, recognise, gates, plain, runner } of isSimple(command) ? frameworks : []) {
    const written = recognise(command);
    if (!written) continue;
    const invocation = without(gates, written);
    const cold = line(plain?.(invocation) ?? [...invocation.start, ...invocation.args]);
    if (!runner) return { command: cold };
    const { drops, words, ...rest } = runner;
    return { command: cold, runner: { ...rest, framework: name, command: line(words(without(drops, invocation))) } };
  }
  return undefined;
}
