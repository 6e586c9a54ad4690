/** `corral show`. */
import { realpathSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { locateRecord, trustedKeys } from '../audit/verify.ts';
import { findRoot } from '../project/root.ts';
import { userSettings } from '../project/user.ts';
import { openRecord } from '../record/record.ts';
import { auditedSources } from '../record/subjects.ts';
import { renderText } from '../report/text.ts';
import { JSON_FLAG, KEY_FLAG } from './options.ts';
import { printJson, useColour } from './terminal.ts';

const FORMATS = ['text', 'json'] as const;

interface Flags {
  format: (typeof FORMATS)[number];
  key?: string[];
  json?: boolean;
}

export function addShow(program: Command): void {
  program
    .command('show')
    .description('render a record from its verified payload')
    .argument('[record]', "a record's file, or its number in the ledger (default: the last)")
    .addOption(new Option('--format <format>', 'how to render it').choices(FORMATS).default('text'))
    .option(...KEY_FLAG)
    .option(...JSON_FLAG)
    .action((given: string | undefined, { format, key, json }: Flags) => {
      const cwd = realpathSync(process.cwd());
      const root = findRoot(cwd);
      const { verdict } = openRecord(locateRecord(given, cwd, root), trustedKeys(key));
      if (json || format === 'json') return printJson(verdict);
      const options = { colour: useColour, tone: userSettings({}).tone, sources: auditedSources(root, verdict) };
      process.stdout.write(renderText(verdict, options));
    });
}
