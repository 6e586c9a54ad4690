/** Diagnostics on the names of the tests that a measurement speaks against. */
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import { describeTest } from '../report/evidence.ts';
import { groupBy } from '../verdict/collections.ts';
import { isSuspect } from '../verdict/grading.ts';
import type { JudgedTest, Verdict } from '../verdict/verdict.ts';
import { rangeOf } from './marks.ts';

/** The rows of a table share one name in the file, so they share one diagnostic. */
export function testDiagnostics({ tests, files }: Verdict, testFile: string): Diagnostic[] {
  const own = tests.filter(({ file }) => file === testFile);
  return [...groupBy(own, ({ location }) => JSON.stringify(location)).values()].flatMap((rows) => {
    const suspects = rows.filter(isSuspect);
    const [first] = suspects;
    if (!first?.location) return [];
    const share = rows.length > 1 ? `${suspects.length} of ${rows.length} cases: ` : '';
    const scope = first.reached && files.length === 1 ? ` (audit of ${files[0]?.path})` : '';
    return {
      range: rangeOf(first.location),
      severity: first.why === 'skipped' ? DiagnosticSeverity.Information : DiagnosticSeverity.Warning,
      source: 'Corral',
      code: codeOf(first),
      message: share + describeTest(first) + scope,
    };
  });
}

function codeOf({ strength }: JudgedTest): string {
  return strength === 'tautological-or-weak' || strength === 'unexercised' ? strength : 'passes-with-fakes';
}
