/** Reads and writes shell command lines, keeping each word as it was typed so that globs and variables still work. */
import { forEachChild, parse, type ParsedScript, type SyntaxNode } from 'unbash';
import { withLineEnds } from '../syntax/line-ends.ts';
import { contains, type Span, splice } from '../syntax/source.ts';

/** What lies between words: keywords, operators and comments. */
const SYNTAX = /#.*|&&|\|[|&]?|;;?&?|[&\n]|[^\s;|&#]+/g;
const VERBATIM = new Set(['Word', 'Assignment', 'Redirect', 'HereString', 'TestCommand', 'ArithmeticCommand']);
const BOOLEAN = /^(true|false)$/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;

export interface Command {
  /** Leading `NAME=value` words. */
  variables: string[];
  words: string[];
}

/** The commands that `&&`, `;` or a line break join. A pipeline, a loop or a group stays one command. */
export function splitCommands(written: string): Command[] {
  const line = withLineEnds(written, '\n').replaceAll('\\\n', '');
  const script = parse(line);
  const words = wordsIn(script);
  // The shell itself is left to complain of a broken line, and a here-document lies outside its command.
  const isWhole = script.errors?.length || words.some(({ isHereDocument }) => isHereDocument);
  const tokens = tokensIn(line, words);
  return (isWhole ? [{ start: 0, end: line.length }] : commandsIn(script))
    .map((command) => tokens.filter((token) => contains(command, token)).map(({ start, end }) => line.slice(start, end)))
    .map((each) => withVariables([], each));
}

/** `||` and `&` tie a command to the next. */
function commandsIn({ commands: statements }: ParsedScript): Span[] {
  const spans: Span[] = [];
  let tied: Span | undefined;
  for (const { command, background, end: statementEnd } of statements) {
    const { commands, operators } = command.type === 'AndOr' ? command : { commands: [command], operators: [] };
    for (const [index, { pos, end }] of commands.entries()) {
      const isInBackground = background && index === operators.length;
      const span = tied ?? { start: pos, end };
      span.end = isInBackground ? statementEnd : end;
      if (!tied) spans.push(span);
      tied = isInBackground || operators[index] === '||' ? span : undefined;
    }
  }
  return spans;
}

/** All that must be kept exactly as it was typed. */
function wordsIn(node: SyntaxNode): (Span & { isHereDocument?: true })[] {
  if (node.type === 'HereDoc') {
    const body = { start: node.body.pos - 1, end: (node.closing ?? node.body).end + 1, isHereDocument: true } as const;
    return [{ start: node.pos, end: node.end }, body];
  }
  if (VERBATIM.has(node.type)) return [{ start: node.pos, end: node.end }];
  const words: Span[] = [];
  forEachChild(node, (child) => words.push(...wordsIn(child)));
  return words;
}

/** The words, and the syntax around them. A bracket stays with the word that it touches. */
function tokensIn(line: string, words: Span[]): Span[] {
  const masked = words.reduce((text, word) => splice(text, { ...word, replacement: 'w'.repeat(word.end - word.start) }), line);
  return [...masked.matchAll(SYNTAX)]
    .filter(([token]) => !token.startsWith('#'))
    .map(({ 0: token, index }) => ({ start: index, end: Math.min(index + token.length, line.length) }));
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
  const command = parse(`: ${word}`).commands[0]?.command;
  const [argument] = command?.type === 'Command' ? command.args : [];
  return argument?.type === 'Word' && argument.text === word ? argument.value : word;
}

/**
 * Drops the flags that match, each with its value unless that is written with `=`: the next word for one that matches
 * `withValue`, and a `true` or `false` after one that matches `alone`.
 */
export function withoutFlags(words: string[], alone: RegExp, withValue?: RegExp): string[] {
  const isValueOf = (flag: string | undefined, word: string): boolean =>
    flag !== undefined && (withValue?.test(flag) || (alone.test(flag) && !flag.includes('=') && BOOLEAN.test(valueOf(word))));
  return words.filter((word, index) => {
    const [name = ''] = word.split('=');
    return !alone.test(name) && !withValue?.test(name) && !isValueOf(words[index - 1], word);
  });
}

/** The program that each command of a line starts. */
export function programsIn(line: string): string[] {
  return splitCommands(line).map(({ words }) => valueOf(words[0] ?? ''));
}
