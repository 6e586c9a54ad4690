/** Quick fixes and lenses for a file's marks. */
import {
  type CodeAction,
  CodeActionKind,
  type CodeLens,
  type Command,
  type Diagnostic,
  type Position,
} from 'vscode-languageserver';
import { isHarmless } from '../report/gaps.ts';
import { describeChange } from '../report/wording.ts';
import { unique } from '../support/collections.ts';
import { type GapMark, gapMarksOf } from '../workspace/gap-marks.ts';
import { type Mark, type FunctionMark, isMiss, tallyOf } from '../workspace/marks.ts';
import type { Standing } from '../workspace/standing.ts';
import { failureOf } from './diagnostics.ts';
import {
  WRITE_COMMAND,
  DISMISS_HARMLESS_COMMAND,
  AUDIT_COMMAND,
  DISMISS_PROMPT,
  INSERT_COMMAND,
  OPEN_NEAREST_TEST,
  PREVIEW_PROOFS,
  RESTORE_COMMAND,
  SHOW_MUTANT,
  WRITE_WITH_MODEL,
} from './messages.ts';

/** A gap may hold a whole table's faults. */
const MOST_OFFERED = 8;

/** The missed mutants that a position speaks of: those of each gap that is squiggled on its line, and then a function's, on its name, or the line's. */
export function missedAt(
  marks: Standing,
  { line, character }: Position,
): { missed: Mark[]; named: FunctionMark | undefined; gap: GapMark | undefined } {
  const { placed } = marks;
  const named = placed.functions.find(
    ({ range }) => range.start.line === line && range.start.character <= character && character <= range.end.character,
  );
  const isUnderCursor = ({ range: { start, end } }: GapMark): number =>
    Number(start.character <= character && character <= end.character);
  const gaps = gapMarksOf(marks)
    .filter(({ range }) => range.start.line === line)
    .sort((a, b) => isUnderCursor(b) - isUnderCursor(a));
  const here = (named?.marks ?? placed.marks.filter(({ range }) => range.start.line === line)).filter(isMiss);
  return { missed: unique([...gaps.flatMap((each) => each.marks), ...here]), named, gap: gaps[0] };
}

export function dismissedOn({ placed }: Standing, line: number): Mark[] {
  return placed.marks.filter(({ since, range }) => since === 'dismissal' && range.start.line === line);
}

function proofsOf(marks: Mark[]): string[] {
  return unique(marks.filter(isMiss).flatMap(({ mutant }) => mutant.proof ?? []));
}

function insertion(
  uri: string,
  proofs: string[],
  title = proofs.length === 1 ? 'Insert proving test' : `Insert proving tests (${proofs.length})`,
): Command[] {
  return proofs.length > 0 ? [{ title, command: INSERT_COMMAND, arguments: [uri, proofs] }] : [];
}

/** Corral's own extension asks for a model and previews the test. Another editor uses the seated writer, and then offers the insertion. */
function writing(uri: string, gap: string, gapsInFile: number, isRich: boolean): Command[] {
  const command = isRich ? WRITE_WITH_MODEL : WRITE_COMMAND;
  return [
    { title: 'Write and prove a test for this gap', command, arguments: [uri, gap] },
    ...(gapsInFile > 1 ? [{ title: 'Write and prove tests for this file', command, arguments: [uri, null] }] : []),
  ];
}

/** `isRich` says that the editor is Corral's own extension, which has the commands that prompt and show. */
export function codeActions(
  uri: string,
  marks: Standing,
  position: Position,
  diagnostics: Diagnostic[],
  isRich: boolean,
): CodeAction[] {
  const { missed, named, gap } = missedAt(marks, position);
  const [here, all] = [proofsOf(missed), proofsOf(marks.placed.marks)];
  const forEach = (verb: string, command: string): Command[] =>
    isRich && !named
      ? missed
          .slice(0, MOST_OFFERED)
          .map(({ mutant }) => ({ title: `${verb}: ${describeChange(mutant)}`, command, arguments: [uri, mutant.id] }))
      : [];
  const dismissed = dismissedOn(marks, position.line);
  const commands = [
    ...insertion(uri, here),
    ...(missed.length > 0 && all.length > here.length ? insertion(uri, all, 'Insert all proving tests for this file') : []),
    ...(isRich && here.length > 0
      ? [{ title: 'Preview the proving test', command: PREVIEW_PROOFS, arguments: [uri, here] }]
      : []),
    ...(gap && isHarmless(gap.gap)
      ? [{ title: 'Dismiss as harmless, with the reason given', command: DISMISS_HARMLESS_COMMAND, arguments: [uri, gap.gap.id] }]
      : []),
    ...(gap?.marks[0].layer.verdict ? writing(uri, gap.gap.id, gapMarksOf(marks).length, isRich) : []),
    ...(isRich && gap?.gap.tests.length
      ? [{ title: 'Open the nearest test', command: OPEN_NEAREST_TEST, arguments: [uri, gap.gap.id] }]
      : []),
    ...dismissed.map(({ mutant }) => ({
      title: `Undo the dismissal: ${describeChange(mutant)}`,
      command: RESTORE_COMMAND,
      arguments: [uri, mutant.id],
    })),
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

const LONGEST_FAILURE = 100;

/** A lens has one line, so a list of tests is left to the sidebar. */
function gistOf(failure: string): string {
  return failure.length > LONGEST_FAILURE ? failure.replace(/(: |\. |\n)[^]*/, '') : failure;
}

/** Undefined for a function with nothing to say. */
function titleOf({ isEdited, isPart, marks }: FunctionMark, failure: string | undefined): string | undefined {
  const again = 'Audit this function';
  const isOutdated = marks.some((mark) => mark.isOutdated);
  if (failure !== undefined && (isEdited || isOutdated)) return `Not audited. ${gistOf(failure)} · Try again`;
  if (isEdited) return `Edited since its audit · ${again}`;
  if (isOutdated) return `Stale: code that its tests run was edited · ${again}`;
  const { caught, missed, waiting, stale } = tallyOf(marks);
  const total = caught + missed + waiting + stale;
  if (total === 0) return undefined;
  const tally = `${caught} of ${total} caught${isPart ? ' on the audited lines' : ''}${waiting > 0 ? ' so far' : ''}`;
  if (stale > 0) return `${tally}, ${stale} stale · ${again}`;
  return isPart ? `${tally} · ${again}` : tally;
}

export function codeLenses(uri: string, standing: Standing): CodeLens[] {
  const functions = standing.placed.functions.toSorted((a, b) => a.range.start.line - b.range.start.line);
  return functions.flatMap((each) => {
    const { range, marks } = each;
    const title = titleOf(each, failureOf(standing));
    if (title === undefined) return [];
    const again = { title, command: AUDIT_COMMAND, arguments: [uri, { at: range.start }] };
    return [again, ...insertion(uri, proofsOf(marks))].map((command) => ({ range, command }));
  });
}
