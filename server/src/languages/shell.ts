/** Reads and writes shell command lines, keeping each word as it was typed so that globs and variables still work. */
import { parse } from 'shell-quote';

const TOKEN = /&&|\|\||[;|\n]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|`[^`]*`|\\.|[<>]&|[^\s;|&"'\\])+|&/g;
const BEFORE_A_COMMAND = /^(&&|\|\||[;|&\n{]|do|then|else)$/;
const OPENS = /^(for|while|until|if|\{)$/;
const CLOSES = /^(done|fi|\})$/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;

export interface Command {
  /** Leading `NAME=value` words. */
  variables: string[];
  words: string[];
}

/** The commands that `&&`, `;` or a line break join. A pipeline, a loop or a group stays one command. */
export function splitCommands(line: string): Command[] {
  const groups: string[][] = [[]];
  let depth = 0;
  for (const token of line.replaceAll('\\\n', '').match(TOKEN) ?? []) {
    // A reserved word counts only where a command could start.
    const isFirst = BEFORE_A_COMMAND.test(groups.at(-1)?.at(-1) ?? ';');
    if (token.startsWith('(') || (isFirst && OPENS.test(token))) depth++;
    if (depth > 0 && isFirst && CLOSES.test(token)) depth--;
    if (depth === 0 && ['&&', ';', '\n'].includes(token)) groups.push([]);
    else groups.at(-1)?.push(token);
    if (depth > 0 && token.endsWith(')') && !token.includes('$(')) depth--;
  }
  return groups.filter((words) => words.length > 0).map((words) => withVariables([], words));
}

export function withVariables(inherited: string[], words: string[]): Command {
  const first = words.findIndex((word) => !ASSIGNMENT.test(word));
  const count = first === -1 ? words.length : first;
  return { variables: [...inherited, ...words.slice(0, count)], words: words.slice(count) };
}

export function lineOf({ variables, words }: Command): string {
  return [...variables, ...words].join(' ');
}

/** Whether a command is one program with arguments: no pipe, redirection, loop or subshell. */
export function isSimple({ words }: Command): boolean {
  return !words.some((word) => /^([|&(;\n]|\d*[<>])/.test(word));
}

/** A word without its quotes. */
export function valueOf(word: string): string {
  const [value] = parse(word, (name) => `$${name}`);
  return typeof value === 'string' ? value : word;
}

/** Drops the flags that match. One that matches `withValue` takes the next word along, unless it is written with `=`. */
export function withoutFlags(words: string[], alone: RegExp, withValue?: RegExp): string[] {
  const takesNext = (word: string | undefined): boolean => word !== undefined && withValue?.test(word) === true;
  return words.filter((word, index) => {
    const [name = ''] = word.split('=');
    return !alone.test(name) && !takesNext(name) && !takesNext(words[index - 1]);
  });
}

/** The program that each command of a line starts. */
export function programsIn(line: string): string[] {
  return splitCommands(line).map(({ words }) => valueOf(words[0] ?? ''));
}
