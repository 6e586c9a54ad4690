/** The `corral` command: reads the command line, and turns whatever goes wrong into a message and an exit code. */
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { version } from '../installation.ts';
import { quote } from '../jail/quote.ts';
import { printable } from '../report/wording.ts';
import { BadRecord, Refusal, UsageError } from '../verdict/refusal.ts';
import { addApply } from './apply.ts';
import { addAudit } from './audit.ts';
import { addCheck } from './check.ts';
import { addDemo } from './demo.ts';
import { addDismiss } from './dismiss.ts';
import { addDoctor } from './doctor.ts';
import { EXIT } from './exit.ts';
import { addFakes } from './fakes.ts';
import { addHook } from './hook.ts';
import { addKey } from './key.ts';
import { addList } from './list.ts';
import { addLog } from './log.ts';
import { addMcp } from './mcp.ts';
import { addMerge } from './merge.ts';
import { addPin } from './pin.ts';
import { addProve } from './prove.ts';
import { addScorecard } from './scorecard.ts';
import { addSetup } from './setup.ts';
import { addShow } from './show.ts';
import { addSurvey } from './survey.ts';
import { addVerify } from './verify.ts';

/** One word with spaces in it is taken for a whole shell line, as in `-- "make && make test"`. */
function commandLine(words: string[]): string {
  if (words.length === 0) throw new UsageError('Give the test command after `--`, or leave `--` out.');
  return words.length === 1 ? (words[0] ?? '') : quote(...words);
}

async function run(argv: string[], signal: AbortSignal): Promise<void> {
  const divide = argv.indexOf('--');
  const invocation = { testCommand: divide === -1 ? undefined : commandLine(argv.slice(divide + 1)), signal };
  const program = new Command('corral')
    .description('Plants faults in your code, and shows which ones your tests would miss.')
    .version(version)
    .showHelpAfterError('See: corral help')
    .exitOverride();
  for (const add of [
    addAudit,
    addSurvey,
    addList,
    addProve,
    addApply,
    addCheck,
    addDismiss,
    addShow,
    addVerify,
    addKey,
    addLog,
    addPin,
    addFakes,
    addMerge,
    addScorecard,
    addDoctor,
    addDemo,
    addSetup,
    addMcp,
    addHook,
  ])
    add(program, invocation);
  program
    .command('lsp')
    .description('run the language server, for any LSP editor')
    .requiredOption('--stdio', 'speak over standard input and output')
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => {
      for (const name of SIGNALS) process.removeAllListeners(name);
      createRequire(import.meta.url)('./lsp.cjs');
    });
  await program.parseAsync(divide === -1 ? argv : argv.slice(0, divide), { from: 'user' });
}

function explain(error: unknown, signal: AbortSignal): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  const say = (message: string, code: number): number => {
    process.stderr.write(`corral: ${printable(message)}\n`);
    return code;
  };
  if (signal.aborted) return say('Interrupted.', EXIT.interrupted);
  if (error instanceof UsageError) return say(error.message, EXIT.usage);
  if (error instanceof BadRecord) return say(error.message, EXIT.needsReview);
  if (error instanceof Refusal) return say([error.message, error.reason.output].filter(Boolean).join('\n'), EXIT.inconclusive);
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ENOSPC')
    return say('The disk is full. Free some space, or point TMPDIR elsewhere.', EXIT.inconclusive);
  return say(
    `This is a bug in Corral ${version}. Please report it.\n${error instanceof Error ? error.stack : String(error)}`,
    EXIT.bug,
  );
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const interruption = new AbortController();
for (const name of SIGNALS) process.once(name, () => interruption.abort());
// A reader such as `head` may leave early.
process.stdout.on('error', () => undefined);
process.on('uncaughtException', (error) => process.exit(explain(error, interruption.signal)));
run(process.argv.slice(2), interruption.signal).catch((error: unknown) => {
  process.exitCode = explain(error, interruption.signal);
});
