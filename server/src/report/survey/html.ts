/** A survey as one page that needs no network and no script. */
import type { Rating, Survey } from '../../verdict/survey.ts';
import { htmlProse, escaped } from '../escaping.ts';
import { bandOf, BANDS, renderMap, renderTrend } from './charts.ts';
import {
  describeExample,
  describeRate,
  describeRange,
  placesToStart,
  mainFolders,
  describeTrend,
  headlineOf,
  describeSample,
  HOW_IT_IS_MEASURED,
} from './wording.ts';

const MOST_FOLDERS = 25;

// Orange to blue, which most kinds of colour blindness can tell apart.
const STYLE = `
:root { color-scheme: light dark; --page: light-dark(#fff, #17181c); --ink: light-dark(#1c1e23, #e7e8ec); --quiet: light-dark(#5b606b, #a2a7b3); --rule: light-dark(#dfe1e6, #34373f); }
.band0 { --fill: #b8430f; --on: #fff; } .band1 { --fill: #ee9448; --on: #1c1e23; } .band2 { --fill: #f3dfae; --on: #1c1e23; }
.band3 { --fill: #93c0de; --on: #1c1e23; } .band4 { --fill: #2f6fab; --on: #fff; } .unknown { --fill: light-dark(#d5d7dc, #484c56); --on: var(--ink); }
body { max-width: 70rem; margin: 0 auto; padding: 2rem 1.25rem; font: 16px/1.5 system-ui, sans-serif; background: var(--page); color: var(--ink); }
h1 { font-size: 1.7rem; line-height: 1.25; margin: 0.2rem 0 0.6rem; } h2 { font-size: 1.15rem; margin: 2.2rem 0 0.3rem; }
p { margin: 0.3rem 0; } .quiet, th, .gap { color: var(--quiet); } .gap { font-size: 0.9rem; }
.problem { border-left: 4px solid #b8430f; padding-left: 0.8rem; white-space: pre-wrap; }
svg { display: block; width: 100%; margin-top: 0.6rem; font-size: 12px; } svg text { fill: var(--quiet); }
.map g rect { fill: var(--fill); } .map g:hover rect { stroke: var(--ink); stroke-width: 2; } .map .name { fill: var(--on); }
.map .folder { fill: none; stroke: var(--rule); } .map .heading { fill: var(--ink); font-weight: 600; }
.trend .grid { stroke: var(--rule); } .trend .range { stroke: #93c0de; stroke-width: 6; } .trend circle { fill: #2f6fab; } .trend polyline { fill: none; stroke: #2f6fab; stroke-width: 2; }
.legend { display: flex; flex-wrap: wrap; gap: 0.2rem 1rem; font-size: 0.9rem; } .legend i { display: inline-block; width: 0.8rem; height: 0.8rem; margin-right: 0.3rem; background: var(--fill); }
table { width: 100%; border-collapse: collapse; } th { font-weight: 500; font-size: 0.9rem; }
th, td { padding: 0.4rem 0 0.4rem 1rem; border-bottom: 1px solid var(--rule); text-align: right; vertical-align: top; white-space: nowrap; }
th:first-child, td:first-child { padding-left: 0; width: 100%; text-align: left; white-space: normal; overflow-wrap: anywhere; }
.rate { display: inline-block; min-width: 2.6rem; padding: 0 0.3rem; border-radius: 3px; text-align: center; background: var(--fill); color: var(--on); }
`;

function table(columns: string[], rows: string[][]): string {
  const rowOf = (cells: string[], tag: string): string => `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join('')}</tr>`;
  return `<table>${rowOf(columns, 'th')}${rows.map((cells) => rowOf(cells, 'td')).join('\n')}</table>`;
}

function cellsOf(each: Rating): string[] {
  return [
    `<span class="rate ${bandOf(each)}">${describeRate(each)}</span>`,
    `<span class="quiet">${describeRange(each)}</span>`,
    each.mutants.toLocaleString('en'),
  ];
}

function map({ files }: Survey): string {
  const bands = BANDS.map(
    (limit, index) =>
      `<span class="band${index}"><i></i>${100 * (BANDS[index - 1] ?? 0)} to ${Math.min(100, 100 * limit)}%</span>`,
  );
  const legend = `<p class="legend">${bands.join('')}<span class="unknown"><i></i>no rate yet</span></p>`;
  const words =
    'Each rectangle is a file. Its size is how much logic the file has, and its colour how many of the faults there are caught. One file has few faults in the sample, so trust the colour of an area more than that of a tile.';
  return files.length > 0 ? `<h2>The code base</h2><p class="quiet">${words}</p>${renderMap(files)}${legend}` : '';
}

function places(survey: Survey): string {
  const rows = placesToStart(survey).map((each) => {
    const example = each.gap ? `<div class="gap">${htmlProse(describeExample(each.gap))}</div>` : '';
    return [`<b>${escaped(each.file)}</b>${example}`, ...cellsOf(each), String(each.commits)];
  });
  const words = 'These files let the most faults through and change the most often, so a new test is worth most here.';
  return rows.length > 0
    ? `<h2>Where to start</h2><p class="quiet">${words}</p>${table(['File, and one of its gaps', 'Caught', 'Range', 'Faults', 'Commits'], rows)}`
    : '';
}

function folders(survey: Survey): string {
  const rows = mainFolders(survey, MOST_FOLDERS).map((each) => [escaped(each.folder), ...cellsOf(each)]);
  return rows.length > 0 ? `<h2>The largest folders</h2>${table(['Folder', 'Caught', 'Range', 'Faults'], rows)}` : '';
}

function trend(survey: Survey): string {
  const words = describeTrend(survey);
  return `<h2>Over time</h2><p class="quiet">${escaped(words ?? 'There is no earlier survey. Each one of changed code adds a point here.')}</p>${words ? renderTrend(survey.trend) : ''}`;
}

export function renderSurveyHtml(survey: Survey): string {
  const { project, paths, refusals, notes } = survey;
  const { time, commit } = survey.trend.at(-1) ?? {};
  const subject = escaped([project, ...paths, time?.slice(0, 10), commit?.slice(0, 7)].filter(Boolean).join(' · '));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Corral survey: ${subject}</title>
<style>${STYLE}</style>
<p class="quiet">${subject}</p>
<h1>${headlineOf(survey)}</h1>
<p>${describeSample(survey)}</p>
<p class="quiet">${HOW_IT_IS_MEASURED}</p>
${refusals.map(({ message }) => `<p class="problem">${htmlProse(message)}</p>`).join('')}
${map(survey)}
${places(survey)}
${trend(survey)}
${folders(survey)}
${notes.length > 0 ? '<h2>Notes</h2>' : ''}${notes.map(({ message }) => `<p class="quiet">${htmlProse(message)}</p>`).join('')}
</html>
`;
}
