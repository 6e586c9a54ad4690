/** `corral log`. */
import { realpathSync } from 'node:fs';
import type { Command } from 'commander';
import { historyOf } from '../project/last-audit.ts';
import { findRoot } from '../project/root.ts';
import { type Entry, type Problem, isProblem, checkChain, entryAt } from '../record/chain.ts';
import { ownKeys, readPublicKey } from '../record/key.ts';
import { Ledger } from '../record/ledger.ts';
import { describeScope, printable, count } from '../report/wording.ts';
import { percent } from '../verdict/grading.ts';
import { EXIT } from './exit.ts';
import { numberFrom, KEY_FLAG, JSON_FLAG } from './options.ts';
import { colours, printJson } from './terminal.ts';

const DEFAULT_LIMIT = 50;

interface Flags {
  verify?: boolean;
  all?: boolean;
  limit?: number;
  key?: string[];
  json?: boolean;
}

type Listed = Entry | Problem;

/** In points, since the last of the `earlier` records that audited the same. Changes have no such record, since each has its own lines. */
function changeInRate({ scope, files, killRate }: Entry, earlier: Listed[]): string {
  const isAlike = (other: Entry): boolean =>
    describeScope(other.scope) === describeScope(scope) && other.files.join() === files.join();
  const before = earlier.filter((each): each is Entry => !isProblem(each)).findLast(isAlike)?.killRate ?? null;
  if (killRate === null || before === null) return '';
  return (100 * (killRate - before)).toLocaleString('en', {
    signDisplay: 'exceptZero',
    minimumFractionDigits: 1,
    maximumFractionDigits: 1,
  });
}

/** `earlier` are the same project's records before it. */
function renderEntry(entry: Listed, earlier: Listed[]): string {
  const number = String(entry.sequence).padStart(5);
  if (isProblem(entry)) return `${number}  ${colours.red(`not verified: ${printable(entry.problem)}`)}`;
  const { time, commit, status, killRate, scope } = entry;
  const rate = (killRate === null ? '' : percent(killRate)).padStart(6);
  const change = changeInRate(entry, earlier).padStart(6);
  return printable(
    `${number}  ${time.slice(0, 19)}Z  ${(commit ?? '').slice(0, 7).padEnd(7)}  ${status.padEnd(12)} ${rate} ${change}  ${describeScope(scope)}`,
  );
}

function renderCheck(total: number, problems: Problem[]): string[] {
  const { bold, green, red } = colours;
  if (problems.length === 0) return [`${bold(green('Verified'))}: ${count(total, 'record')}, each signed and in its place.`];
  return [
    bold(red('The ledger does not verify.')),
    ...problems.map(({ sequence, problem }) => printable(`  Record ${sequence}: ${problem}.`)),
  ];
}

function log({ verify, all, json, limit = json ? Infinity : DEFAULT_LIMIT, key = [] }: Flags): void {
  const ledger = new Ledger();
  const keys = [...ownKeys(), ...key.map(readPublicKey)];
  const checked = verify ? checkChain(ledger, keys) : undefined;
  const every = checked?.entries.map(({ sequence }) => sequence) ?? ledger.sequences();
  const history = new Set(historyOf(findRoot(realpathSync(process.cwd()))));
  const own = every.filter((sequence) => history.has(sequence));
  const sequences = all || json || verify || own.length === 0 ? every : own;
  const entryOf = (sequence: number): Listed =>
    checked?.entries.find((each) => each.sequence === sequence) ?? entryAt(ledger, sequence, keys);
  const records = sequences.slice(-limit).map(entryOf);
  const total = sequences.length;
  if (checked?.problems.length) process.exitCode = EXIT.needsReview;
  if (json) {
    const shown = records.map((each) => (isProblem(each) ? each : { ...each, scope: describeScope(each.scope) }));
    return printJson({
      total,
      records: shown,
      ...(checked && { verified: checked.problems.length === 0, problems: checked.problems }),
    });
  }

  if (!all && !verify && own.length === 0 && total > 0)
    console.error('This project has no record, so these are those of all projects.');
  if (sequences.length < every.length) console.error(`This project's records. See all ${every.length} with --all.`);
  if (total > records.length) console.error(`The last ${records.length} of ${count(total, 'record')}. See more with --limit.`);
  // Another project may have a file of the same name.
  const earlierThan = ({ sequence }: Listed): Listed[] =>
    records.filter((each) => history.has(sequence) && history.has(each.sequence) && each.sequence < sequence);
  const lines = [
    ...records.map((each) => renderEntry(each, earlierThan(each))),
    ...(checked ? renderCheck(total, checked.problems) : []),
  ];
  console.log(lines.join('\n') || 'The ledger is empty. Each graded audit adds a record.');
}

export function addLog(program: Command): void {
  program
    .command('log')
    .description("list this project's signed records, oldest first, each with its commit, its scope and the change in its rate")
    .option('--all', 'list the records of all projects, as --json and --verify do')
    .option('--verify', 'check every signature and every link of the chain')
    .option('--limit <n>', `list only the last n (default: ${DEFAULT_LIMIT}; with --json, all)`, numberFrom(1, 1e9, true))
    .option(KEY_FLAG[0], 'trust this public key as well as your own', KEY_FLAG[2])
    .option(...JSON_FLAG)
    .action(log);
}
