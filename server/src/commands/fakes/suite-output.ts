/** Reads single tests out of what a plain suite prints: TAP, JUnit XML, or a `PASS=n FAIL=m` line. */
import { XMLParser } from 'fast-xml-parser';
import { lineTypes, Parser, Result } from 'tap-parser';
import { linesOf, withLineEnds } from '../../syntax/line-ends.ts';

export interface SuiteCounts {
  passed: number;
  failed: number;
  /** The tests that passed, where the format names them. */
  names: string[];
}

const JUNIT = /<testsuite[\s>][^]*<\/testsuite>/;
const TOTALS = /\bPASS=(\d+)[ ,;]+FAIL=(\d+)/g;
const NAMED_PASS = /^\s*(?:\[?PASS(?:ED)?\]?|ok)[:\s]+(?:- )?(\S.*)$/gm;

export function readSuiteOutput(output: string): SuiteCounts | undefined {
  const text = withLineEnds(output, '\n');
  return readJunit(text) ?? readTap(text, readTotals(text));
}

/**
 * Line by line, since a suite may print several TAP streams in a row, and a parser of streams stops at the end of the first.
 * Any suite may print "ok": it is TAP if it has a plan, or else numbers its tests and gives no totals.
 */
function readTap(text: string, totals: SuiteCounts | undefined): SuiteCounts | undefined {
  const lines = linesOf(text).map((line) => `${line.trim()}\n`);
  const parser = new Parser();
  const results = lines.flatMap((line) => {
    const point = lineTypes.testPoint.exec(line);
    return point ? new Result(point, parser) : [];
  });
  const isDeclared = lines.some((line) => lineTypes.plan.test(line) || lineTypes.version.test(line));
  if (!isDeclared && (totals || !results.some(({ id }) => id))) return totals;
  const ran = results.filter(({ skip, todo }) => !skip && !todo);
  const names = ran.filter(({ ok }) => ok).map(({ name, id }) => name || `test ${id || ''}`);
  return { passed: names.length, failed: ran.length - names.length, names };
}

function readTotals(text: string): SuiteCounts | undefined {
  const [, passed, failed] = [...text.matchAll(TOTALS)].at(-1) ?? [];
  if (passed === undefined) return undefined;
  const names = [...text.matchAll(NAMED_PASS)].map(([, name = '']) => name.trim());
  return { passed: Number(passed), failed: Number(failed), names: names.length === Number(passed) ? names : [] };
}

type Element = Record<string, unknown>;

function casesIn(value: unknown): Element[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (key === 'testcase' ? ([inner].flat() as Element[]) : casesIn(inner)));
}

function readJunit(text: string): SuiteCounts | undefined {
  const [xml] = JUNIT.exec(text) ?? [];
  let cases: Element[];
  try {
    cases = xml ? casesIn(new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '@' }).parse(xml)) : [];
  } catch {
    return undefined;
  }
  const ran = cases.filter((each) => typeof each === 'object' && !('skipped' in each));
  const names = ran.filter((each) => !('failure' in each || 'error' in each)).map((each) => String(each['@name']));
  return ran.length > 0 ? { passed: names.length, failed: ran.length - names.length, names } : undefined;
}
