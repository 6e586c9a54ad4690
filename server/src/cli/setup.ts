/** `corral setup`. */
import { type Command, InvalidArgumentError } from 'commander';
import { createTwoFilesPatch } from 'diff';
import { type Agent, AGENT_NAMES, allAgents } from '../commands/setup/agents.ts';
import { carryOut, type Direction, editsOf } from '../commands/setup/changes.ts';
import type { Entry } from '../commands/setup/entries.ts';
import { rememberWriter, writerEntry } from '../commands/setup/writer.ts';
import { quote } from '../jail/quote.ts';
import { writersOnOffer } from '../models/offers.ts';
import { Router } from '../models/router.ts';
import { userSettings } from '../project/user.ts';
import type { Edit } from '../project/writing.ts';
import { printable } from '../report/wording.ts';
import { UsageError } from '../verdict/refusal.ts';
import { EXIT } from './exit.ts';
import type { Invocation } from './options.ts';
import { agrees, canAsk, colours } from './terminal.ts';

interface Flags {
  agent?: Agent['name'][];
  writerModel?: string;
  yes?: boolean;
  remove?: boolean;
}

type Answer = 'changed' | 'declined' | 'unneeded';

function agentName(text: string, earlier: Agent['name'][] = []): Agent['name'][] {
  const name = AGENT_NAMES.find((each) => each === text);
  if (!name) throw new InvalidArgumentError(`Give one of ${AGENT_NAMES.join(', ')}.`);
  return [...earlier, name];
}

const say = (text: string): void => console.log(printable(text));

/** Without the lines around a change, which may hold the user's keys. */
function show({ before, after }: Edit): void {
  const lines = createTwoFilesPatch('', '', before?.text ?? '', after.text, '', '', { context: 0 }).split('\n');
  const changed = lines.slice(lines.findIndex((line) => line.startsWith('@@'))).filter((line) => /^[+-]/.test(line));
  console.log(colours.bold(printable(after.path)));
  for (const line of changed) console.log((line.startsWith('+') ? colours.green : colours.red)(printable(`  ${line}`)));
}

async function offer(entries: Entry[], question: string, { yes, remove }: Flags, signal: AbortSignal): Promise<Answer> {
  const direction: Direction = remove ? 'removedFrom' : 'addedTo';
  const edits = editsOf(entries, direction);
  if (edits.length === 0) return 'unneeded';
  edits.forEach(show);
  if (!yes && !(await agrees(question, signal))) return 'declined';
  // The agent may have written to its files while the question waited.
  carryOut(editsOf(entries, direction));
  return 'changed';
}

async function offerAgent({ title, entries, lastStep }: Agent, flags: Flags, signal: AbortSignal): Promise<Answer> {
  const answer = await offer(entries, flags.remove ? `Disconnect ${title}?` : `Connect ${title}?`, flags, signal);
  const words = flags.remove
    ? { changed: 'is disconnected.', unneeded: 'is not connected.' }
    : { changed: `is connected. ${lastStep}`, unneeded: 'is connected already.' };
  say(`${title} ${answer === 'declined' ? 'was left as it is.' : words[answer]}\n`);
  return answer;
}

/** Where source would go is never decided by `--yes` alone. */
async function offerWriter(flags: Flags, signal: AbortSignal): Promise<Answer> {
  const settings = userSettings({});
  const router = new Router(settings, process.env, signal);
  const [found] = flags.writerModel || settings.writerModel ? [] : await writersOnOffer(router);
  const model = flags.writerModel?.trim() ?? found?.name;
  if (!model) return 'unneeded';
  const destination = found?.isLocal ? '' : ' Each audit then sends it the source and its tests.';
  if (found && (flags.yes || !canAsk())) {
    say(`${found.title} could write the missing tests.${destination}\n  corral setup --writer-model ${quote(model)}`);
    return 'unneeded';
  }
  const answer = await offer([writerEntry(model)], `Have ${model} write the missing tests?${destination}`, flags, signal);
  if (answer === 'changed') {
    rememberWriter(model);
    say(`${model} now writes the missing tests.${destination} To see that it can be reached, run: corral doctor`);
  }
  return answer;
}

async function offerToUnseat(flags: Flags, signal: AbortSignal): Promise<Answer> {
  if (flags.agent) return 'unneeded';
  const answer = await offer([writerEntry()], "Empty the writer's seat?", flags, signal);
  if (answer === 'changed') rememberWriter(null);
  return answer;
}

async function setUp(flags: Flags, signal: AbortSignal): Promise<void> {
  const isChosen = ({ name, isInstalled, entries }: Agent): boolean =>
    flags.agent?.includes(name) ?? (isInstalled || (flags.remove === true && editsOf(entries, 'removedFrom').length > 0));
  const agents = allAgents(userSettings({}).passEnv ?? []).filter(isChosen);
  if (agents.length === 0) say(`No coding agent was found. Name one with --agent: ${AGENT_NAMES.join(', ')}.`);
  const answers: Answer[] = [];
  for (const agent of agents) {
    try {
      answers.push(await offerAgent(agent, flags, signal));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      console.error(printable(`corral: ${agent.title} was left as it is. ${error.message}\n`));
      process.exitCode = EXIT.usage;
    }
    signal.throwIfAborted();
  }
  answers.push(await (flags.remove ? offerToUnseat : offerWriter)(flags, signal));
  if (answers.includes('declined') && !canAsk()) say('Nothing was changed. To make these changes, add --yes.');
}

export function addSetup(program: Command, { signal }: Invocation): void {
  program
    .command('setup')
    .description("connect this machine's coding agents to Corral, and choose a model to write tests")
    .option('--agent <name>', `only this agent: ${AGENT_NAMES.join(', ')}`, agentName)
    .option('--writer-model <model>', 'the model that is to write tests')
    .option('--yes', 'make the changes without asking')
    .option('--remove', 'undo what setup did')
    .action((flags: Flags) => setUp(flags, signal));
}
