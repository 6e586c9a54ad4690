/** `corral pin`. */
import type { Command } from 'commander';
import { pin } from '../commands/pin.ts';
import { count, printable } from '../report/wording.ts';
import { JSON_FLAG } from './options.ts';
import { printJson } from './terminal.ts';

export function addPin(program: Command): void {
  program
    .command('pin')
    .description('pin the test files, their helpers and their configuration, so that a change to them needs review')
    .argument('[path...]', 'more files or folders to pin from now on')
    .option(...JSON_FLAG)
    .action((paths: string[], { json }: { json?: boolean }) => {
      const pinning = pin(process.cwd(), paths);
      if (json) return printJson(pinning);
      for (const { path, change } of pinning.changes) console.log(`  ${change.padEnd(8)} ${printable(path)}`);
      console.log(`Pinned ${count(Object.keys(pinning.pins).length, 'file')} in ${printable(pinning.file)}. Commit it.`);
    });
}
