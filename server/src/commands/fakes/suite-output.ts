/** Reads single tests out of what a plain suite prints: TAP, JUnit XML, or a `PASS=n FAIL=m` line. */
import { XMLParser } from 'fast-xml-parser';

export interface SuiteCounts {
  passed: number;
  failed: number;
  /** The tests that passed, where the format names them. */
  names: string[];
}

const JUNIT = /<testsuite[\s>][^]*<\/testsuite>/;
const TAP_PLAN = /^\s*(1\.\.\d+|TAP version \d+)/m;
const TAP_LINE = /^\s*(not )?ok\b *(\d*) *-? *(.*)$/gm;
const TOTALS = /\bPASS=(\d+)[ ,;]+FAIL=(\d+)/g;
const NAMED_PASS = /^\s*(?:\[?PASS(?:ED)?\]?|ok)[:\s]+(?:- )?(\S.*)$/gm;

export function readSuiteOutput(output: string): SuiteCounts | undefined {
  const text = output.replaceAll('\r', '');
  const counts = readJunit(text) ?? (TAP_PLAN.test(text) ? readTap(text) : readTotals(text));
  return counts ?? (/^(not )?ok \d+/m.test(text) ? readTap(text) : undefined);
}

function readTap(text: string): SuiteCounts {
  const lines = [...text.matchAll(TAP_LINE)].filter(([, , , name = '']) => !/(^|\s)#\s*(skip|todo)/i.test(name));
  const names = lines
    .filter(([, not]) => !not)
    .map(([, , number, name = '']) => name.replace(/\s+# time=.*/, '') || `test ${number}`);
  return { passed: names.length, failed: lines.length - names.length, names };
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
