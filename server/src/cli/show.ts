/** `corral show`. */
import { realpathSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { locateRecord, trustedKeys } from '../commands/verify.ts';
import { haveTestsChanged } from '../project/changed-tests.ts';
import { savedContentsOf } from '../project/contents.ts';
import { findLastAudit } from '../project/last-audit.ts';
import { findRoot } from '../project/root.ts';
import { userSettings } from '../project/user.ts';
import { openRecord } from '../record/record.ts';
import { auditedSources } from '../record/subjects.ts';
import { renderAnnotations } from '../report/annotations.ts';
import { renderHtml } from '../report/html.ts';
import { renderMarkdown } from '../report/markdown.ts';
import { sarifOf } from '../report/sarif.ts';
import { strykerReportOf } from '../report/stryker.ts';
import { renderText, type TextOptions } from '../report/text.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { JSON_FLAG, KEY_FLAG, VERBOSE_FLAG } from './options.ts';
import { useColour } from './terminal.ts';

const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const FORMATS = {
  text: renderText,
  json: asJson,
  markdown: renderMarkdown,
  github: renderAnnotations,
  sarif: (verdict) => asJson(sarifOf(verdict)),
  html: renderHtml,
  stryker: (verdict, { sources }) => asJson(strykerReportOf(verdict, sources)),
} satisfies Record<string, (verdict: Verdict, options: TextOptions) => string>;

interface Flags {
  format: keyof typeof FORMATS;
  key?: string[];
  verbose?: boolean;
  json?: boolean;
}

/** Undefined unless the tests have changed since a verdict that has gaps. */
function stepIfOutdated(root: string, { gaps = [], run }: Verdict): string[] | undefined {
  const now = savedContentsOf(root);
  if (gaps.length === 0 || !haveTestsChanged(now, run.code)) return undefined;
  return ['Next: the tests have changed since this audit, so run `corral check` to see which of its gaps are still open.'];
}

export function addShow(program: Command): void {
  program
    .command('show')
    .description('print the last audit or a signed record, as text or as a report')
    .argument('[record]', "a record's file, or its number in the ledger (default: this project's last audit, even a partial one)")
    .addOption(new Option('--format <format>', 'how to render it').choices(Object.keys(FORMATS)).default('text'))
    .option(...VERBOSE_FLAG)
    .option(...KEY_FLAG)
    .option(...JSON_FLAG)
    .action((given: string | undefined, { format, key, verbose, json }: Flags) => {
      const cwd = realpathSync(process.cwd());
      const root = findRoot(cwd);
      const last = given === undefined ? findLastAudit(root) : undefined;
      const verdict = last?.partial ? last : openRecord(locateRecord(given, cwd, root), trustedKeys(key)).verdict;
      const nextStep = given === undefined && format === 'text' && !json ? stepIfOutdated(root, verdict) : undefined;
      const options = {
        nextStep,
        colour: useColour,
        tone: userSettings({}).tone,
        sources: auditedSources(root, verdict),
        verbose,
      };
      process.stdout.write(FORMATS[json && format !== 'sarif' && format !== 'stryker' ? 'json' : format](verdict, options));
    });
}
