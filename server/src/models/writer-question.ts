/** What the test-writer is asked about one source file, and the form of its reply. */
import * as z from 'zod';
import type { Gap } from '../verdict/verdict.ts';
import { section, rulesFor } from './prompts.ts';
import type { Question } from './seat.ts';

export const writerReply = z.object({
  tests: z
    .array(
      z.object({
        gaps: z.array(z.number()).default([]),
        file: z.string(),
        before: z.string().nullable().default(null),
        code: z.string(),
        imports: z.array(z.string()).default([]),
      }),
    )
    .default([]),
  harmless: z.array(z.object({ gap: z.number(), reason: z.string() })).default([]),
  risks: z.array(z.object({ gap: z.number(), risk: z.string() })).default([]),
});
export type WriterReply = z.infer<typeof writerReply>;

export interface ShownFile {
  path: string;
  text: string;
}

export interface AskedGap {
  kind: Gap['kind'];
  message: string;
  faults: { line: number; diff: string }[];
  /** The tests that were written for it before, each with what came of it. */
  attempts: { code: string; result: string }[];
}

export interface WriterTask {
  language: string;
  /** The framework, or else the test command. */
  runBy: string;
  /** With line numbers. */
  source: ShownFile;
  tests: ShownFile[];
  helpers: ShownFile[];
  /** Where no test file reaches the source. */
  newFile: string | undefined;
  gaps: AskedGap[];
  /** The names of its tests that have been accepted. */
  accepted: string[];
}

/** Room for a long test. A small model that runs on past this has lost its way. */
const MOST_TOKENS_PER_GAP = 768;

const KINDS: Record<Gap['kind'], string> = {
  unreached: 'no test runs this code',
  'needs-input': 'tests run it, but never with an input for which the fault matters',
  'needs-assertion': 'tests run it, but do not check the effect',
};
const FORM =
  '{"tests": [{"gaps": [number], "file": string, "before": string or null, "code": string, "imports": [string]}], "harmless": [{"gap": number, "reason": string}], "risks": [{"gap": number, "risk": string}]}';
const TASK = `Write the tests that this project's maintainer would gladly merge: in the test file's own style, named for the behaviour, through the public interface and with natural inputs. Each must pass on the code as it is, and fail with the faults of its gaps. One test may close several gaps. Where the file has a table of cases for that behaviour, add a row to that table, not a new test. Use the file's own helpers and set-up, and add a helper only if there is no other way. Assert exactly the outcome that a user relies on: no loose pattern, no mere absence of an error, and no line that only restates a declaration or a constant. A test must show a case that the file lacks, and its name must say which. Only add: change no existing test, and do not read source files.

Do not contort, and pin only what the code is meant to do. A fault that no caller could see, or that only a test of private details, of the wording of a message, of behaviour that is accidental, or of an input that no real caller gives could catch, goes under "harmless" with the reason in one sentence. If only some faults of a gap are harmless, write the test for the others and list the gap under "harmless" too. For every other gap, say under "risks" in one plain sentence what could go wrong for a user.

In "tests": "gaps" are the numbers of the gaps that the test closes, and "file" is its test file. "before" is a line of that file, copied exactly, above which the code goes. Choose one that occurs only once, or give null for the end of the file. "code" is one whole test or one row, indented for that place. "imports" are the import statements that it needs and the file lacks. Each test must work without your other tests. If it needs text in a second place, such as a line that registers it, add an entry with the same "gaps". A helper that several tests share is an entry with no gaps.`;

function aboutGap({ kind, message, faults, attempts }: AskedGap, index: number): string {
  const diffs = faults.map(({ line, diff }) => `Line ${line}:\n${diff}`).join('\n');
  const earlier = attempts.map(({ code, result }) => section('Your earlier test', code) + section('What came of it', result));
  return section(`Gap ${index + 1} (${KINDS[kind]})`, `${message}\n${diffs}`) + earlier.join('');
}

export function writerQuestion(task: WriterTask): Question<WriterReply> {
  const { language, runBy, source, tests, helpers, newFile, gaps, accepted } = task;
  const testTitle = newFile ? 'A test file of other code, for its style' : 'The test file';
  const parts = [
    section(`The source file ${source.path}, which is correct`, source.text),
    ...tests.map(({ path, text }) => section(`${testTitle}, ${path}`, text)),
    ...helpers.map(({ path, text }) => section(`What the tests use, ${path}`, text)),
    newFile &&
      `No test file covers this source yet. Put your tests in the new file ${newFile}, each as a block of the top level with "before" null. List under "imports" all that the file must begin with.\n\n`,
    section('These tests of yours were accepted and will be added, so use other names', accepted.join('\n')),
    'Faults were planted in the source, one at a time, and the tests missed these. Each gap is a set of faults that one test might catch.\n\n',
    ...gaps.map(aboutGap),
    TASK,
  ];
  return {
    item: source.path,
    language,
    replyTokens: MOST_TOKENS_PER_GAP * gaps.length,
    reply: writerReply,
    system: `You write the missing tests for ${language} code. They are run by ${runBy}. ${rulesFor(FORM)}`,
    user: parts.filter(Boolean).join(''),
  };
}
