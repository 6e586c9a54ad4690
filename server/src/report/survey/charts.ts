/** The two drawings of a survey's page: the map of the code base, and the trend. Both are SVG, and need no script. */
import { posix } from 'node:path';
import { type HierarchyRectangularNode, stratify, treemap } from 'd3-hierarchy';
import { spreadOver } from '../../support/collections.ts';
import type { Estimate, Survey, TrendPoint } from '../../verdict/survey.ts';
import { escaped } from '../escaping.ts';
import { count } from '../wording.ts';
import { describeRate, describeRange } from './wording.ts';

const MAP = { width: 1120, height: 620, heading: 18, gap: 1 };
const TREND = { width: 1120, height: 220, left: 48, right: 24, top: 16, bottom: 32 };
/** Of the labels' font, in the drawing's units. */
const LETTER_WIDTH = 7.4;

/** The classes that colour a rate, each up to its limit. */
export const BANDS = [0.2, 0.4, 0.6, 0.8, Infinity];

export function bandOf({ killRate }: Estimate): string {
  return killRate === null ? 'unknown' : `band${BANDS.findIndex((limit) => killRate < limit)}`;
}

type File = Survey['files'][number];
/** A folder has no data of its own. */
type Area = HierarchyRectangularNode<File | null>;

function label(text: string, { x0, x1, y0 }: Area, line: number, kind: string): string {
  const room = Math.floor((x1 - x0 - 6) / LETTER_WIDTH);
  const shown = text.length > room ? `${text.slice(0, room - 1).toWellFormed()}…` : text;
  return room < 4 ? '' : `<text class="${kind}" x="${x0 + 4}" y="${y0 + 13 + 14 * line}">${escaped(shown)}</text>`;
}

/** Such a file is known by its folder. */
function nameOf(path: string): string {
  return /\/(index|__init__)\.\w+$/.test(path) ? posix.basename(posix.dirname(path)) : posix.basename(path);
}

/** With the first of its folders that is too small for a heading, since many may hold a file of one name. */
function nameUnder(headed: Set<Area>, area: Area, file: File): string {
  const name = nameOf(file.file);
  const unheaded = area.ancestors().findLast((each) => each.depth > 0 && !headed.has(each));
  const folder = unheaded === area ? name : posix.basename(unheaded?.id ?? name);
  return folder === name ? name : `${folder}/${name}`;
}

function tile(area: Area, file: File, name: string): string {
  const { x0, x1, y0, y1 } = area;
  const facts = file.killRate === null ? 'no rate yet' : `${describeRate(file)} caught (${describeRange(file)})`;
  const title = `${file.file}\n${facts}\n${count(file.mutants, 'fault')}, ${file.uncovered} of them in code that no test runs`;
  const lines = [name, file.killRate === null ? '' : describeRate(file)].slice(0, Math.floor((y1 - y0 - 3) / 14));
  return `<g class="${bandOf(file)}"><title>${escaped(title)}</title><rect x="${x0}" y="${y0}" width="${x1 - x0}" height="${y1 - y0}"/>${lines.map((text, line) => label(text, area, line, 'name')).join('')}</g>`;
}

/** Each file is a rectangle, as large as its number of faults and coloured by its rate. */
export function renderMap(files: File[]): string {
  const tree = stratify<File | null>().path((file) => file?.file.replaceAll('\\', '_') ?? '')(files);
  tree.sum((file) => file?.mutants ?? 0).sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
  // The layout rounds the sizes afterwards, so its own choice is kept.
  const headed = new Set<Area>();
  const hasHeading = (area: Area): boolean => {
    if (area.depth > 0 && Math.min(area.x1 - area.x0, area.y1 - area.y0) > 4 * MAP.heading) headed.add(area);
    return headed.has(area);
  };
  const layout = treemap<File | null>()
    .size([MAP.width, MAP.height])
    .round(true)
    .paddingInner(MAP.gap)
    .paddingOuter((area) => (hasHeading(area) ? 2 : 0))
    .paddingTop((area) => (hasHeading(area) ? MAP.heading : 0));
  const shapes = layout(tree)
    .descendants()
    .map((area) => {
      if (area.data) return tile(area, area.data, nameUnder(headed, area, area.data));
      const { x0, x1, y0, y1, id = '' } = area;
      return headed.has(area)
        ? `<rect class="folder" x="${x0}" y="${y0}" width="${x1 - x0}" height="${y1 - y0}"/>${label(`${posix.basename(id)}/`, area, 0, 'heading')}`
        : '';
    });
  return `<svg class="map" viewBox="0 0 ${MAP.width} ${MAP.height}" role="img" aria-label="A map of the files by size and rate">${shapes.join('')}</svg>`;
}

/** Each survey is a dot on a bar, which is its range. */
export function renderTrend(trend: TrendPoint[]): string {
  const { width, height, left, right, top, bottom } = TREND;
  const xOf = (index: number): number => Math.round(left + ((index + 0.5) * (width - left - right)) / trend.length);
  const yOf = (rate: number | null): number => Math.round(top + (1 - (rate ?? 0)) * (height - top - bottom));
  const grid = [0, 0.5, 1].map(
    (rate) =>
      `<line class="grid" x1="${left}" x2="${width - right}" y1="${yOf(rate)}" y2="${yOf(rate)}"/><text x="${left - 8}" y="${yOf(rate) + 4}" text-anchor="end">${100 * rate}%</text>`,
  );
  const dated = spreadOver(trend, 8);
  const points = trend.map((point, index) => {
    const x = xOf(index);
    const day = escaped(point.time.slice(0, 10));
    const texts = dated.includes(point)
      ? `<text x="${x}" y="${height - 10}" text-anchor="middle">${day}</text><text x="${x + 10}" y="${yOf(point.killRate) - 8}">${describeRate(point)}</text>`
      : '';
    return `<g><title>${day}: ${describeRate(point)} (${describeRange(point)})</title><line class="range" x1="${x}" x2="${x}" y1="${yOf(point.low)}" y2="${yOf(point.high)}"/><circle cx="${x}" cy="${yOf(point.killRate)}" r="5"/>${texts}</g>`;
  });
  const line = `<polyline points="${trend.map(({ killRate }, index) => `${xOf(index)},${yOf(killRate)}`).join(' ')}"/>`;
  return `<svg class="trend" viewBox="0 0 ${width} ${height}" role="img" aria-label="The rate in each survey">${grid.join('')}${line}${points.join('')}</svg>`;
}
