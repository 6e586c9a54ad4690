/** `corral mcp`: serves the tools over standard input and output. */
import { once } from 'node:events';
import { type CallToolResult, type InputRequiredResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import pLimit from 'p-limit';
import type { Emit } from '../audit/events.ts';
import { wayOutOf } from '../audit/jail.ts';
import { version } from '../installation.ts';
import { userSettings, type UserSettings } from '../project/user.ts';
import { attempt } from '../support/attempt.ts';
import { sum } from '../support/collections.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import { folderOfClient } from './roots.ts';
import { ARGUMENTS, type Reply, RESULT } from './shapes.ts';
import { describeProblem } from './showing.ts';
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

/** A client skips its confirmation for a read-only tool. Tests that can reach outside the jail may change anything. */
function annotationsOfRunning(given: UserSettings): { readOnlyHint: boolean; openWorldHint: boolean } {
  const settings = attempt(() => userSettings(given));
  const isConfined = settings !== undefined && wayOutOf(settings) === undefined;
  const models = [settings?.mutantModel, settings?.writerModel, settings?.criticModel];
  return { readOnlyHint: isConfined, openWorldHint: !isConfined || models.some((model) => model && model !== 'off') };
}

/** Some clients give their model only the text, and others only the structure, so both hold all. */
function resultOf(reply: Reply): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(reply) }], structuredContent: reply };
}

/** Until its input ends, or `signal` does. With no `root` the client says which project is meant. */
export async function serve({ root, ...setup }: Setup & { root: string | undefined }, signal: AbortSignal): Promise<void> {
  const toolsByFolder = new Map<string, Tools>();
  const oneAtATime = pLimit(1);
  const closing = new AbortController();
  const inTurn = (call: Call, work: () => Promise<Reply>): Promise<Reply> =>
    oneAtATime(() => {
      call.signal.throwIfAborted();
      return work();
    });

  async function answer(
    server: McpServer,
    context: ServerContext,
    work: (tools: Tools, call: Call) => Promise<Reply>,
  ): Promise<CallToolResult | InputRequiredResult> {
    const folder = root ?? (await folderOfClient(server, context));
    if (typeof folder !== 'string') return folder;
    const tools = toolsByFolder.get(folder) ?? new Tools(folder, setup);
    toolsByFolder.set(folder, tools);
    try {
      return resultOf(
        await work(tools, { signal: AbortSignal.any([context.mcpReq.signal, closing.signal]), emit: reporterFor(context) }),
      );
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
    const running = annotationsOfRunning(setup.settings);
    server.registerTool(
      'audit',
      {
        outputSchema: RESULT,
        annotations: running,
        inputSchema: ARGUMENTS.audit,
        description: 'Finds the bugs that the tests would miss. Gives the grade and the worst gaps.',
      },
      (given, context) => answer(server, context, (tools, call) => inTurn(call, () => tools.audit(given, call))),
    );
    server.registerTool(
      'gaps',
      {
        outputSchema: RESULT,
        annotations: { readOnlyHint: true, openWorldHint: false },
        inputSchema: ARGUMENTS.gaps,
        description:
          "Lists the open gaps with all that it takes to write their tests: the function, each fault's diff, the nearest test, its file's imports and helpers, and any proof. It runs nothing.",
      },
      (given, context) => answer(server, context, (tools) => tools.gaps(given)),
    );
    server.registerTool(
      'check',
      {
        outputSchema: RESULT,
        annotations: running,
        inputSchema: ARGUMENTS.check,
        description:
          'Tries gaps, by default all, against the tests as they now stand, and lists those still open. Much quicker than audit.',
      },
      (given, context) => answer(server, context, (tools, call) => inTurn(call, () => tools.check(given, call))),
    );
    server.registerTool(
      'apply',
      {
        outputSchema: RESULT,
        annotations: { destructiveHint: !running.readOnlyHint, idempotentHint: true, openWorldHint: !running.readOnlyHint },
        inputSchema: ARGUMENTS.apply,
        description: "Writes the proofs of these gaps into the project's test files.",
      },
      (given, context) => answer(server, context, (tools, call) => inTurn(call, () => tools.apply(given, call))),
    );
    return server;
  });
  await once(process.stdin, 'close', { signal }).catch(() => undefined);
  closing.abort();
  await oneAtATime(() => Promise.all([...toolsByFolder.values()].map((tools) => tools.close())));
  await handle.close();
}
