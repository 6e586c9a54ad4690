/** `corral scorecard`. */
import type { Command } from 'commander';
import { readScorecard, type Score } from '../models/scorecard.ts';
import { count, printable } from '../report/wording.ts';
import { groupBy } from '../support/collections.ts';
import { percent } from '../verdict/grading.ts';
import type { SeatName } from '../verdict/seats.ts';
import { JSON_FLAG } from './options.ts';
import { colours as c, printJson } from './terminal.ts';

const COLUMNS: Record<SeatName, string[]> = {
  'mutant-generator': ['faults', 'valid', 'proven survivors'],
  'test-writer': ['tests', 'ran', 'proved'],
  'test-critic': ['findings', 'quoted', 'corroborated'],
};

function table(seat: SeatName, scores: Score[]): string {
  const rows = [
    ['model', 'language', 'score', 'requests', 'failed', ...COLUMNS[seat], 'seconds', 'tokens'],
    ...scores.map(({ provider, model, language, score, requests, failures, proposed, valid, proven, seconds, tokens }) =>
      [
        `${provider}:${model}`,
        language,
        percent(score),
        requests,
        failures,
        proposed,
        valid,
        proven,
        Math.round(seconds),
        tokens,
      ].map((cell) => printable(String(cell))),
    ),
  ];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const [head = '', ...lines] = rows.map(
    (row) => `  ${row.map((cell, at) => (at < 2 ? cell.padEnd(widthOf(at)) : cell.padStart(widthOf(at)))).join('  ')}`,
  );
  return [c.bold(`${seat}: ${count(scores.length, 'entry', 'entries')}`), c.dim(head), ...lines].join('\n');
}

export function addScorecard(program: Command): void {
  program
    .command('scorecard')
    .description('show how each model has done in each seat')
    .option(...JSON_FLAG)
    .action(({ json }: { json?: boolean }) => {
      const scores = readScorecard();
      if (json) return printJson({ scores });
      const tables = [...groupBy(scores, ({ seat }) => seat)].map(([seat, own]) => table(seat, own));
      console.log(tables.join('\n\n') || 'No model has been scored yet. Seat some with: corral audit --models auto');
    });
}
