/** `corral mcp`: serves the tools over standard input and output. */
import { once } from 'node:events';
import { type CallToolResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import pLimit from 'p-limit';
import type { Emit } from '../audit/events.ts';
import { version } from '../installation.ts';
import { sum } from '../support/collections.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import { ARGUMENTS, type Reply, RESULT } from './shapes.ts';
import { describeProblem, textOf } from './showing.ts';
import { type Call, type Setup, Tools } from './tools.ts';

const REPORT_MS = 500;
const INSTRUCTIONS =
  "Corral plants faults in source files and runs the project's tests against each, to find the tests that are missing. " +
  'Call audit on the files that you changed. Close each gap with apply or with a test of your own, and then call check. ' +
  'Do not change the source to close a gap.';

/** The protocol wants a number that always grows, and an audit has no total, so it counts the reports. */
function reporterFor({ mcpReq: { _meta: meta, notify } }: ServerContext): Emit {
  const [progressToken, tried] = [meta?.progressToken, new Set<string>()];
  let [progress, reportedAt, total, phase] = [0, -Infinity, 0, 'Planting faults'];
  return (event) => {
    if (event.type === 'planted') total = sum(event.files.map(({ mutants }) => mutants.length));
    if (event.type === 'trying') total = event.total;
    if (event.type === 'outcome' && !event.isProvisional) tried.add(event.mutant.id);
    if (event.type === 'phase' || event.type === 'remark') phase = event.text;
    if (progressToken === undefined || (event.type !== 'phase' && performance.now() - reportedAt < REPORT_MS)) return;
    reportedAt = performance.now();
    const message = `${phase}: ${tried.size}${total > 0 ? ` of ${total}` : ''} decided`;
    notify({ method: 'notifications/progress', params: { progressToken, progress: ++progress, message } }).catch(() => undefined);
  };
}

/** Until its input ends, or `signal` does. */
export async function serve(setup: Setup, signal: AbortSignal): Promise<void> {
  const [tools, oneAtATime, closing] = [new Tools(setup), pLimit(1), new AbortController()];
  async function answer(context: ServerContext, work: (call: Call) => Promise<Reply>): Promise<CallToolResult> {
    const own = AbortSignal.any([context.mcpReq.signal, closing.signal]);
    try {
      const reply = await oneAtATime(() => {
        own.throwIfAborted();
        return work({ signal: own, emit: reporterFor(context) });
      });
      return { content: [{ type: 'text', text: textOf(reply) }], structuredContent: reply.result };
    } catch (error) {
      if (!(error instanceof UsageError || error instanceof Refusal)) throw error;
      return {
        isError: true,
        content: [{ type: 'text', text: describeProblem(error instanceof Refusal ? error.reason : error) }],
      };
    }
  }

  const handle = serveStdio(() => {
    const server = new McpServer({ name: 'corral', version }, { instructions: INSTRUCTIONS });
    const reading = { outputSchema: RESULT, annotations: { readOnlyHint: true, openWorldHint: false } };
    server.registerTool(
      'audit',
      {
        ...reading,
        inputSchema: ARGUMENTS.audit,
        description: 'Finds the bugs that the tests would miss. Gives the grade and the worst gaps.',
      },
      (given, context) => answer(context, (call) => tools.audit(given, call)),
    );
    server.registerTool(
      'gaps',
      {
        ...reading,
        inputSchema: ARGUMENTS.gaps,
        description: "Lists the open gaps, each with a fault's diff, its nearest test and any proof. It runs nothing.",
      },
      (given, context) => answer(context, () => tools.gaps(given)),
    );
    server.registerTool(
      'check',
      {
        ...reading,
        inputSchema: ARGUMENTS.check,
        description:
          'Tries gaps, by default all, against the tests as they now stand, and lists those still open. Much quicker than audit.',
      },
      (given, context) => answer(context, (call) => tools.check(given, call)),
    );
    server.registerTool(
      'apply',
      {
        outputSchema: RESULT,
        annotations: { destructiveHint: false, idempotentHint: true, openWorldHint: false },
        inputSchema: ARGUMENTS.apply,
        description: "Writes the proofs of these gaps into the project's test files.",
      },
      (given, context) => answer(context, (call) => tools.apply(given, call)),
    );
    return server;
  });
  await once(process.stdin, 'close', { signal }).catch(() => undefined);
  closing.abort();
  await oneAtATime(() => tools.close());
  await handle.close();
}
