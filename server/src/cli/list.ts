/** `corral list`. */
import type { Command } from 'commander';
import { listed, plant } from '../mutation/plant.ts';
import { openProject } from '../project/project.ts';
import { count, describeChange, printable } from '../report/wording.ts';
import { JSON_FLAG } from './options.ts';
import { printJson } from './terminal.ts';

export function addList(program: Command): void {
  program
    .command('list')
    .description('list the mutants and the skipped files, and run nothing')
    .argument('[path...]', 'files or folders (default: the whole project)')
    .option(...JSON_FLAG)
    .action(async (paths: string[], { json }: { json?: boolean }) => {
      const project = openProject(process.cwd(), paths);
      const planting = await plant(project.subjects);
      const files = planting.files.map(({ source: { path, sha256 } }) => ({ path, sha256 }));
      const skipped = [...project.skipped, ...planting.skipped];
      const mutants = planting.files.flatMap((file) => file.mutants.map(listed));
      if (json) return printJson({ schemaVersion: 1, files, skipped, mutants });
      const lines = [
        ...mutants.map(
          (each) => `${each.id}  ${each.file}:${each.location.start.line}:${each.location.start.column}  ${describeChange(each)}`,
        ),
        ...skipped.map(({ path, reason }) => `skipped  ${path}: ${reason}`),
        `${count(mutants.length, 'mutant')} in ${count(files.length, 'file')}.`,
      ];
      console.log(printable(lines.join('\n')));
    });
}
