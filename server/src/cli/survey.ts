/** `corral survey`. */
import { type Command, Option } from 'commander';
import { DEFAULT_SURVEY_SECONDS, MOST_SEED, survey } from '../commands/survey/survey.ts';
import { renderSurveyHtml } from '../report/survey/html.ts';
import { renderSurveyText, renderSurveyMarkdown } from '../report/survey/text.ts';
import type { Survey } from '../verdict/survey.ts';
import { EXIT } from './exit.ts';
import { type JailFlags, type Invocation, secondsFrom, numberFrom, withJailFlags, JSON_FLAG, settingsFrom } from './options.ts';
import { colours, withProgress, printJson } from './terminal.ts';

const FORMATS = {
  text: (found) => renderSurveyText(found, colours),
  markdown: renderSurveyMarkdown,
  html: renderSurveyHtml,
} satisfies Record<string, (found: Survey) => string>;

interface Flags extends JailFlags {
  budget?: number;
  seed?: number;
  cache: boolean;
  format: keyof typeof FORMATS;
  json?: boolean;
}

export function addSurvey(program: Command, { testCommand: command, signal }: Invocation): void {
  const declared = program
    .command('survey')
    .description('estimate from a sample where in a project the tests are weakest')
    .usage('[options] [path...] [-- test command]')
    .argument('[path...]', 'files or folders (default: the whole project)')
    .option('--budget <seconds>', `how long to try faults (default: ${DEFAULT_SURVEY_SECONDS})`, secondsFrom)
    .addOption(new Option('--format <format>', 'how to render it').choices(Object.keys(FORMATS)).default('text'))
    .option(
      '--seed <n>',
      "chooses the sample (default: the last survey's, if nothing has changed)",
      numberFrom(0, MOST_SEED, true),
    )
    .option('--no-cache', 'start a new sample, and do not refine the last');
  withJailFlags(declared)
    .option(...JSON_FLAG)
    .action(async (paths: string[], flags: Flags) => {
      const { budget: seconds = DEFAULT_SURVEY_SECONDS, seed, cache: refines } = flags;
      const request = { cwd: process.cwd(), paths, command, settings: settingsFrom(flags), seconds, seed, refines, signal };
      const found = await withProgress((emit) => survey(request, emit), seconds);
      if (flags.json) printJson(found);
      else process.stdout.write(FORMATS[flags.format](found));
      if (signal.aborted) process.exitCode = EXIT.interrupted;
    });
}
