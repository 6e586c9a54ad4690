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
import { type FunctionMark, isKill, isMiss, type Mark, type Marks } from './marks.ts';
import { AUDIT_COMMAND, DISMISS_PROMPT, INSERT_COMMAND, SHOW_MUTANT } from './messages.ts';

/** The missed mutants that a position speaks of: a function's, on its name, and otherwise the line's. */
export function missedAt({ placed }: Marks, { line, character }: Position): { missed: Mark[]; named: FunctionMark | undefined } {
  const named = placed.functions.find(
    ({ range }) => range?.start.line === line && range.start.character <= character && character <= range.end.character,
  );
  return { missed: (named?.marks ?? placed.marks.filter(({ range }) => range.start.line === line)).filter(isMiss), named };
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
      ? missed.map(({ mutant }) => ({ title: `${verb}: ${describeChange(mutant)}`, command, arguments: [uri, mutant.id] }))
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
