/** `corral audit`. */
import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import writeFileAtomic from 'write-file-atomic';
import { type Audit, audit, type AuditRequest } from '../audit/audit.ts';
import { textOf } from '../record/envelope.ts';
import { renderText } from '../report/text.ts';
import { printable } from '../report/wording.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import { exitCodeOf } from './exit.ts';
import { type ModelFlags, modelSettingsFrom, offeringToPull, withModelFlags } from './models.ts';
import { type Invocation, type JailFlags, JSON_FLAG, numberFrom, settingsFrom, withJailFlags } from './options.ts';
import { printJson, useColour, withProgress } from './terminal.ts';

interface Flags extends JailFlags, ModelFlags {
  goal?: string;
  pull?: boolean;
  cache: boolean;
  json?: boolean;
  minKillRate?: number;
  cold?: boolean;
  prove: boolean;
  record?: string;
}

export async function auditWithProgress(request: AuditRequest): Promise<Audit> {
  const result = await withProgress((emit) => audit(request, emit));
  for (const warning of result.warnings) console.error(`corral: warning: ${printable(warning)}`);
  return result;
}

/** Before the audit, which may be long. */
function checkWritable(file: string): void {
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new Error('it is a folder');
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new UsageError(`The record cannot be written to ${file}: ${messageOf(error)}`);
  }
}

function writeRecord(file: string, { envelope, verdict }: Audit): void {
  if (envelope) writeFileAtomic.sync(file, textOf(envelope));
  else if (verdict.status === 'inconclusive')
    console.error(`corral: An inconclusive audit is not signed, so ${file} was not written.`);
  else throw new UsageError(`${file} was not written, since the verdict is not signed.`);
}

export function printAudit({ verdict, files, settings }: Audit, json: boolean | undefined): void {
  if (json) return printJson(verdict);
  const sources = new Map(files.map(({ source }) => [source.path, source]));
  process.stdout.write(`\n${renderText(verdict, { colour: useColour, tone: settings.tone, sources })}`);
}

export function addAudit(program: Command, { testCommand, signal }: Invocation): void {
  const command = program
    .command('audit')
    .description('plant faults in files or folders, and see which ones the tests miss')
    .usage('[options] [path...] [-- test command]')
    .argument('[path...]', 'files or folders (default: the whole project)')
    .option('--min-kill-rate <rate>', 'the bar, from 0 to 1 (default: 0.8)', numberFrom(0, 1, false))
    .option('--cold', "run the project's own command once for each mutant")
    .option('--no-prove', 'do not write proving tests')
    .option('--no-cache', 'ignore earlier results')
    .option('--record <file>', 'also write the signed record to a file');
  withModelFlags(withJailFlags(command))
    .option('--goal <text>', 'what the code must guarantee; it steers the faults that a model plants')
    .option('--pull', 'pull a named Ollama model that is missing, without asking')
    .option(...JSON_FLAG)
    .action(async (paths: string[], flags: Flags) => {
      const { minKillRate, cold, prove, json, record, goal, cache, pull = false } = flags;
      if (record !== undefined) checkWritable(record);
      const request = {
        cwd: process.cwd(),
        paths,
        command: testCommand,
        minKillRate,
        cold,
        prove,
        goal,
        cache,
        settings: { ...settingsFrom(flags), ...modelSettingsFrom(flags) },
        signal,
      };
      const result = await offeringToPull(() => auditWithProgress(request), pull, signal);
      printAudit(result, json);
      if (record !== undefined) writeRecord(record, result);
      process.exitCode = exitCodeOf(result.verdict);
    });
}
