/** `corral check`. */
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { type CheckedGap, checkGaps, describePartial } from '../commands/check-gaps.ts';
import { readConfig } from '../project/config.ts';
import { gapsIn } from '../report/gaps.ts';
import { renderReason } from '../report/parts.ts';
import { count, printable } from '../report/wording.ts';
import { nameIn } from '../verdict/test-id.ts';
import { auditsOf } from '../workspace/history.ts';
import { EXIT } from './exit.ts';
import { requestHere, type Invocation, type JailFlags, JSON_FLAG, withJailFlags } from './options.ts';
import { colours as c, printJson, withProgress } from './terminal.ts';

/** `line` is where the verdict pointed. */
function renderGap(gap: CheckedGap, line: number, root: string): string {
  const { id, file, state, message, killedBy, open } = gap;
  const { dismissed = [] } = readConfig(root, dirname(join(root, file)));
  const isDismissed = open.every((mutant) => dismissed.some((each) => each.id === mutant));
  const [killer] = killedBy;
  const word = state === 'closed' ? c.green(state) : c.yellow(state);
  const detail = {
    closed: `Caught by ${killer ? `"${nameIn(killer)}"` : 'the tests'}.`,
    open: isDismissed ? 'It is dismissed, not caught. The next audit leaves it out.' : (describePartial(gap) ?? message),
    changed: 'Its code has changed, so audit it again.',
    unmeasured: 'It could not be tried.',
  }[state];
  return `${printable(`${file}:${line}`)} ${word}, gap ${id}\n  ${printable(detail)}`;
}

export function addCheck(program: Command, invocation: Invocation): void {
  const declared = program
    .command('check')
    .description("try the last audit's gaps against the tests as they now stand")
    .usage('[options] [gap...] [-- test command]')
    .argument('[gap...]', 'ids of gaps (default: all)');
  withJailFlags(declared)
    .option(...JSON_FLAG)
    .action(async (ids: string[], flags: JailFlags & { json?: boolean }) => {
      const request = requestHere(flags, invocation);
      const audits = auditsOf(request.root, ids);
      const checked = await withProgress((emit) => checkGaps(audits, request, emit));
      const partial = [...audits.keys()].some((verdict) => verdict.partial);
      const result = { ...checked, ...(partial && { partial }) };
      process.exitCode = result.closed ? EXIT.done : EXIT.needsReview;
      if (flags.json) return printJson(result);
      const { gaps, changed, refusals, notes } = result;
      const closed = gaps.filter(({ state }) => state === 'closed').length;
      const spots = new Map([...audits.keys()].flatMap(gapsIn).map(({ id, spot }) => [id, spot]));
      const lines = [
        ...[...refusals, ...notes].flatMap((reason) => renderReason(reason, c)),
        ...gaps.map((gap) => renderGap(gap, (spots.get(gap.id) ?? gap.location).start.line, request.root)),
        ...changed.map((path) => printable(`${path} has changed since the audit.`)),
        gaps.length === 0
          ? 'The last audit left no gap.'
          : `${closed} of ${count(gaps.length, 'gap')} closed. Nothing was signed.`,
        ...(partial ? ['That audit was partial, so there may be more gaps. Audit again to go on from there.'] : []),
      ];
      console.log(lines.join('\n'));
    });
}
