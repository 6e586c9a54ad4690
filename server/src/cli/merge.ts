/** `corral merge`. */
import { realpathSync } from 'node:fs';
import type { Command } from 'commander';
import { merge } from '../commands/merge.ts';
import { findKey, sign } from '../audit/sign.ts';
import { locateRecord, trustedKeys } from '../commands/verify.ts';
import { findRoot } from '../project/root.ts';
import { userSettings } from '../project/user.ts';
import { openRecord } from '../record/record.ts';
import { auditedSources } from '../record/subjects.ts';
import { renderText } from '../report/text.ts';
import { exitCodeOf } from './exit.ts';
import { type Invocation, JSON_FLAG, KEY_FLAG } from './options.ts';
import { checkWritable, RECORD_FLAG, writeRecord } from './record-file.ts';
import { printJson, printWarnings, useColour } from './terminal.ts';

interface Flags {
  key?: string[];
  record?: string;
  json?: boolean;
}

export function addMerge(program: Command, { signal }: Invocation): void {
  program
    .command('merge')
    .description('join the records of all shards into one signed verdict, and apply the bar')
    .argument('<record...>', "each shard's record")
    .option(...KEY_FLAG)
    .option(...RECORD_FLAG)
    .option(...JSON_FLAG)
    .action(async (names: string[], { key, record, json }: Flags) => {
      if (record !== undefined) checkWritable(record);
      const cwd = realpathSync(process.cwd());
      const [root, keys, { tone, timestampAuthority: authority }] = [findRoot(cwd), trustedKeys(key), userSettings({})];
      const { verdict, subjects, commit } = merge(
        names.map((name) => ({ name, record: openRecord(locateRecord(name, cwd, root), keys) })),
      );
      const signing = await sign(verdict, subjects, { root, key: findKey(), authority, signal, commit });
      printWarnings(signing.warnings);
      if (json) printJson(signing.verdict);
      else process.stdout.write(renderText(signing.verdict, { colour: useColour, tone, sources: auditedSources(root, verdict) }));
      if (record !== undefined) writeRecord(record, signing);
      process.exitCode = exitCodeOf(verdict);
    });
}
