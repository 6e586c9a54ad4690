/** The verdict as SARIF 2.1.0, for code scanning. */
import { shortId } from '../support/hash.ts';
import { isSuspect } from '../verdict/grading.ts';
import type { Location, Verdict } from '../verdict/verdict.ts';
import { describeTest } from './evidence.ts';
import { describeGap, gapsIn } from './gaps.ts';

/** GitHub refuses a run with more. */
const MOST_RESULTS = 25_000;
const RULES = {
  survived: [
    'A planted fault went unnoticed',
    'The tests ran this code with a fault in it, and passed.',
    'Add a test that fails on the change. `corral apply` writes those that are proven.',
  ],
  uncovered: [
    'No test runs this code',
    'A fault was planted here, and no test reached it.',
    'Add a test that runs this code and checks its result.',
  ],
  'weak-test': [
    'A test checks little or nothing',
    'None of its assertions failed on a planted fault, it passes with fakes, or it never ran.',
    'Assert on the result that the code should give.',
  ],
} as const;

function resultOf(rule: keyof typeof RULES, id: string, file: string, { start, end }: Location, text: string): object {
  const region = { startLine: start.line, startColumn: start.column, endLine: end.line, endColumn: end.column };
  const artifactLocation = { uri: file.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' };
  return {
    ruleId: `corral/${rule}`,
    ruleIndex: Object.keys(RULES).indexOf(rule),
    level: rule === 'weak-test' ? 'note' : 'warning',
    // In SARIF's plain text, brackets make a link and braces a placeholder.
    message: { text: text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') },
    locations: [{ physicalLocation: { artifactLocation, region } }],
    // GitHub reads only this one.
    partialFingerprints: { primaryLocationLineHash: `${shortId(id)}:1`, 'corral/v1': id },
  };
}

export function sarifOf(verdict: Verdict): object {
  const { tests, provenance, status, killRate } = verdict;
  // A gap has the fingerprint of its first fault, so that code scanning keeps that fault's alert.
  const misses = gapsIn(verdict).map((gap) => {
    const { id, kind, file, spot, lead, mutants } = gap;
    const rule = kind === 'unreached' ? 'uncovered' : 'survived';
    return { ...resultOf(rule, lead.id, file, spot, describeGap(gap, lead)), properties: { gap: id, kind, mutants } };
  });
  const weak = tests
    .filter(isSuspect)
    .flatMap((test) => (test.location ? resultOf('weak-test', test.id, test.file, test.location, `${describeTest(test)}.`) : []));
  const rules = Object.entries(RULES).map(([name, [short, full, help]]) => ({
    id: `corral/${name}`,
    shortDescription: { text: short },
    fullDescription: { text: full },
    help: { text: help },
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Corral', version: provenance?.corral, rules } },
        columnKind: 'utf16CodeUnits',
        results: [...misses, ...weak].slice(0, MOST_RESULTS),
        properties: {
          status,
          killRate,
          partial: verdict.partial,
          omittedResults: Math.max(0, misses.length + weak.length - MOST_RESULTS),
        },
      },
    ],
  };
}
