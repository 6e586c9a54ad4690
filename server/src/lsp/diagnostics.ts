/** A source file's marks as diagnostics, and as what the extension draws in the gutter and the status bar. */
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import { isHarmless, describeGap } from '../report/gaps.ts';
import { PROVISIONAL } from '../report/wording.ts';
import { groupBy } from '../support/collections.ts';
import { type GapMark, gapMarksOf } from '../workspace/gap-marks.ts';
import { isMiss, isKill, type Mark, tallyOf } from '../workspace/marks.ts';
import type { Standing } from '../workspace/standing.ts';
import type { FileTally } from './messages.ts';

const source = 'Corral';

function onGap({ gap, marks, range }: GapMark): Diagnostic {
  const isOutdated = marks.some((mark) => mark.isOutdated);
  const proviso = marks.every(({ mutant }) => mutant.isProvisional) ? PROVISIONAL : '';
  const message = (isOutdated ? 'Stale, from before an edit: ' : proviso) + describeGap(gap, marks[0].mutant);
  return {
    range,
    severity: isOutdated || isHarmless(gap) ? DiagnosticSeverity.Hint : DiagnosticSeverity.Warning,
    source,
    code: gap.kind,
    message,
  };
}

/** Why the audit of the present text gave no verdict, in one line. */
export function failureOf({ failure, text }: Standing): string | undefined {
  return failure?.text === text ? failure.cause.split('\n')[0] : undefined;
}

export function diagnosticsOf(marks: Standing): Diagnostic[] {
  const gaps = gapMarksOf(marks);
  const lines = marks.text.split('\n');
  const unrun = marks.placed.unrunLines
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
      all.filter((mark) => mark.mutant.origin !== 'fake' && !mark.isOutdated && (isMiss(mark) || isKill(mark))),
      ({ range }) => range.start.line,
    ),
  ];
  const unrun = marks.placed.unrunLines;
  const linesWhere = (test: (own: Mark[]) => boolean): number[] =>
    byLine.filter(([line, own]) => test(own) && !unrun.includes(line)).map(([line]) => line);
  return {
    uri,
    ...tallyOf(all),
    edited: functions.filter(({ isEdited }) => isEdited).length,
    failure: failureOf(marks),
    gutter: { caught: linesWhere((own) => own.every(isKill)), missed: linesWhere((own) => own.some(isMiss)), unrun },
  };
}
