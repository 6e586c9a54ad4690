/** A test file without its tests: the imports, helpers and set-up that a new test can use. It goes by indentation, so it knows no language. */
import type { DeclaredTest } from '../languages/declared-test.ts';
import { spliceAll } from '../languages/editing.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { contains } from '../syntax/source.ts';

/** Characters for private use, which stand for tests while the lines are sorted out. */
const OTHER_TEST = '\uE000';
const NEAR_TEST = '\uE001';
const CLOSES_BLOCK = /^\s*([})\]]|end\b)/;

const indentOf = (line: string): number => line.search(/\S/);

/** The index after the last line of the block that this line opens. */
function endOfBlock(lines: string[], first: number): number {
  const indent = indentOf(lines[first] ?? '');
  const next = lines.findIndex((line, index) => index > first && line.trim() !== '' && indentOf(line) <= indent);
  if (next === -1) return lines.length;
  return indentOf(lines[next] ?? '') === indent && CLOSES_BLOCK.test(lines[next] ?? '') ? next + 1 : next;
}

/** A suite that holds none of the `near` tests goes with all its set-up. With no near test, the first one's suites stay. */
export function scaffoldOf(text: string, declared: DeclaredTest[], near: DeclaredTest[]): string {
  const tests = declared.filter(
    (test) => !test.isLikelyHelper && !declared.some((inner) => inner !== test && contains(test, inner)),
  );
  const isNear = (test: DeclaredTest): boolean =>
    near.length > 0 ? near.some((each) => contains(each, test)) : test === tests[0];
  const marks = tests.map((test) => ({ start: test.start, end: test.end, replacement: isNear(test) ? NEAR_TEST : OTHER_TEST }));
  const lines = linesOf(spliceAll(text, marks));
  const kept: string[] = [];
  for (let index = 0; index < lines.length;) {
    const line = lines[index] ?? '';
    const end = line.trim() === '' ? index + 1 : endOfBlock(lines, index);
    const block = lines.slice(index, end).join('\n');
    const isLeftOut = block.includes(OTHER_TEST) && !block.includes(NEAR_TEST);
    kept.push(isLeftOut || line.includes(NEAR_TEST) ? `${line.slice(0, indentOf(line))}…` : line);
    index = isLeftOut ? end : index + 1;
  }
  return kept
    .join('\n')
    .replace(/…(\s*\n\s*…)+/g, '…')
    .trim();
}
