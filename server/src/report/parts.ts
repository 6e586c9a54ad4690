/** The pieces of text that the verdict, `doctor`, `verify` and the other reports share. */
import picocolors from 'picocolors';
import { percent } from '../verdict/grading.ts';
import type { Reason, Verdict } from '../verdict/verdict.ts';
import { describePartialAudit, describeCatch, printable, STATUS_WORDS } from './wording.ts';

export type Colours = ReturnType<typeof picocolors.createColors>;

const MOST_OUTPUT_LINES = 40;

const TINTS = { certified: 'green', 'needs-review': 'yellow', inconclusive: 'red' } as const;

export function renderStatus(status: Verdict['status'], c: Colours): string {
  return c.bold(c[TINTS[status]](STATUS_WORDS[status]));
}

export function renderHeadline({ status, partial, mutants, killRate, minKillRate, since }: Verdict, c: Colours): string {
  if (partial) return c.bold(c.yellow(describePartialAudit({ mutants })));
  if (killRate === null)
    return `${renderStatus(status, c)}: ${status === 'needs-review' ? 'this change has no line to grade, but it makes something worse' : 'nothing was graded'}.`;
  const place = since ? ' on the changed lines' : '';
  return `${renderStatus(status, c)}: ${describeCatch(mutants)}${place} (${percent(killRate)}; the bar is ${percent(minKillRate)}).`;
}

export function renderRows(rows: [label: string, text: string][]): string[] {
  return rows.map(([label, text]) => `  ${label.padEnd(16)}${printable(text)}`);
}

export function renderReason({ message, output }: Pick<Reason, 'message' | 'output'>, c: Colours): string[] {
  const lines = printable(output ?? '')
    .split('\n')
    .filter((line) => line.trim() !== '');
  const half = MOST_OUTPUT_LINES / 2;
  const shown = lines.length > MOST_OUTPUT_LINES ? [...lines.slice(0, half), '…', ...lines.slice(-half)] : lines;
  const [cause = '', ...fix] = printable(message).split('\n');
  return [cause, ...shown.map((line) => c.dim(`  | ${line}`)), ...fix];
}

export function renderCheck(
  check: Pick<Reason, 'message' | 'output'> & { name: string; state: 'ok' | 'warning' | 'fault' },
  colour: boolean,
): string {
  const c = picocolors.createColors(colour);
  const mark = { ok: c.green('ok     '), warning: c.yellow('warning'), fault: c.red('fault  ') }[check.state];
  return `${mark} ${c.bold(check.name)}: ${renderReason(check, c).join('\n        ')}`;
}
