/** `corral dismiss`. */
import { realpathSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Command } from 'commander';
import { chosenGaps } from '../commands/check-gaps.ts';
import { readConfig, CONFIG_FILE, withDismissals } from '../project/config.ts';
import { fromDisk } from '../project/files.ts';
import { findRoot } from '../project/root.ts';
import { type Edit, writeEdits } from '../project/writing.ts';
import { dismissalOf } from '../report/dismissal.ts';
import { isHarmless, describeOpinion } from '../report/gaps.ts';
import { printable, count, listOf } from '../report/wording.ts';
import { groupBy } from '../support/collections.ts';
import { Source } from '../syntax/source.ts';
import { UsageError } from '../verdict/refusal.ts';
import { auditsOf } from '../workspace/history.ts';
import { JSON_FLAG } from './options.ts';
import { printJson } from './terminal.ts';

interface Flags {
  harmless?: boolean;
  reason?: string;
  json?: boolean;
}

function dismiss(ids: string[], { harmless, reason, json }: Flags): void {
  if (ids.length === 0 && !harmless) throw new UsageError('Name the gaps to dismiss, or give --harmless.');
  const root = findRoot(realpathSync(process.cwd()));
  const gaps = [...auditsOf(root, ids)]
    .flatMap(([verdict, own]) => chosenGaps(verdict, own))
    .filter((gap) => !harmless || isHarmless(gap));
  const edits = [...groupBy(gaps, ({ file }) => readConfig(root, dirname(join(root, file))).folder)].map(
    ([folder, own]): Edit => {
      const dismissals = own.flatMap(({ id, members }) =>
        members.map((mutant) => {
          const why = reason?.trim() || (mutant.opinion?.harmless && describeOpinion(mutant.opinion));
          if (!why) throw new UsageError(`Say why gap ${id} needs no test, with --reason.`);
          return dismissalOf(mutant, why);
        }),
      );
      const path = posix.join(folder, CONFIG_FILE);
      const before = fromDisk(root)(path);
      const text = withDismissals(before?.text, dismissals);
      return { before, after: new Source(path, before ? before.encode(text) : Buffer.from(text)) };
    },
  );
  writeEdits(root, edits);
  const files = edits.map(({ after }) => after.path);
  if (json) printJson({ gaps: gaps.map(({ id }) => id), files });
  else if (gaps.length === 0) console.log('No model has called any of those gaps harmless.');
  else
    console.log(
      printable(
        `Dismissed ${count(gaps.length, 'gap')} in ${listOf(files)}. The next audit leaves those faults out of the grade.\nA pull request that adds a dismissal needs a reviewer's approval.`,
      ),
    );
}

export function addDismiss(program: Command): void {
  program
    .command('dismiss')
    .description('leave gaps out of the grade, with a reason that goes into corral.json')
    .argument('[gap...]', 'ids of gaps')
    .option('--harmless', 'the gaps that a model thinks harmless, each with its reason')
    .option('--reason <text>', "why no test need notice them (default: the model's reason)")
    .option(...JSON_FLAG)
    .action(dismiss);
}
