/** `corral list`. */
import type { Command } from 'commander';
import { plantChosen } from '../audit/choose.ts';
import { openScope } from '../audit/open.ts';
import { NOISE_KINDS } from '../languages/noise.ts';
import { listed } from '../mutation/plant.ts';
import { count, describeChange, printable } from '../report/wording.ts';
import { groupBy } from '../support/collections.ts';
import { PATHS_ARGUMENT, FUNCTION_FLAG, SINCE_FLAG, ALL_FAULTS_FLAG, JSON_FLAG } from './options.ts';
import { printJson } from './terminal.ts';

interface Flags {
  function?: string[];
  since?: string;
  allFaults?: boolean;
  json?: boolean;
}

export function addList(program: Command): void {
  program
    .command('list')
    .description('list the mutants and the skipped files, and run nothing')
    .argument(...PATHS_ARGUMENT)
    .option(...FUNCTION_FLAG)
    .option(...SINCE_FLAG)
    .option(...ALL_FAULTS_FLAG)
    .option(...JSON_FLAG)
    .action(async (paths: string[], { json, allFaults, since, function: functionNames }: Flags) => {
      const scope = { cwd: process.cwd(), paths, allFaults, since, functionNames };
      const planting = await plantChosen(await openScope(scope), scope);
      const files = planting.files.map(({ source: { path, sha256 } }) => ({ path, sha256 }));
      const { skipped } = planting;
      const mutants = planting.files.flatMap((file) => file.mutants.map(listed));
      const left = groupBy(
        planting.files.flatMap((file) => (file.isPartial ? [] : file.noise)),
        (kind) => kind,
      );
      const noise = [...left].map(([kind, { length }]) => ({ kind, count: length }));
      if (json) return printJson({ schemaVersion: 1, files, skipped, mutants, noise });
      const lines = [
        ...mutants.map(
          (each) => `${each.id}  ${each.file}:${each.location.start.line}:${each.location.start.column}  ${describeChange(each)}`,
        ),
        ...skipped.map(({ path, reason }) => `skipped  ${path}: ${reason}`),
        ...noise.map((each) => `noise  ${count(each.count, 'fault')} in ${NOISE_KINDS[each.kind]}`),
        `${count(mutants.length, 'fault')} in ${count(files.length, 'file')}.`,
      ];
      console.log(printable(lines.join('\n')));
    });
}
