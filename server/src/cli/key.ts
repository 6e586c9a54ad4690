/** `corral key`. */
import type { Command } from 'commander';
import { findKey } from '../audit/sign.ts';
import { pemOf } from '../record/key.ts';
import { UsageError } from '../verdict/refusal.ts';
import { JSON_FLAG } from './options.ts';
import { printJson } from './terminal.ts';

export function addKey(program: Command): void {
  program
    .command('key')
    .description('print the public key that verifies your records')
    .option(...JSON_FLAG)
    .action(({ json }: { json?: boolean }) => {
      const key = findKey();
      if (typeof key === 'string')
        throw new UsageError(`No key could be stored (${key}). Point CORRAL_HOME at a folder that can be written.`);
      if (json) printJson({ keyid: key.publicKey.id, publicKey: pemOf(key.publicKey) });
      else process.stdout.write(pemOf(key.publicKey));
    });
}
