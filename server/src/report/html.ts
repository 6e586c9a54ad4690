/** The verdict as one page that needs no network: its summary, above the mutation-testing-elements viewer. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import picocolors from 'picocolors';
import { packageFolder } from '../installation.ts';
import { sha256 } from '../support/hash.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { escaped, htmlProse } from './escaping.ts';
import { evidenceRows } from './evidence.ts';
import { describeGap, gapsIn, placeOf } from './gaps.ts';
import { renderHeadline } from './parts.ts';
import { strykerReportOf } from './stryker.ts';
import { summarise } from './summary.ts';
import type { TextOptions } from './text.ts';

const START = `
const viewer = document.querySelector('mutation-test-report-app');
viewer.report = JSON.parse(document.getElementById('report').textContent);
const follow = () => (document.documentElement.style.colorScheme = viewer.theme);
viewer.addEventListener('theme-changed', follow);
follow();
`;
const STYLE = `
body { margin: 0; font: 15px/1.5 system-ui, sans-serif; background: light-dark(#fff, #18181b); }
header, mutation-test-report-app { display: block; max-width: 80rem; margin: 0 auto; padding: 1rem; }
h1 { font-size: 1.3rem; }
h2 { font-size: 1.1rem; }
ol { max-height: 24rem; overflow: auto; }
li { margin: 0.3rem 0; }
code { white-space: pre-wrap; }
th { text-align: left; padding-right: 1.5rem; font-weight: 600; }
`;

const policyHashOf = (script: string): string => `'sha256-${sha256([script]).toString('base64')}'`;

export function renderHtml(verdict: Verdict, { tone, sources }: Omit<TextOptions, 'colour'>): string {
  const viewer = readFileSync(join(packageFolder, 'dist', 'report-viewer.js'), 'utf8')
    .replace(/<(?=\/script|!--)/gi, '\\x3c')
    .replace(/\r\n?/g, '\n');
  const report = JSON.stringify(strykerReportOf(verdict, sources)).replaceAll('<', '\\u003c');
  const headline = escaped(renderHeadline(verdict, picocolors.createColors(false)));
  const paragraphs = [summarise(verdict, tone), ...verdict.reasons.map(({ message }) => message)];
  const rows = evidenceRows(verdict).map(([label, text]) => `<tr><th>${label}</th><td>${escaped(text)}</td></tr>`);
  const items = gapsIn(verdict).map((gap) => `<li><b>${escaped(placeOf(gap))}</b> ${htmlProse(describeGap(gap, gap.lead))}</li>`);
  const gaps = items.length > 0 ? `<h2>Gaps, worst first</h2><ol>${items.join('')}</ol>` : '';
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${policyHashOf(viewer)} ${policyHashOf(START)}; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Corral: ${headline}</title>
<style>${STYLE}</style>
<header><h1>${headline}</h1>${paragraphs.map((text) => `<p>${htmlProse(text)}</p>`).join('')}${gaps}<table>${rows.join('')}</table></header>
<mutation-test-report-app title-postfix="Corral"></mutation-test-report-app>
<script type="application/json" id="report">${report}</script>
<script>${viewer}</script>
<script>${START}</script>
</html>
`;
}
