/** `corral log`. */
import type { Command } from 'commander';
import { checkChain, type Entry, entryAt, isProblem, type Problem } from '../record/chain.ts';
import { ownKeys, readPublicKey } from '../record/key.ts';
import { Ledger } from '../record/ledger.ts';
import { count, describeFiles, printable } from '../report/wording.ts';
import { percent } from '../verdict/grading.ts';
import { EXIT } from './exit.ts';
import { JSON_FLAG, KEY_FLAG, numberFrom } from './options.ts';
import { colours as c, printJson } from './terminal.ts';

const DEFAULT_LIMIT = 50;

interface Flags {
  verify?: boolean;
  limit?: number;
  key?: string[];
  json?: boolean;
}

function renderEntry(entry: Entry | Problem): string {
  const number = String(entry.sequence).padStart(5);
  if (isProblem(entry)) return `${number}  ${c.red(`not verified: ${printable(entry.problem)}`)}`;
  const { hash, time, status, killRate, files } = entry;
  const what = describeFiles(files);
  const rate = (killRate === null ? '' : percent(killRate)).padStart(6);
  return `${number}  ${c.dim(hash.slice(0, 12))}  ${printable(`${time.slice(0, 19)}Z  ${status.padEnd(12)} ${rate}  ${what}`)}`;
}

function renderCheck(total: number, problems: Problem[]): string[] {
  if (problems.length === 0) return [`${c.bold(c.green('Verified'))}: ${count(total, 'record')}, each signed and in its place.`];
  return [
    c.bold(c.red('The ledger does not verify.')),
    ...problems.map(({ sequence, problem }) => printable(`  Record ${sequence}: ${problem}.`)),
  ];
}

export function addLog(program: Command): void {
  program
    .command('log')
    .description('list the ledger of signed records, oldest first')
    .option('--verify', 'check every signature and every link of the chain')
    .option('--limit <n>', `list only the last n (default: ${DEFAULT_LIMIT}; with --json, all)`, numberFrom(1, 1e9, true))
    .option(KEY_FLAG[0], 'trust this public key as well as your own', KEY_FLAG[2])
    .option(...JSON_FLAG)
    .action(({ verify, json, limit = json ? Infinity : DEFAULT_LIMIT, key = [] }: Flags) => {
      const [ledger, keys] = [new Ledger(), [...ownKeys(), ...key.map(readPublicKey)]];
      const checked = verify ? checkChain(ledger, keys) : undefined;
      const sequences = checked?.entries.map(({ sequence }) => sequence) ?? ledger.sequences();
      const records = checked?.entries.slice(-limit) ?? sequences.slice(-limit).map((each) => entryAt(ledger, each, keys));
      if (checked?.problems.length) process.exitCode = EXIT.needsReview;
      const total = sequences.length;
      if (json)
        return printJson({
          total,
          records,
          ...(checked && { verified: checked.problems.length === 0, problems: checked.problems }),
        });
      if (total > records.length)
        console.error(`The last ${records.length} of ${count(total, 'record')}. See more with --limit.`);
      const lines = [...records.map(renderEntry), ...(checked ? renderCheck(total, checked.problems) : [])];
      console.log(lines.join('\n') || 'The ledger is empty. Each graded audit adds a record.');
    });
}
