/** A source file's marks as diagnostics, and as what the extension draws in the gutter and the status bar. */
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import { describeFakes } from '../report/evidence.ts';
import { count, describeFunction, describeMiss, describeWitness, PROVISIONAL } from '../report/wording.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { groupBy } from '../support/collections.ts';
import { type FunctionMark, isKill, isMiss, type Mark, type Marks } from './marks.ts';
import type { FileTally } from './messages.ts';

const source = 'Corral';

function provisoFor(misses: Mark[]): string {
  return misses.every(({ mutant }) => mutant.isProvisional) ? PROVISIONAL : '';
}

function onFunction({ name, range, marks, judged }: FunctionMark): Diagnostic[] {
  const misses = marks.filter(isMiss).length;
  if (!range || misses === 0) return [];
  const counted = marks.filter(({ mutant }) => !['invalid', 'ignored', 'unmeasured'].includes(mutant.outcome ?? '')).length;
  const fakes =
    judged && marks.every((each) => each.mutant.origin !== 'fake' || isMiss(each)) ? describeFakes(judged) : undefined;
  const message = provisoFor(marks.filter(isMiss)) + describeFunction(name, misses, counted) + (fakes ? `. ${fakes}` : '');
  return [{ range, severity: DiagnosticSeverity.Warning, source, code: 'under-tested', message }];
}

/** One a line: the narrowest change speaks for the rest. */
function onLine(marks: Mark[]): Diagnostic[] {
  const [first, ...others] = marks.toSorted((a, b) => a.mutant.original.length - b.mutant.original.length);
  if (!first) return [];
  const { outcome = 'survived', witness, original } = first.mutant;
  const { start } = first.range;
  const end = { line: start.line, character: start.character + (linesOf(original)[0]?.length ?? 0) };
  const more = others.length > 0 ? ` (and ${count(others.length, 'more fault')} on this line)` : '';
  const message =
    provisoFor(marks) + describeMiss(first.mutant, outcome) + more + (witness ? `. ${describeWitness(witness)}` : '');
  return [{ range: { start, end }, severity: DiagnosticSeverity.Information, source, code: outcome, message }];
}

/** A line that never ran stops saying so once a new test kills a fault on it. */
function unrunLines({ placed }: Marks): number[] {
  return placed.unrunLines.filter((line) => !placed.marks.some((mark) => mark.range.start.line === line && isKill(mark)));
}

export function diagnosticsOf(marks: Marks): Diagnostic[] {
  const missed = groupBy(marks.placed.marks.filter(isMiss), ({ range }) => range.start.line);
  const lines = marks.text.split('\n');
  const unrun = unrunLines(marks)
    .filter((line) => !missed.has(line))
    .map((line): Diagnostic => {
      const text = lines[line] ?? '';
      const range = {
        start: { line, character: Math.max(text.search(/\S/), 0) },
        end: { line, character: text.trimEnd().length },
      };
      return { range, severity: DiagnosticSeverity.Hint, source, code: 'never-ran', message: 'No test runs this line' };
    });
  return [...marks.placed.functions.flatMap(onFunction), ...[...missed.values()].flatMap(onLine), ...unrun];
}

export function fileTallyOf(uri: string, marks: Marks): FileTally {
  const { marks: all, functions } = marks.placed;
  // A fake stands on its function's first line, but speaks of the whole body.
  const byLine = [
    ...groupBy(
      all.filter((mark) => mark.mutant.origin !== 'fake' && (isMiss(mark) || isKill(mark))),
      ({ range }) => range.start.line,
    ),
  ];
  const unrun = unrunLines(marks);
  const linesWhere = (test: (own: Mark[]) => boolean): number[] =>
    byLine.filter(([line, own]) => test(own) && !unrun.includes(line)).map(([line]) => line);
  return {
    uri,
    caught: all.filter(isKill).length,
    missed: all.filter(isMiss).length,
    stale: functions.filter(({ isStale }) => isStale).length,
    gutter: { caught: linesWhere((own) => own.every(isKill)), missed: linesWhere((own) => own.some(isMiss)), unrun },
  };
}
