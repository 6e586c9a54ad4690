/** Quick fixes and lenses for a file's marks. */
import {
  type CodeAction,
  CodeActionKind,
  type CodeLens,
  type Command,
  type Diagnostic,
  type Position,
} from 'vscode-languageserver';
import { describeChange } from '../report/wording.ts';
import { unique } from '../support/collections.ts';
import { gapMarksOf } from './gap-marks.ts';
import { type FunctionMark, isKill, isMiss, type Mark, type Marks } from './marks.ts';
import { AUDIT_COMMAND, DISMISS_PROMPT, INSERT_COMMAND, SHOW_MUTANT } from './messages.ts';

/** A gap may hold a whole table's faults. */
const MOST_OFFERED = 8;

/** The missed mutants that a position speaks of: those of each gap that is squiggled on its line, and then a function's, on its name, or the line's. */
export function missedAt(marks: Marks, { line, character }: Position): { missed: Mark[]; named: FunctionMark | undefined } {
  const { placed } = marks;
  const named = placed.functions.find(
    ({ range }) => range?.start.line === line && range.start.character <= character && character <= range.end.character,
  );
  const squiggled = gapMarksOf(marks)
    .filter(({ range }) => range.start.line === line)
    .flatMap((each) => each.marks);
  const here = (named?.marks ?? placed.marks.filter(({ range }) => range.start.line === line)).filter(isMiss);
  return { missed: unique([...squiggled, ...here]), named };
}

function proofsOf(marks: Mark[]): string[] {
  return unique(marks.filter((mark) => isMiss(mark) && mark.canInsert).flatMap(({ mutant }) => mutant.proof ?? []));
}

function insertion(
  uri: string,
  proofs: string[],
  title = proofs.length === 1 ? 'Insert proving test' : `Insert proving tests (${proofs.length})`,
): Command[] {
  return proofs.length > 0 ? [{ title, command: INSERT_COMMAND, arguments: [uri, proofs] }] : [];
}

/** `isRich` says that the editor is Corral's own extension, which has the commands that prompt and show. */
export function codeActions(
  uri: string,
  marks: Marks,
  position: Position,
  diagnostics: Diagnostic[],
  isRich: boolean,
): CodeAction[] {
  const { missed, named } = missedAt(marks, position);
  const [here, all] = [proofsOf(missed), proofsOf(marks.placed.marks)];
  const forEach = (verb: string, command: string): Command[] =>
    isRich && !named
      ? missed
          .slice(0, MOST_OFFERED)
          .map(({ mutant }) => ({ title: `${verb}: ${describeChange(mutant)}`, command, arguments: [uri, mutant.id] }))
      : [];
  const commands = [
    ...insertion(uri, here),
    ...(missed.length > 0 && all.length > here.length ? insertion(uri, all, 'Insert all proving tests for this file') : []),
    ...forEach('Dismiss with a reason', DISMISS_PROMPT),
    ...forEach('Show the mutant', SHOW_MUTANT),
  ];
  return commands.map((command, index) => ({
    title: command.title,
    kind: CodeActionKind.QuickFix,
    isPreferred: index === 0 && here.length > 0,
    diagnostics: diagnostics.filter(({ source }) => source === 'Corral'),
    command,
  }));
}

export function codeLenses(uri: string, { placed }: Marks): CodeLens[] {
  return placed.functions.flatMap(({ range, isStale, marks }) => {
    const [caught, missed] = [marks.filter(isKill).length, marks.filter(isMiss).length];
    const waiting = marks.filter(({ mutant }) => mutant.outcome === undefined).length;
    if (!range || (!isStale && caught + missed + waiting === 0)) return [];
    const tally = `${caught} of ${caught + missed + waiting} caught${waiting > 0 ? ' so far' : ''}`;
    const again = {
      title: isStale ? 'Edited since its audit · Audit this function' : tally,
      command: AUDIT_COMMAND,
      arguments: [uri, { at: range.start }],
    };
    return [again, ...insertion(uri, proofsOf(marks))].map((command) => ({ range, command }));
  });
}
