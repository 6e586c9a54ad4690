/** `corral audit`. */
import { type Command, InvalidArgumentError } from 'commander';
import { type Audit, audit } from '../audit/audit.ts';
import type { AuditRequest } from '../audit/request.ts';
import type { Shard } from '../mutation/shards.ts';
import { renderText } from '../report/text.ts';
import { maskedAt } from '../syntax/mask.ts';
import { MOST_SHARDS } from '../verdict/verdict.ts';
import { exitCodeOf } from './exit.ts';
import { suggestWriter, type ModelFlags, modelSettingsFrom, offeringToPull, withModelFlags } from './models.ts';
import {
  PATHS_ARGUMENT,
  FUNCTION_FLAG,
  secondsFrom,
  SINCE_FLAG,
  THOROUGH_FLAG,
  ALL_FAULTS_FLAG,
  type Invocation,
  type JailFlags,
  JSON_FLAG,
  numberFrom,
  settingsFrom,
  VERBOSE_FLAG,
  withJailFlags,
} from './options.ts';
import { checkWritable, RECORD_FLAG, writeRecord } from './record-file.ts';
import { printJson, printWarnings, useColour, withProgress } from './terminal.ts';

interface Flags extends JailFlags, ModelFlags {
  goal?: string;
  pull?: boolean;
  cache: boolean;
  json?: boolean;
  minKillRate?: number;
  budget?: number;
  cold?: boolean;
  thorough?: boolean;
  allFaults?: boolean;
  verbose?: boolean;
  prove: boolean;
  record?: string;
  since?: string;
  function?: string[];
  shard?: Shard;
}

export async function auditWithProgress(request: AuditRequest): Promise<Audit> {
  const result = await withProgress((emit) => audit(request, emit), request.budget);
  printWarnings(result.warnings);
  return result;
}

function shardFrom(text: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Give I/N, such as 2/4: I from 1 to N, and N at most ${MOST_SHARDS}.`);
}

export function printAudit(
  { verdict, files, settings }: Audit,
  json: boolean | undefined,
  verbose = false,
  nextStep?: string[],
): void {
  if (json) return printJson(verdict);
  const masks = new Map(verdict.files.map(({ path, masked }) => [path, masked]));
  const sources = new Map(files.map(({ source }) => [source.path, maskedAt(source, masks.get(source.path))]));
  process.stdout.write(`\n${renderText(verdict, { colour: useColour, tone: settings.tone, sources, verbose, nextStep })}`);
}

export function addAudit(program: Command, { testCommand, signal }: Invocation): void {
  const command = program
    .command('audit')
    .description('plant faults in files or folders, and see which ones the tests miss')
    .usage('[options] [path...] [-- test command]')
    .argument(...PATHS_ARGUMENT)
    .option(...FUNCTION_FLAG)
    .option('--min-kill-rate <rate>', 'the bar, from 0 to 1 (default: 0.8)', numberFrom(0, 1, false))
    .option('--budget <seconds>', 'stop trying mutants after this long, and keep what was found', secondsFrom)
    .option('--cold', "run the project's own command once for each mutant")
    .option(...ALL_FAULTS_FLAG)
    .option(...VERBOSE_FLAG)
    .option('--no-prove', 'do not write proving tests')
    .option(...THOROUGH_FLAG)
    .option('--no-cache', 'ignore earlier results')
    .option(...SINCE_FLAG)
    .option('--shard <i/n>', 'the i-th of n parts; corral merge joins their records', shardFrom)
    .option(...RECORD_FLAG);
  withModelFlags(withJailFlags(command))
    .option('--goal <text>', 'what the code must guarantee; it steers the faults that a model plants')
    .option('--pull', 'pull a named Ollama model that is missing, without asking')
    .option(...JSON_FLAG)
    .action(async (paths: string[], flags: Flags) => {
      const {
        minKillRate,
        budget,
        cold,
        prove,
        json,
        record,
        goal,
        cache,
        since,
        shard,
        allFaults,
        verbose,
        pull = false,
      } = flags;
      if (record !== undefined) checkWritable(record);
      const request = {
        cwd: process.cwd(),
        paths,
        command: testCommand,
        minKillRate,
        budget,
        cold,
        prove,
        goal,
        cache,
        since,
        shard,
        allFaults,
        functionNames: flags.function,
        thorough: flags.thorough,
        settings: { ...settingsFrom(flags), ...modelSettingsFrom(flags) },
        signal,
      };
      const result = await offeringToPull(() => auditWithProgress(request), pull, signal);
      printAudit(
        result,
        json,
        verbose,
        prove && !json ? await suggestWriter(result.verdict, result.settings, signal) : undefined,
      );
      if (record !== undefined) writeRecord(record, result);
      process.exitCode = exitCodeOf(result.verdict);
    });
}
