/** `corral apply`. */
import { realpathSync } from 'node:fs';
import type { Command } from 'commander';
import { createTwoFilesPatch } from 'diff';
import { fromDisk } from '../project/files.ts';
import { findRoot } from '../project/root.ts';
import { type Edit, writeEdits } from '../project/writing.ts';
import { checkUnchanged, editsFor, proofsOf } from '../proof/apply.ts';
import { gapsIn } from '../report/gaps.ts';
import { count } from '../report/wording.ts';
import { auditsOf } from '../workspace/history.ts';
import { JSON_FLAG } from './options.ts';
import { printJson } from './terminal.ts';

function diffOf({ before, after }: Edit): string {
  return createTwoFilesPatch(before ? `a/${after.path}` : '/dev/null', `b/${after.path}`, before?.text ?? '', after.text).replace(
    /^=+\n/,
    '',
  );
}

export function addApply(program: Command): void {
  program
    .command('apply')
    .description("write the last audit's proving tests into the project")
    .argument('[id...]', 'ids of gaps or of missed mutants (default: all that have a proof)')
    .option('--dry-run', 'print the changes as a diff, and write nothing')
    .option(...JSON_FLAG)
    .action(async (ids: string[], { dryRun = false, json }: { dryRun?: boolean; json?: boolean }) => {
      const root = findRoot(realpathSync(process.cwd()));
      const proofs = [...auditsOf(root, ids)].flatMap(([verdict, own]) => {
        const wanted = proofsOf({ ...verdict, gaps: gapsIn(verdict) }, own);
        checkUnchanged(root, verdict, wanted);
        return wanted;
      });
      const edits = await editsFor(root, proofs, fromDisk(root));
      if (!dryRun) writeEdits(root, edits);
      if (json)
        printJson({ dryRun, files: edits.map((edit) => ({ path: edit.after.path, created: !edit.before, diff: diffOf(edit) })) });
      else if (edits.length === 0)
        console.error(proofs.length > 0 ? 'Every proving test is already in place.' : 'The last audit wrote no proving test.');
      else if (dryRun) process.stdout.write(edits.map(diffOf).join(''));
      else {
        for (const { before, after } of edits) console.log(`${before ? 'Updated' : 'Created'} ${after.path}`);
        console.log(
          `${count(proofs.length, 'proving test')} in place. Each pins what the code does today: check that this is what you intend.`,
        );
      }
    });
}
