/** `corral verify`. */
import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { Command } from 'commander';
import { type Replay, replay } from '../commands/replay.ts';
import { locateRecord, trustedKeys, type Verification, verify } from '../commands/verify.ts';
import { findRoot } from '../project/root.ts';
import { userSettings } from '../project/user.ts';
import { openRecord } from '../record/record.ts';
import { renderHeadline, renderReason, renderRows } from '../report/parts.ts';
import { describeAnchor, describeSubjects, isCurrent, provenanceRows } from '../report/record.ts';
import { count, printable } from '../report/wording.ts';
import { BadRecord } from '../verdict/refusal.ts';
import { EXIT } from './exit.ts';
import { type Invocation, type JailFlags, JSON_FLAG, KEY_FLAG, settingsFrom, withJailFlags } from './options.ts';
import { colours as c, printJson, withProgress } from './terminal.ts';

interface Flags extends JailFlags {
  key?: string[];
  tsaCert?: string;
  replay?: boolean;
  current?: boolean;
  json?: boolean;
}

function render({ record, isOwnKey, anchor, files }: Verification, holds: boolean): string[] {
  const signer = `${isOwnKey ? 'your own key' : 'the given key'}, ${record.signer.id}`;
  return [
    holds
      ? `${c.bold(c.green('Verified'))}: signed by ${signer}.`
      : `${c.bold(c.red('Failed'))}, though it was signed by ${signer}.`,
    ...renderRows([...provenanceRows(record.verdict), ['Anchor', describeAnchor(anchor)], ['Files', describeSubjects(files)]]),
    renderHeadline(record.verdict, c),
  ];
}

function renderReplay({ mutants, proofs, differences, refusals }: Replay): string[] {
  const result =
    differences.length > 0 ? count(differences.length, 'outcome differs', 'outcomes differ') : 'every outcome is as recorded';
  return [
    mutants > 0 ? `Replayed ${count(mutants, 'mutant')} and ${count(proofs, 'proof')}: ${result}.` : 'Nothing could be replayed.',
    ...differences.map(({ mutant, file, line, recorded, replayed, reason }) =>
      printable(`  ${file}:${line} ${mutant} was ${recorded}, and is now ${replayed}${reason ? `: ${reason}` : ''}`),
    ),
    ...refusals.flatMap((reason) => renderReason(reason, c)),
  ];
}

function exitCodeFor({ anchor, files }: Verification, replayed: Replay | undefined, flags: Flags): number {
  const isUnanchored = anchor.state === 'invalid' || (flags.tsaCert !== undefined && anchor.state !== 'anchored');
  const differs = replayed?.differences.length || replayed?.refusals.some(({ code }) => code === 'source-changed');
  if (isUnanchored || differs || (flags.current && !files.every(isCurrent))) return EXIT.needsReview;
  return replayed?.refusals.length ? EXIT.inconclusive : EXIT.done;
}

async function run(given: string, flags: Flags, { testCommand: command, signal }: Invocation): Promise<void> {
  const cwd = realpathSync(process.cwd());
  const [root, settings] = [findRoot(cwd), settingsFrom(flags)];
  const record = openRecord(locateRecord(given, cwd, root), trustedKeys(flags.key));
  const verification = await verify(record, root, flags.tsaCert ?? userSettings({}).timestampCertificate);
  const request = { root, folder: relative(root, cwd) || '.', command, settings, signal };
  const replayed = flags.replay ? await withProgress((emit) => replay(record, request, emit)) : undefined;
  process.exitCode = exitCodeFor(verification, replayed, flags);
  const verified = process.exitCode === EXIT.done;
  if (!flags.json)
    return console.log([...render(verification, verified), ...(replayed ? renderReplay(replayed) : [])].join('\n'));
  const { anchor, files, isOwnKey } = verification;
  const { status, killRate, protection, provenance, run: how, producedBy } = record.verdict;
  const signer = { keyid: record.signer.id, isOwnKey };
  const found = { status, killRate, protection, provenance, run: how, producedBy };
  printJson({ verified, signer, hash: record.hash, ...found, anchor, current: files.every(isCurrent), files, replay: replayed });
}

export function addVerify(program: Command, invocation: Invocation): void {
  const command = program
    .command('verify')
    .description('check a signed record, offline')
    .argument('<record>', "a record's file, or its number in the ledger")
    .option(...KEY_FLAG)
    .option('--tsa-cert <file>', 'fail unless a timestamp authority with this certificate anchored the record')
    .option('--current', 'fail unless the files here are the ones audited')
    .option('--replay', 'run its mutants and proofs again, and report each outcome that differs');
  withJailFlags(command)
    .option(...JSON_FLAG)
    .action((given: string, flags: Flags) =>
      run(given, flags, invocation).catch((error: unknown) => {
        if (flags.json && error instanceof BadRecord)
          printJson({ verified: false, error: { code: error.code, message: error.message } });
        throw error;
      }),
    );
}
