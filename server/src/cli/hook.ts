/** `corral hook stop`. It always exits with 0, since an agent takes other codes for an order to go on. */
import { realpathSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import * as z from 'zod';
import { wordBeforeStopping } from '../commands/stop-hook.ts';
import { printable } from '../report/wording.ts';
import { parseJson } from '../support/attempt.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import type { Invocation } from './options.ts';

/** An audit ends itself before this, unless it is stuck outside the tests. */
const LONGEST_MS = 86_000;

const inputSchema = z.object({
  cwd: z.string().optional(),
  hook_event_name: z.string().optional(),
  /** The agent is still at work because of a stop hook. */
  stop_hook_active: z.boolean().optional(),
  /** VS Code and Gemini CLI give this. */
  timestamp: z.unknown().optional(),
  /** Cursor gives these three. */
  workspace_roots: z.array(z.string()).optional(),
  loop_count: z.number().optional(),
  status: z.string().optional(),
});
type Input = z.infer<typeof inputSchema>;

/** The input says whose format is wanted, since the editors also run the hooks that were set up for Claude Code. */
function replyTo(input: Input, reason: string): object {
  const block = { decision: 'block', reason };
  if (input.workspace_roots) return { followup_message: reason };
  if (input.hook_event_name === 'AfterAgent') return { decision: 'deny', reason };
  return input.timestamp === undefined ? block : { ...block, hookSpecificOutput: { hookEventName: 'Stop', ...block } };
}

async function stop(signal: AbortSignal): Promise<void> {
  const input = process.stdin.isTTY ? {} : inputSchema.safeParse(parseJson(await text(process.stdin))).data;
  if (!input) throw new UsageError("Its standard input is not a stop hook's JSON.");
  if (input.stop_hook_active || input.loop_count || (input.status ?? 'completed') !== 'completed') return;
  const word = await wordBeforeStopping(realpathSync(input.workspace_roots?.[0] ?? input.cwd ?? '.'), signal);
  if (word) console.log(JSON.stringify(replyTo(input, word)));
}

export function addHook(program: Command, { signal }: Invocation): void {
  program
    .command('hook')
    .description('the hooks that corral setup gives to a coding agent')
    .command('stop')
    .description('audit the uncommitted change, and tell the agent its gaps')
    .action(async () => {
      setTimeout(() => process.exit(0), LONGEST_MS).unref();
      await stop(signal).catch((error: unknown) => {
        console.error(printable(`corral: The change was not audited. ${messageOf(error)}`));
      });
    });
}
