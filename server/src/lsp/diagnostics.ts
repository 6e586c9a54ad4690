/** A source file's marks as diagnostics, and as what the extension draws in the gutter and the status bar. */
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import { isHarmless, describeGap } from '../report/gaps.ts';
import { PROVISIONAL } from '../report/wording.ts';
import { groupBy } from '../support/collections.ts';
import { type GapMark, gapMarksOf } from '../workspace/gap-marks.ts';
import { isKill, isMiss, type Mark, type Standing, tallyOf } from '../workspace/standing.ts';
import type { FileTally } from './messages.ts';

const source = 'Corral';

function onGap({ gap, marks, range }: GapMark): Diagnostic {
  const proviso = marks.every(({ mutant }) => mutant.isProvisional) ? PROVISIONAL : '';
  const message = proviso + describeGap(gap, marks[0].mutant);
  return {
    range,
    severity: isHarmless(gap) ? DiagnosticSeverity.Hint : DiagnosticSeverity.Warning,
    source,
    code: gap.kind,
    message,
  };
}

/** A line that never ran stops saying so once a new test kills a fault on it. */
function unrunLines({ placed }: Standing): number[] {
  return placed.unrunLines.filter((line) => !placed.marks.some((mark) => mark.range.start.line === line && isKill(mark)));
}

export function diagnosticsOf(marks: Standing): Diagnostic[] {
  const gaps = gapMarksOf(marks);
  const lines = marks.text.split('\n');
  const unrun = unrunLines(marks)
    .filter(
      (line) => !gaps.some(({ gap, whole }) => gap.kind === 'unreached' && whole.start.line <= line && line <= whole.end.line),
    )
    .map((line): Diagnostic => {
      const text = lines[line] ?? '';
      const range = {
        start: { line, character: Math.max(text.search(/\S/), 0) },
        end: { line, character: text.trimEnd().length },
      };
      return { range, severity: DiagnosticSeverity.Hint, source, code: 'never-ran', message: 'No test runs this line' };
    });
  return [...gaps.map(onGap), ...unrun];
}

export function fileTallyOf(uri: string, marks: Standing): FileTally {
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
    ...tallyOf(all),
    edited: functions.filter(({ isStale }) => isStale).length,
    gutter: { caught: linesWhere((own) => own.every(isKill)), missed: linesWhere((own) => own.some(isMiss)), unrun },
  };
}
