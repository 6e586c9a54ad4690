/** `corral doctor`. */
import type { Command } from 'commander';
import { type Check, doctor } from '../commands/doctor.ts';
import { renderCheck } from '../report/parts.ts';
import { EXIT } from './exit.ts';
import { type ModelFlags, modelSettingsFrom, withModelFlags } from './models.ts';
import { type Invocation, type JailFlags, JSON_FLAG, settingsFrom, withJailFlags } from './options.ts';
import { printJson, useColour } from './terminal.ts';

export function addDoctor(program: Command, { testCommand, signal }: Invocation): void {
  const command = program
    .command('doctor')
    .description('check the jail, the toolchains, the test command and the models')
    .argument('[path]', 'a file or folder (default: the whole project)');
  withModelFlags(withJailFlags(command))
    .option(...JSON_FLAG)
    .action(async (path: string | undefined, flags: JailFlags & ModelFlags & { json?: boolean }) => {
      const checks: Check[] = [];
      const request = {
        cwd: process.cwd(),
        paths: path ? [path] : [],
        command: testCommand,
        settings: { ...settingsFrom(flags), ...modelSettingsFrom(flags) },
        signal,
      };
      await doctor(request, (check) => {
        checks.push(check);
        if (!flags.json) console.log(renderCheck(check, useColour));
      });
      const ok = checks.every(({ state }) => state !== 'fault');
      if (flags.json) printJson({ ok, checks });
      process.exitCode = ok ? EXIT.done : EXIT.needsReview;
    });
}
