/** The outer loop of a runner whose own process may run switched code. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SentReady, SentReply } from '../../server/src/runner/protocol.ts';
import { exchange, type GroupRequest, serve } from './channel.ts';
import { attach } from './runtime.ts';

/** Resolves when the framework is to finish. Switched code then reports as it does in any other process. */
export async function serveShared(
  groups: SentReady['groups'],
  restarts: boolean,
  answer: (request: GroupRequest) => Promise<SentReply>,
): Promise<void> {
  const runtime = attach();
  const startup = readFileSync(join(exchange, 'hits'), 'latin1').match(/\d+/g)?.map(Number);
  const { mutants, trace } = await serve({ abilities: { state: 'shared', restarts }, groups, startup }, answer);
  runtime.begin(mutants, trace, 0, true);
}
