/** The verdict as mutation-testing-report JSON, which Stryker's viewers and dashboard read. */
import { extname } from 'node:path';
import type { MutantResult, MutationTestResult } from 'mutation-testing-report-schema';
import { languageOf } from '../languages/registry.ts';
import { groupBy } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import type { Source } from '../syntax/source.ts';
import type { JudgedMutant, Outcome, Verdict } from '../verdict/verdict.ts';
import { describeWitness } from './wording.ts';

const STATUS: Record<Outcome, MutantResult['status']> = {
  killed: 'Killed',
  survived: 'Survived',
  uncovered: 'NoCoverage',
  invalid: 'CompileError',
  ignored: 'Ignored',
  unmeasured: 'RuntimeError',
};

/** A record holds no whole source. Where the file is not at hand, each mutant's own text is set in its place. */
function sourceRebuiltFrom(mutants: JudgedMutant[]): string {
  const lines: string[] = [];
  for (const { location, original } of mutants) {
    for (const [offset, text] of linesOf(original).entries()) {
      const [at, column] = [location.start.line - 1 + offset, offset === 0 ? location.start.column - 1 : 0];
      const line = (lines[at] ?? '').padEnd(column);
      lines[at] = line.slice(0, column) + text + line.slice(column + text.length);
    }
  }
  return Array.from(lines, (line = '') => line).join('\n');
}

function resultOf(
  { id, operator, replacement, location, outcome, cause, killedBy, coveredBy, reason, witness }: JudgedMutant,
  isPending: boolean,
): MutantResult {
  return {
    id,
    mutatorName: operator,
    replacement,
    location,
    status: cause === 'timeout' ? 'Timeout' : isPending && outcome === 'unmeasured' ? 'Pending' : STATUS[outcome],
    statusReason: reason ?? (cause && `Killed by ${cause}`),
    description: witness && describeWitness(witness),
    killedBy,
    coveredBy,
  };
}

export function strykerReportOf(verdict: Verdict, sources: Map<string, Source>): MutationTestResult {
  const byFile = groupBy(verdict.mutants, ({ file }) => file);
  const files = verdict.files.map(({ path }) => {
    const own = byFile.get(path) ?? [];
    const language = /ts/.test(extname(path))
      ? 'typescript'
      : (languageOf(path)?.name.toLowerCase().replace(/\W.*/, '') ?? 'text');
    return [
      path,
      {
        language,
        source: sources.get(path)?.text ?? sourceRebuiltFrom(own),
        mutants: own.map((each) => resultOf(each, verdict.partial === true)),
      },
    ] as const;
  });
  const testFiles = [...groupBy(verdict.tests, ({ file }) => file)].map(
    ([path, tests]) => [path, { tests: tests.map(({ id, name, location }) => ({ id, name, location })) }] as const,
  );
  const bar = Math.round(100 * verdict.minKillRate);
  return {
    schemaVersion: '2',
    thresholds: { high: bar, low: bar },
    framework: { name: 'Corral', version: verdict.provenance?.corral },
    files: Object.fromEntries(files),
    testFiles: Object.fromEntries(testFiles),
  };
}
