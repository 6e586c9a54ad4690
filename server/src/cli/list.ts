/** `corral list`. */
import type { Command } from 'commander';
import { NOISE_KINDS } from '../languages/noise.ts';
import { listed, plant } from '../mutation/plant.ts';
import { openProject } from '../project/project.ts';
import { count, describeChange, printable } from '../report/wording.ts';
import { groupBy } from '../support/collections.ts';
import { ALL_FAULTS_FLAG, JSON_FLAG } from './options.ts';
import { printJson } from './terminal.ts';

export function addList(program: Command): void {
  program
    .command('list')
    .description('list the mutants and the skipped files, and run nothing')
    .argument('[path...]', 'files or folders (default: the whole project)')
    .option(...ALL_FAULTS_FLAG)
    .option(...JSON_FLAG)
    .action(async (paths: string[], { json, allFaults }: { json?: boolean; allFaults?: boolean }) => {
      const project = openProject(process.cwd(), paths);
      const planting = await plant(project.subjects.map((each) => ({ ...each, plantsNoise: allFaults })));
      const files = planting.files.map(({ source: { path, sha256 } }) => ({ path, sha256 }));
      const skipped = [...project.skipped, ...planting.skipped];
      const mutants = planting.files.flatMap((file) => file.mutants.map(listed));
      const left = groupBy(
        planting.files.flatMap((file) => file.noise),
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
        `${count(mutants.length, 'mutant')} in ${count(files.length, 'file')}.`,
      ];
      console.log(printable(lines.join('\n')));
    });
}
