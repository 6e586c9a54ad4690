/** Finds the place for a piece of text that a model wrote, and gives it the empty lines that its neighbours have. */
import { inserting } from '../languages/growing.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { Source, type Splice } from '../syntax/source.ts';
import type { Proof } from '../verdict/verdict.ts';

export type Piece = NonNullable<Proof['insertions']>[number];

/** All the pieces, as they are shown to a person. */
export function sourceOfPieces(pieces: Piece[]): string {
  const atMargin = ({ code }: Piece): string => code.replace(new RegExp(`^${/^[ \t]*/.exec(code)?.[0]}`, 'gm'), '');
  return pieces.map(atMargin).join('\n\n');
}

const CLOSES = /^\s*([)\]}]|end\b)/;
const OPENS = /([{[(:]|\bdo(\s*\|.*\|)?)\s*$/;
/** These belong to the line after them, and nothing may come between. */
const LEADS = /^\s*(@|#(?!\s*(include|endif|define))|\/\/|\/\*|\*[ /])/;

/** The index of the line that is meant. Where several match, a closing line is taken for the last, and any other for the first. */
export function lineIndexOf(lines: string[], before: string): number | undefined {
  const wanted = linesOf(before.replace(/^\s*\n|\s+$/g, ''));
  for (const tidy of [(line: string): string => line.trimEnd(), (line: string): string => line.trim()]) {
    const starts = [...lines.keys()].filter((at) =>
      wanted.every((line, offset) => tidy(lines[at + offset] ?? '\0') === tidy(line)),
    );
    if (starts.length > 0) return CLOSES.test(before) ? starts.at(-1) : starts[0];
  }
  return undefined;
}

/** The first line of the comments and decorators that stand right above this one. */
function withItsLead(lines: string[], index: number): number {
  const indent = (at: number): number => lines[at]?.search(/\S/) ?? -1;
  let start = index;
  for (let at = index - 1; at >= 0 && indent(at) >= indent(index); at--) {
    const isInsideDecorator = indent(at) > indent(index) || /^\s*\)/.test(lines[at] ?? '');
    if (LEADS.test(lines[at] ?? '') && indent(at) <= indent(index) + 1) start = at;
    else if (!isInsideDecorator) break;
  }
  return start;
}

function targetLineOf(lines: string[], { before }: Piece): number | undefined {
  if (before === null || before.trim() === '') {
    const main = lines.findIndex((line) => line.startsWith('if __name__'));
    return main === -1 ? lines.length : main;
  }
  const index = lineIndexOf(lines, before);
  return index === undefined || CLOSES.test(before) ? index : withItsLead(lines, index);
}

/** Undefined if the line that it goes before is not there. */
export function spliceFor(source: Source, piece: Piece): Splice | undefined {
  const lines = linesOf(source.text);
  const target = targetLineOf(lines, piece);
  if (target === undefined) return undefined;
  const { code } = piece;
  const previous = lines.findLastIndex((line, at) => at < target && line.trim() !== '');
  if (previous === -1) return inserting(0, source.text.trim() === '' ? `${code}\n` : `${code}\n\n`);

  // A row of a table or one more statement joins its neighbours. A test stands apart from them.
  const isTest = (code.includes('\n') || /^\s*(it|test|specify|def)\b/.test(code)) && !code.endsWith(',');
  const gap = !isTest ? '' : /^(async |def |class |@)/.test(code) && source.path.endsWith('.py') ? '\n\n' : '\n';
  const next = lines[target];
  const above = OPENS.test(lines[previous] ?? '') ? '' : gap;
  const below = next === undefined || CLOSES.test(next) || target > previous + 1 ? '' : gap;
  const end = source.offsetAt({ line: previous + 1, column: (lines[previous]?.length ?? 0) + 1 });
  return inserting(end, `\n${above}${code}${below}`);
}
