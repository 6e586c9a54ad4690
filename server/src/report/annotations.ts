/** The gaps as GitHub's workflow commands, which mark their lines in a pull request. */
import type { Verdict } from '../verdict/verdict.ts';
import { gapsIn, isHarmless, describeGap } from './gaps.ts';
import { printable } from './wording.ts';

/** GitHub shows no more warnings from one step. */
const MOST_ANNOTATIONS = 10;

const asData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const asProperty = (text: string): string => asData(text).replace(/[:,]/g, encodeURIComponent);

export function renderAnnotations(verdict: Verdict): string {
  const gaps = gapsIn(verdict).filter((gap) => !isHarmless(gap));
  const lines = gaps.slice(0, MOST_ANNOTATIONS).map((gap) => {
    const { file, lead } = gap;
    const title = lead.outsideChange ? 'Corral: the tests caught this before the change' : 'Corral: a gap in the tests';
    return `::warning file=${asProperty(file)},line=${lead.location.start.line},title=${asProperty(title)}::${asData(printable(describeGap(gap, lead)))}\n`;
  });
  return lines.join('');
}
