/** `corral prove`. */
import type { Command } from 'commander';
import { type Signing, findKey, sign } from '../audit/sign.ts';
import { chosenGaps, type GapRequest, requestAbout } from '../commands/check-gaps.ts';
import { seekProofs, withProofs } from '../commands/prove.ts';
import { fromDisk } from '../project/files.ts';
import { saveLastAudit } from '../project/last-audit.ts';
import { userSettings } from '../project/user.ts';
import { BY_SEARCH } from '../proof/drafts.ts';
import { auditedSources } from '../record/subjects.ts';
import { renderText } from '../report/text.ts';
import { UsageError, Refusal } from '../verdict/refusal.ts';
import type { Verdict, JudgedMutant } from '../verdict/verdict.ts';
import { auditsOf } from '../workspace/history.ts';
import { recordAt } from '../workspace/memory.ts';
import { type ModelFlags, withModelFlags, modelSettingsFrom, offeringToPull, suggestWriter } from './models.ts';
import {
  type JailFlags,
  type Invocation,
  THOROUGH_FLAG,
  VERBOSE_FLAG,
  withJailFlags,
  JSON_FLAG,
  settingsFrom,
  requestHere,
} from './options.ts';
import { withProgress, printWarnings, printJson, useColour } from './terminal.ts';

interface Flags extends JailFlags, ModelFlags {
  thorough?: boolean;
  verbose?: boolean;
  pull?: boolean;
  cache: boolean;
  json?: boolean;
}

/** With a writer, a gap that has only the built-in search's proof is worth asking about too. */
function mutantsToProve(verdict: Verdict, ids: string[]): JudgedMutant[] {
  const byModel = new Set(verdict.proofs.filter(({ author }) => author !== BY_SEARCH).map(({ id }) => id));
  const members = chosenGaps(verdict, ids).flatMap((gap) => gap.members);
  return ids.length > 0 ? members : members.filter(({ proof = '' }) => !byModel.has(proof));
}

async function proveAudit(verdict: Verdict, ids: string[], request: GapRequest, flags: Flags): Promise<Signing> {
  const { root, settings, signal } = request;
  const mutants = mutantsToProve(verdict, ids);
  if (mutants.length === 0) return { verdict, warnings: [] };
  const changed = verdict.files.find(
    ({ path, sha256 }) => mutants.some(({ file }) => file === path) && fromDisk(root)(path)?.sha256 !== sha256,
  );
  if (changed) throw new UsageError(`${changed.path} has changed since the audit. Audit it again.`);

  const record = recordAt(verdict.provenance?.sequence ?? 0);
  const key = findKey();
  const asked = { ...requestAbout(verdict, mutants, request), mutants, verdicts: [verdict], isGraded: true };
  const found = await withProgress((emit) =>
    seekProofs({ ...asked, seating: { cache: flags.cache }, thorough: flags.thorough }, emit),
  );
  const [refusal] = found.refusals;
  if (refusal) throw new Refusal(refusal.code, refusal.message, refusal.output);
  const proven = { ...withProofs(verdict, found), provenance: undefined };
  const signer = { root, key, authority: settings.timestampAuthority, signal, commit: verdict.provenance?.commit ?? null };
  if (record) return sign(proven, record.subjects, signer);
  saveLastAudit(root, proven);
  return { verdict: proven, warnings: [] };
}

export function addProve(program: Command, invocation: Invocation): void {
  const command = program
    .command('prove')
    .description("write and prove tests for the last audit's gaps, without auditing again")
    .usage('[options] [gap...] [-- test command]')
    .argument('[gap...]', 'ids of gaps (default: all)')
    .option(...THOROUGH_FLAG)
    .option(...VERBOSE_FLAG)
    .option('--no-cache', 'ask the model again, even a question that it has answered')
    .option('--pull', 'pull a named Ollama model that is missing, without asking');
  withModelFlags(withJailFlags(command))
    .option(...JSON_FLAG)
    .action(async (ids: string[], flags: Flags) => {
      const settings = userSettings({ ...settingsFrom(flags), ...modelSettingsFrom(flags) });
      const request = { ...requestHere(flags, invocation), settings };
      const audits = auditsOf(request.root, ids);
      if (audits.size > 1) throw new UsageError('Those gaps are from several audits. Prove those of one at a time.');
      for (const [audited, own] of audits) {
        const work = (): Promise<Signing> => proveAudit(audited, own, request, flags);
        const { verdict, warnings } = await offeringToPull(work, flags.pull ?? false, invocation.signal);
        printWarnings(warnings);
        if (flags.json) return printJson(verdict);
        const options = {
          colour: useColour,
          tone: settings.tone,
          sources: auditedSources(request.root, verdict),
          verbose: flags.verbose,
          nextStep: await suggestWriter(verdict, settings, invocation.signal),
        };
        process.stdout.write(`\n${renderText(verdict, options)}`);
      }
    });
}
