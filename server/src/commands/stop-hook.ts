/** What a coding agent is told as it is about to stop: the gaps of the uncommitted change that it has not yet heard of. */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { audit } from '../audit/audit.ts';
import { textOrNothing } from '../jail/paths.ts';
import { languageOf } from '../languages/registry.ts';
import { fromDisk } from '../project/files.ts';
import { commitOf, uncommittedIn } from '../project/git.ts';
import { findRoot } from '../project/root.ts';
import { userFolders, writePrivateJson } from '../project/user.ts';
import { gapsIn, messageOfGap, type ShownGap } from '../report/gaps.ts';
import { count, printable } from '../report/wording.ts';
import { attempt, parseJson } from '../support/attempt.ts';
import { shortId } from '../support/hash.ts';
import { hasNoChange, OBJECTIONS_TO_A_CHANGE } from '../verdict/grading.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Verdict } from '../verdict/verdict.ts';

/** With the grace that an audit gives to the runs under way, this ends it within 80 seconds. */
const BUDGET_SECONDS = 64;
const MOST_GAPS = 10;
const NO_MODELS = { mutantModel: 'off', writerModel: 'off', criticModel: 'off' };

/** What is remembered of one project since its last commit. */
class Memory {
  private readonly folder: string;

  constructor(root: string, commit: string) {
    const parent = join(userFolders().state, 'stops', shortId(root));
    this.folder = join(parent, commit);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (const older of readdirSync(parent).filter((name) => name !== commit))
      rmSync(join(parent, older), { recursive: true, force: true });
  }

  /** True once for each change. An editor may start both its own hook and Claude Code's at the same moment. */
  claim(change: string): boolean {
    const create = (): true => {
      writeFileSync(join(this.folder, change), '', { flag: 'wx' });
      return true;
    };
    return attempt(create) ?? false;
  }

  release(change: string): void {
    rmSync(join(this.folder, change), { force: true });
  }

  get told(): string[] {
    return z.array(z.string()).safeParse(parseJson(textOrNothing(join(this.folder, 'told.json')))).data ?? [];
  }

  set told(ids: string[]) {
    writePrivateJson(join(this.folder, 'told.json'), ids);
  }
}

function messageFor(gaps: ShownGap[], objections: string[], { partial }: Verdict): string {
  const lines = gaps.slice(0, MOST_GAPS).map((gap) => `- ${gap.id} ${gap.file}:${gap.spot.start.line} ${messageOfGap(gap)}`);
  const found = `Corral planted faults in the uncommitted change, and found ${count(gaps.length, 'gap')} in its tests:`;
  return printable(
    [
      ...objections,
      ...(gaps.length > 0 ? [found, ...lines] : []),
      ...(gaps.length > MOST_GAPS ? [`- and ${gaps.length - MOST_GAPS} more`] : []),
      ...(partial ? ['It ran out of time, so there may be others.'] : []),
      "Corral's `gaps` tool has all that you need to write the tests, and its `check` tool judges them. In a shell, those are `corral show --verbose` and `corral check`.",
      'Do not change the source to close a gap. If one is not worth a test, or is in code that you did not write, tell the user so and stop.',
    ].join('\n'),
  );
}

/** Undefined where there is nothing new to say. Throws where the change could not be audited. */
export async function wordBeforeStopping(folder: string, signal: AbortSignal): Promise<string | undefined> {
  const root = findRoot(folder);
  const commit = await commitOf(root);
  const paths = commit ? (await uncommittedIn(root)).filter((path) => languageOf(path)) : [];
  if (!commit || paths.length === 0) return undefined;
  const change = shortId(...paths.flatMap((path) => [path, fromDisk(root)(path)?.sha256 ?? null]));
  const memory = new Memory(root, commit);
  if (!memory.claim(change)) return undefined;

  const request = { cwd: root, paths: [], since: 'HEAD', budget: BUDGET_SECONDS, prove: false, settings: NO_MODELS, signal };
  const { verdict } = await audit(request, () => undefined).finally(() => signal.aborted && memory.release(change));
  const [reason] = verdict.reasons;
  if (signal.aborted || hasNoChange(verdict)) return undefined;
  if (verdict.status === 'inconclusive' && !verdict.partial && reason && !verdict.gaps?.length)
    throw new Refusal(reason.code, reason.message);

  const { told } = memory;
  const gaps = gapsIn(verdict).filter(({ mutants }) => mutants.some((id) => !told.includes(id)));
  const objections = verdict.reasons.filter(
    ({ code, message }) => OBJECTIONS_TO_A_CHANGE.includes(code) && !told.includes(message),
  );
  const messages = objections.map(({ message }) => message);
  memory.told = [...told, ...gaps.flatMap(({ mutants }) => mutants), ...messages];
  return gaps.length + messages.length > 0 ? messageFor(gaps, messages, verdict) : undefined;
}
