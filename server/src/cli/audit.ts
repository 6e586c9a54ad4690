/** `corral audit`. */
import type { Command } from 'commander';
import { type Audit, audit, type AuditRequest } from '../audit/audit.ts';
import { renderText } from '../report/text.ts';
import { exitCodeOf } from './exit.ts';
import { type Invocation, type JailFlags, JSON_FLAG, numberFrom, settingsFrom, withJailFlags } from './options.ts';
import { printJson, Progress, useColour } from './terminal.ts';

interface Flags extends JailFlags {
  json?: boolean;
  minKillRate?: number;
  cold?: boolean;
  prove: boolean;
}

export async function auditWithProgress(request: AuditRequest): Promise<Audit> {
  const progress = new Progress();
  try {
    return await audit(request, (event) => progress.show(event));
  } finally {
    progress.end();
  }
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
    .option('--no-cache', 'ignore earlier results');
  withJailFlags(command)
    .option(...JSON_FLAG)
    .action(async (paths: string[], flags: Flags) => {
      const { minKillRate, cold, prove, json } = flags;
      const request = {
        cwd: process.cwd(),
        paths,
        command: testCommand,
        minKillRate,
        cold,
        prove,
        settings: settingsFrom(flags),
        signal,
      };
      const result = await auditWithProgress(request);
      printAudit(result, json);
      process.exitCode = exitCodeOf(result.verdict);
    });
}
