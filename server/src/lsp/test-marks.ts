/** Diagnostics on the names of the tests that a measurement, or the critic, speaks against. */
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import { fromDisk } from '../project/files.ts';
import { describeFinding } from '../report/advice.ts';
import { describeTest } from '../report/evidence.ts';
import { groupBy } from '../support/collections.ts';
import { isSuspect } from '../verdict/grading.ts';
import type { JudgedTest, Location, Verdict } from '../verdict/verdict.ts';
import { Drift, filledLines } from '../workspace/drift.ts';
import type { Workspace } from '../workspace/workspace.ts';

type Note = Omit<Diagnostic, 'range'> & { location: Location };

function codeOf({ strength }: JudgedTest): string {
  return strength === 'tautological-or-weak' || strength === 'unexercised' ? strength : 'passes-with-fakes';
}

/** The rows of a table share one name in the file, so they share one diagnostic. */
function measuredIn(tests: JudgedTest[], { files }: Verdict): Note[] {
  return [...groupBy(tests, ({ location }) => JSON.stringify(location)).values()].flatMap((rows) => {
    const suspects = rows.filter(isSuspect);
    const [first] = suspects;
    if (!first?.location) return [];
    const share = suspects.length < rows.length ? `${suspects.length} of ${rows.length} cases: ` : '';
    const scope = first.reached && files.length === 1 ? ` (audit of ${files[0]?.path})` : '';
    const severity = first.why === 'skipped' ? DiagnosticSeverity.Information : DiagnosticSeverity.Warning;
    return {
      location: first.location,
      severity,
      source: 'Corral',
      code: codeOf(first),
      message: share + describeTest(first) + scope,
    };
  });
}

export class TestMarks {
  private readonly audited: string;
  private readonly filled: number[];
  private readonly notes: Note[];
  /** The line on which each test's name stands, and then the last line of the file. */
  private readonly bounds: number[];

  constructor(verdict: Verdict, path: string, audited: string) {
    const tests = verdict.tests.filter(({ file }) => file === path);
    const advice = verdict.critique.findings
      .filter(({ file }) => file === path)
      .map((finding): Note => ({
        location: finding.location,
        severity: finding.standing === 'contradicted' ? DiagnosticSeverity.Hint : DiagnosticSeverity.Information,
        source: 'Corral',
        code: 'advice',
        message: `Advice from ${verdict.producedBy['test-critic']?.model}: ${describeFinding(finding)}`,
      }));
    this.audited = audited;
    this.filled = filledLines(audited).map(({ number }) => number);
    this.notes = [...measuredIn(tests, verdict), ...advice];
    this.bounds = [...tests.flatMap(({ location }) => location?.start.line ?? []), audited.trimEnd().split('\n').length + 1].sort(
      (a, b) => a - b,
    );
  }

  /** A mark goes once its test is edited. */
  diagnostics(now = this.audited): Diagnostic[] {
    const drift = new Drift(this.audited, now);
    return this.notes.flatMap(({ location, ...note }) => {
      const next = this.bounds.find((line) => line > location.start.line) ?? 0;
      const end = { line: this.filled.findLast((line) => line < next) ?? 0, column: 2 };
      const range = drift.isUntouched({ start: location.start, end }) && drift.follow(location);
      return range ? { ...note, range } : [];
    });
  }
}

/** From the newest record that measured this very text. */
export function restoreTestMarks(workspace: Workspace, root: string, path: string): TestMarks | undefined {
  const source = fromDisk(root)(path);
  const record = workspace
    .recordsOf(root)
    .findLast(
      ({ verdict, subjects }) =>
        !verdict.files.some(({ partial }) => partial) &&
        verdict.tests.some(({ file }) => file === path) &&
        subjects.some(({ name, digest }) => name === path && digest.sha256 === source?.sha256),
    );
  return record && source && new TestMarks(record.verdict, path, source.text);
}
