/** `corral apply`. */
import type { Command } from 'commander';
import { createTwoFilesPatch } from 'diff';
import type { Emit } from '../audit/events.ts';
import { type GapRequest, requestAbout } from '../commands/check-gaps.ts';
import { type Holding, proofsThatHold } from '../commands/holding.ts';
import { fromDisk } from '../project/files.ts';
import { type Edit, writeEdits } from '../project/writing.ts';
import { editsFor, proofsOf } from '../proof/apply.ts';
import { gapsIn } from '../report/gaps.ts';
import { count } from '../report/wording.ts';
import { UsageError } from '../verdict/refusal.ts';
import { auditsOf } from '../workspace/history.ts';
import { EXIT } from './exit.ts';
import { type JailFlags, type Invocation, requestHere, withJailFlags, JSON_FLAG } from './options.ts';
import { withProgress, printWarnings, printJson } from './terminal.ts';

function diffOf({ before, after }: Edit): string {
  return createTwoFilesPatch(before ? `a/${after.path}` : '/dev/null', `b/${after.path}`, before?.text ?? '', after.text).replace(
    /^=+\n/,
    '',
  );
}

interface Flags extends JailFlags {
  dryRun?: boolean;
  json?: boolean;
}

async function holdingProofs(ids: string[], request: GapRequest, emit: Emit): Promise<Holding> {
  const all: Holding = { proofs: [], needless: [], refusals: [] };
  for (const [verdict, own] of auditsOf(request.root, ids)) {
    const wanted = proofsOf({ ...verdict, gaps: gapsIn(verdict) }, own);
    const mutants = verdict.mutants.filter(({ id }) => wanted.some(({ kills }) => kills.includes(id)));
    const { proofs, needless, refusals } = await proofsThatHold(
      wanted,
      request,
      () => requestAbout(verdict, mutants, request),
      emit,
    );
    all.proofs.push(...proofs);
    all.needless.push(...needless);
    all.refusals.push(...refusals);
  }
  return all;
}

async function apply(ids: string[], flags: Flags, invocation: Invocation): Promise<void> {
  const { dryRun = false, json } = flags;
  const request = requestHere(flags, invocation);
  const { proofs, needless, refusals } = await withProgress((emit) => holdingProofs(ids, request, emit));
  if (proofs.length === 0 && refusals.length > 0)
    throw new UsageError([...refusals, 'Nothing was written. Audit it again.'].join('\n'));
  const edits = await editsFor(request.root, proofs, fromDisk(request.root));
  if (!dryRun) writeEdits(request.root, edits);
  printWarnings(refusals.map((refusal) => `${refusal} It was left out.`));
  if (refusals.length > 0) process.exitCode = EXIT.needsReview;

  if (json) {
    const files = edits.map((edit) => ({ path: edit.after.path, created: !edit.before, diff: diffOf(edit) }));
    printJson({ dryRun, files, refused: refusals });
  } else if (edits.length === 0)
    console.error(
      proofs.length + needless.length > 0
        ? 'Every proving test is already in place.'
        : 'The last audit wrote no proving test. Have a model write them with `corral prove --writer-model NAME`, or search longer with `corral audit --thorough`.',
    );
  else if (dryRun) process.stdout.write(edits.map(diffOf).join(''));
  else {
    for (const { before, after } of edits) console.log(`${before ? 'Updated' : 'Created'} ${after.path}`);
    console.log(
      `${count(proofs.length, 'proving test')} in place. Each pins what the code does today: check that this is what you intend.`,
    );
  }
}

export function addApply(program: Command, invocation: Invocation): void {
  const command = program
    .command('apply')
    .description("write the last audit's proving tests into the project")
    .usage('[options] [id...] [-- test command]')
    .argument('[id...]', 'ids of gaps or of missed mutants (default: all that have a proof)')
    .option('--dry-run', 'print the changes as a diff, and write nothing');
  withJailFlags(command)
    .option(...JSON_FLAG)
    .action((ids: string[], flags: Flags) => apply(ids, flags, invocation));
}
