/** A coding agent's own command as a model. It runs with no tools, in an empty folder, and gets the question on standard input. */
import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, isAbsolute, delimiter } from 'node:path';
import pLimit from 'p-limit';
import which from 'which';
import * as z from 'zod';
import { askHost, askHostWithInput } from '../jail/host.ts';
import { isInside } from '../jail/paths.ts';
import { Scratch } from '../jail/scratch.ts';
import { findRoot } from '../project/root.ts';
import { parseJson } from '../support/attempt.ts';
import { entryOf } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { UsageError } from '../verdict/refusal.ts';
import { type Answer, ModelFailure, type Environment, type Model, type Prompt } from './model.ts';
import { CLOUD_ROOMS } from './vendor.ts';

const CONCURRENCY = 2;
/** An agent may put the file that `@path` names into the prompt. The folder is empty, so only a path that leaves it matters. */
const FILE_MENTION = /(?<=^|\s)@(?=["'/~]|\S*\.\.)/gm;
const WORD_JOINER = '\u2060';
const CODEX_FEATURES =
  'shell_tool unified_exec view_image multi_agent apps plugins hooks browser_use computer_use image_generation goals sleep_tool tool_suggest';

interface Launching {
  /** A folder for files that the command is given. It is not the one that it runs in. */
  aside: string;
  /** Asks the same command another question. */
  ask(args: string[]): Promise<string>;
}

interface Agent {
  title: string;
  family: string;
  args(launching: Launching): string[] | Promise<string[]>;
  answerIn(stdout: string): Answer | undefined;
}

const claudeResult = z.object({
  result: z.string(),
  is_error: z.boolean().optional(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional(),
});
const codexMessage = z.object({ item: z.object({ type: z.literal('agent_message'), text: z.string() }) });
const codexServers = z.array(z.object({ name: z.string() }));
const geminiResult = z.object({ response: z.string() });

export const AGENTS: Record<string, Agent> = {
  claude: {
    title: 'Claude Code',
    family: 'claude',
    args: () => [
      ...['--print', '--output-format', 'json', '--no-session-persistence'],
      ...['--tools', '', '--strict-mcp-config', '--disable-slash-commands', '--settings', '{"disableAllHooks":true}'],
    ],
    answerIn(stdout) {
      const { data } = claudeResult.safeParse(parseJson(stdout));
      if (data?.is_error) throw new ModelFailure(`claude said: ${data.result.slice(0, 200)}`);
      return data && { text: data.result, tokens: (data.usage?.input_tokens ?? 0) + (data.usage?.output_tokens ?? 0) };
    },
  },
  codex: {
    title: 'Codex',
    family: 'gpt',
    async args({ ask }) {
      const servers = codexServers.safeParse(parseJson(await ask(['mcp', 'list', '--json']))).data ?? [];
      const settings = [
        'web_search="disabled"',
        'tools.update_plan.enabled=false',
        'tools.experimental_request_user_input.enabled=false',
        ...CODEX_FEATURES.split(' ').map((feature) => `features.${feature}=false`),
        ...servers.map(({ name }) => `mcp_servers.${name}.enabled=false`),
      ];
      return [
        'exec',
        '--json',
        '--ephemeral',
        '--skip-git-repo-check',
        '--sandbox',
        'read-only',
        ...settings.flatMap((each) => ['-c', each]),
      ];
    },
    answerIn(stdout) {
      const text = linesOf(stdout)
        .flatMap((line) => codexMessage.safeParse(parseJson(line)).data?.item.text ?? [])
        .at(-1);
      return text === undefined ? undefined : { text, tokens: 0 };
    },
  },
  gemini: {
    title: 'Gemini CLI',
    family: 'gemini',
    args({ aside }) {
      const policy = join(aside, 'no-tools.toml');
      writeFileSync(policy, '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n');
      return [
        '--output-format',
        'json',
        '--skip-trust',
        '--extensions',
        'none',
        '--allowed-mcp-server-names',
        'none',
        '--policy',
        policy,
      ];
    },
    answerIn(stdout) {
      const { data } = geminiResult.safeParse(parseJson(stdout));
      return data && { text: data.response, tokens: 0 };
    },
  },
};

/** A command that the project itself supplies, as in `node_modules/.bin`, is not the user's own. */
export function agentProgram(name: string, { PATH = '' }: Environment): string | undefined {
  const root = findRoot(process.cwd());
  const isOwn = (folder: string): boolean => isAbsolute(folder) && (isInside(homedir(), root) || !isInside(folder, root));
  const path = PATH.split(delimiter).filter(isOwn).join(delimiter);
  return (path && which.sync(name, { path, nothrow: true })) || undefined;
}

/** `given` is such as `claude` or `claude/opus`. */
export function agentModel(given: string, env: Environment): Model {
  const [name = '', ...rest] = given.split('/');
  const model = rest.join('/');
  const agent = entryOf(AGENTS, name);
  if (!agent) throw new UsageError(`"${name}" is not an agent that Corral knows. Name one of ${Object.keys(AGENTS).join(', ')}.`);
  if (model.startsWith('-')) throw new UsageError(`"${model}" is not a model's name.`);
  const program = agentProgram(name, env);
  if (!program) throw new UsageError(`there is no \`${name}\` on the PATH. Install ${agent.title}, or name another model.`);

  const ask = async ({ system, user }: Prompt, signal: AbortSignal): Promise<Answer> => {
    const scratch = new Scratch();
    try {
      const folder = scratch.newFolder();
      const launching = {
        aside: scratch.newFolder(),
        ask: async (args: string[]) => (await askHost(program, args, folder)).stdout,
      };
      const args = [...(await agent.args(launching)), ...(model ? ['--model', model] : [])];
      const input = `${system}\n\n${user}`.replace(FILE_MENTION, `@${WORD_JOINER}`);
      const { stdout, complaint } = await askHostWithInput(program, args, folder, input, signal);
      const answer = agent.answerIn(stdout);
      if (answer) return { ...answer, text: answer.text.replaceAll(WORD_JOINER, '') };
      throw new ModelFailure(`${name} gave no answer (${(complaint || stdout).replace(/\s+/g, ' ').slice(-200)})`);
    } finally {
      await scratch.remove();
    }
  };
  const limit = pLimit(CONCURRENCY);
  return {
    provider: 'agent',
    name: given,
    id: given,
    family: agent.family,
    alias: model,
    isLocal: false,
    ...CLOUD_ROOMS,
    ask: (prompt, begin) => limit(() => ask(prompt, begin())),
  };
}
