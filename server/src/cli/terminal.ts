/** The result goes to stdout, and all else to stderr. */
import { createInterface } from 'node:readline/promises';
import { createLogUpdate } from 'log-update';
import picocolors from 'picocolors';
import type { AuditEvent, Emit } from '../audit/events.ts';
import { count, describeMiss, printable, PROVISIONAL } from '../report/wording.ts';
import { sum } from '../support/collections.ts';
import { Budget } from '../trial/budget.ts';
import { isMissed } from '../verdict/grading.ts';
import { TimeLeft } from './time-left.ts';

const BAR_WIDTH = 24;
const MISSES_SHOWN = 3;
const REDRAW_MS = { terminal: 100, log: 10_000 };

export const useColour = !process.env.NO_COLOR && (process.stdout.isTTY || !/^(0|false|)$/.test(process.env.FORCE_COLOR ?? ''));

export const colours = picocolors.createColors(useColour);

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

export function printWarnings(warnings: string[]): void {
  for (const warning of warnings) console.error(`corral: warning: ${printable(warning)}`);
}

/** `budgetSeconds` is the most time that the work will take. */
export async function withProgress<Value>(work: (emit: Emit) => Promise<Value>, budgetSeconds?: number): Promise<Value> {
  const progress = new Progress(new Budget(budgetSeconds));
  try {
    return await work((event) => progress.show(event));
  } finally {
    progress.end();
  }
}

/** On a terminal, a live bar over the latest misses; in a log, a line every ten seconds. */
class Progress {
  private readonly redraw = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  private readonly timer = setInterval(() => this.draw(), this.redraw ? REDRAW_MS.terminal : REDRAW_MS.log).unref();
  private readonly outcomes = new Map<string, Extract<AuditEvent, { type: 'outcome' }>>();
  private readonly proofs = new Set<string>();
  private clock = new TimeLeft();
  private total = 0;
  private phase = 'Reading the project';

  constructor(private readonly budget: Budget) {}

  show(event: AuditEvent): void {
    if (event.type === 'phase') this.phase = event.text;
    else if (event.type === 'remark') this.print(event.text);
    else if (event.type === 'outcome') this.outcomes.set(event.mutant.id, event);
    else if (event.type === 'added') this.total++;
    else if (event.type === 'proven') for (const { id } of event.proofs) this.proofs.add(id);
    else if (event.type === 'trying') this.begin(event.total);
    else {
      this.begin(sum(event.files.map(({ mutants }) => mutants.length)));
      this.print(`Planted ${count(this.total, 'fault')} in ${count(event.files.length, 'file')}.`);
    }
  }

  private begin(total: number): void {
    this.outcomes.clear();
    this.proofs.clear();
    this.clock = new TimeLeft();
    this.total = total;
  }

  end(): void {
    clearInterval(this.timer);
    this.redraw?.clear();
  }

  private print(line: string): void {
    this.redraw?.clear();
    process.stderr.write(`${printable(line)}\n`);
  }

  /** A provisional result has about half of its runs still to come. */
  private timeLeft(): string {
    const done = sum([...this.outcomes.values()].map(({ isProvisional }) => (isProvisional ? 0.5 : 1))) / this.total;
    const seconds = Math.min((this.clock.estimate(performance.now(), done) ?? 0) / 1000, this.budget.secondsLeft);
    if (seconds <= 0) return '';
    return `, about ${seconds < 55 ? `${5 * Math.ceil(seconds / 5)} s` : `${Math.round(seconds / 60)} min`} left`;
  }

  private draw(): void {
    if (this.total === 0) return this.redraw ? this.redraw(this.phase) : this.print(this.phase);
    const done = [...this.outcomes.values()].filter(({ isProvisional }) => !isProvisional).length;
    const misses = [...this.outcomes.values()].filter(({ result }) => isMissed(result));
    const unsure = misses.filter(({ isProvisional }) => isProvisional).length;
    const missed = `${misses.length - unsure} missed${unsure > 0 ? ` and ${unsure} more in doubt` : ''}`;
    const line = `${this.phase}: ${done}/${this.total} decided, ${missed}${this.proofs.size > 0 ? `, ${count(this.proofs.size, 'proof')}` : ''}${this.timeLeft()}`;
    const filled = Math.round((BAR_WIDTH * done) / Math.max(this.total, 1));
    const latest = misses
      .slice(-MISSES_SHOWN)
      .map(({ mutant, result, isProvisional }) =>
        printable(
          `${mutant.file}:${mutant.location.start.line} ${isProvisional ? PROVISIONAL : ''}${describeMiss(mutant, result.outcome)}`,
        ),
      );
    if (this.redraw) this.redraw([`${'━'.repeat(filled)}${'─'.repeat(BAR_WIDTH - filled)} ${line}`, ...latest].join('\n'));
    else process.stderr.write(`${line}\n`);
  }
}

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Where nobody can be asked, the answer is no. */
export async function agrees(question: string, signal: AbortSignal): Promise<boolean> {
  if (!canAsk()) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^y/i.test(await terminal.question(`${question} [y/N] `, { signal }).catch(() => ''));
  } finally {
    terminal.close();
  }
}
