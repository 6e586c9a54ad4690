/** A survey as text for a terminal, and as Markdown. */
import type { Rating, Survey } from '../../verdict/survey.ts';
import { code, prose } from '../escaping.ts';
import { type Colours, renderReason } from '../parts.ts';
import { printable } from '../wording.ts';
import {
  describeExample,
  describeRate,
  describeRange,
  placesToStart,
  headlineOf,
  describeSample,
  describeTrend,
  mainFolders,
  nextStepOf,
  HOW_IT_IS_MEASURED,
} from './wording.ts';

const FILE_COLUMNS = ['Caught', 'Range', 'Faults', 'Commits', 'File'];
const FOLDER_COLUMNS = ['Caught', 'Range', 'Faults', 'Folder'];

const cellsOf = (each: Rating): string[] => [describeRate(each), describeRange(each), each.mutants.toLocaleString('en')];

/** All columns but the last are set flush right. */
function table(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    printable(`  ${row.map((cell, at) => (at < row.length - 1 ? cell.padStart(widthOf(at)) : cell)).join('  ')}`),
  );
}

export function renderSurveyText(survey: Survey, c: Colours): string {
  const section = (title: string, columns: string[], rows: string[][]): string[] => {
    const [head = '', ...lines] = table([columns, ...rows]);
    return rows.length > 0 ? [c.bold(title), c.dim(head), ...lines] : [];
  };
  const places = placesToStart(survey).map((each) => [...cellsOf(each), String(each.commits), each.file]);
  const sections = [
    [c.bold(headlineOf(survey)), describeSample(survey), describeTrend(survey) ?? ''],
    survey.refusals.flatMap((reason) => renderReason(reason, c)),
    section('Where to start: the files that miss most and change most', FILE_COLUMNS, places),
    section(
      'The largest folders',
      FOLDER_COLUMNS,
      mainFolders(survey).map((each) => [...cellsOf(each), each.folder]),
    ),
    survey.notes.map(({ message }) => c.dim(printable(`Note: ${message}`))),
    [printable(nextStepOf(survey))],
  ];
  return `${sections
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n')}\n`;
}

export function renderSurveyMarkdown(survey: Survey): string {
  const section = (title: string, columns: string[], rows: string[][]): string[] =>
    rows.length > 0
      ? [`### ${title}`, [columns, columns.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n')]
      : [];
  const places = placesToStart(survey).map((each) => [
    ...cellsOf(each),
    String(each.commits),
    code(each.file),
    each.gap ? prose(describeExample(each.gap)) : '',
  ]);
  const blocks = [
    `## Corral: ${headlineOf(survey)}`,
    [describeSample(survey), describeTrend(survey)].filter(Boolean).join(' '),
    ...survey.refusals.map(({ message }) => prose(message)),
    ...section('Where to start', [...FILE_COLUMNS, 'For example'], places),
    ...section(
      'The largest folders',
      FOLDER_COLUMNS,
      mainFolders(survey).map((each) => [...cellsOf(each), code(each.folder)]),
    ),
    ...survey.notes.map(({ message }) => prose(`Note: ${message}`)),
    HOW_IT_IS_MEASURED,
  ];
  return `${blocks.join('\n\n')}\n`;
}
