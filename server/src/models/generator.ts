/** The mutant-generator: asks for faults function by function, and keeps those that parse and are new. */
import { posix } from 'node:path';
import type { FunctionOutline, Outline } from '../languages/language.ts';
import { functionAt, type Mutant, type PlantedFile } from '../mutation/plant.ts';
import { sited } from '../mutation/siting.ts';
import { type Config, matcherOf } from '../project/config.ts';
import { TOUCHES_CORRAL } from '../proof/placeable.ts';
import { unique } from '../support/collections.ts';
import { shortId } from '../support/hash.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { contains, Source, splice, type Splice } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import type { Work } from '../verdict/seats.ts';
import { faultsQuestion, MOST_FAULTS, type ProposedFault } from './prompts.ts';
import type { Seat } from './seat.ts';

const LONGEST_REPLACEMENT = 600;
const LONGEST_GOAL = 1500;
/** Code that a model wrote may not touch the machinery that judges it. */

export interface Proposal {
  file: PlantedFile;
  mutant: Mutant;
  credit(work: Partial<Work>): void;
}

/** The user's goal, else the one in `corral.json` that names the function or its file, else the comment above it. */
export function goalFor(
  { source, outline }: PlantedFile,
  target: FunctionOutline,
  { goals = {}, folder }: Config,
): string | undefined {
  const path = posix.relative(folder, source.path);
  const entries = Object.entries(goals);
  const stated = [`${path}::${target.name}`, target.name].map((key) => entries.find(([each]) => each === key)).find(Boolean);
  const [, goal] = stated ?? entries.find(([glob]) => matcherOf([glob])(path)) ?? [];
  if (goal) return goal;
  let start = source.text.lastIndexOf('\n', target.start) + 1;
  const end = start;
  for (const comment of outline.comments.filter((each) => each.end <= end).reverse()) {
    const between = source.text.slice(comment.end, start);
    if (between.trim() !== '' || linesOf(between).length > 2) break;
    start = comment.start;
  }
  return source.text.slice(start, end).trim().slice(0, LONGEST_GOAL) || undefined;
}

/** The code with its comments and layout taken out, by which two faults are the same. */
function essenceOf(text: string, { comments }: Pick<Outline, 'comments'>): string {
  const code = comments.reduceRight((rest, span) => splice(rest, { ...span, replacement: '' }), text);
  return code.replace(/[\s;]+/g, '').replaceAll('"', "'");
}

/** The lines of a function, from 1, on which Corral itself finds something to change. */
function openLines({ source, mutants }: PlantedFile, target: FunctionOutline): number[] {
  const own = mutants.filter((each) => each.function === target.name && each.origin === 'operator');
  return unique(own.map(({ location }) => location.start.line - source.positionAt(target.start).line + 1));
}

/** A small model miscounts lines more often than it miscopies one. */
function lineMeant({ line, original }: ProposedFault, lines: string[]): number {
  const isCopied = (text: string | undefined): boolean =>
    text?.trim() === linesOf(original.trim().replace(/^\d+: /, ''))[0]?.trim();
  return isCopied(lines[line - 1]) ? line : lines.findIndex(isCopied) + 1 || line;
}

/** One line for one line. It opens a block or goes on to the next line if the original does. */
function spliceFor(source: Source, target: FunctionOutline, line: number, replacement: string): Splice | undefined {
  const [first, last] = [source.positionAt(target.start).line, source.positionAt(target.end).line];
  const number = first + line - 1;
  if (!Number.isInteger(line) || line < 1 || number > last) return undefined;
  const from = source.offsetAt({ line: number, column: 1 });
  const [, indent = '', code = ''] =
    /^([ \t]*)(.*?)\s*$/s.exec(source.text.slice(from, source.offsetAt({ line: number + 1, column: 1 }))) ?? [];
  const given = linesOf(replacement.trim().replace(/^\d+: /, ''))[0]?.trim() ?? '';
  const [ending = ''] = / \{$|[:,;]$/.exec(code) ?? [];
  const text = given === '' || given.endsWith(ending.trim()) ? given : given + ending;
  const isFit = code !== '' && text.length <= LONGEST_REPLACEMENT && !TOUCHES_CORRAL.test(text) && !/[^\P{Cc}\t]/u.test(text);
  return isFit ? { start: from + indent.length, end: from + indent.length + code.length, replacement: text } : undefined;
}

/** The essence of the file with the fault in it, if that parses and the fault stays inside its function. */
async function parsedEssence(
  { source, language }: PlantedFile,
  target: FunctionOutline,
  fault: Splice,
): Promise<string | undefined> {
  const [text, outline] = [splice(source.text, fault), await language.outline(source)];
  const after = await language.outline(new Source(source.path, source.encode(text))).catch(unlessTooDeep);
  const growth = text.length - source.text.length;
  const isIntact = after?.functions.some(
    ({ name, start, end }) => start === target.start && end >= target.end + growth - 1 && target.name.startsWith(name),
  );
  const holdsIt =
    after && isIntact && after.unparsed.length <= outline.unparsed.length && after.functions.length === outline.functions.length;
  return holdsIt ? essenceOf(text, after) : undefined;
}

export async function proposeFaults(
  seat: Seat,
  file: PlantedFile,
  target: FunctionOutline,
  goal: string | undefined,
): Promise<Proposal[]> {
  const { source, outline, language } = file;
  const lines = linesOf(source.text.slice(source.text.lastIndexOf('\n', target.start) + 1, target.end));
  const replied = await seat.ask(
    faultsQuestion(`${source.path}::${target.name}`, language.name, { lines, open: openLines(file, target) }, goal),
  );
  if (!replied) return [];
  const proposed = replied.reply.faults.slice(0, MOST_FAULTS);
  replied.credit({ proposed: proposed.length });

  const withSplice = (fault: Splice): string => {
    const growth = fault.replacement.length - (fault.end - fault.start);
    const comments = outline.comments
      .filter((span) => !contains(fault, span))
      .map((span) => (span.start < fault.end ? span : { start: span.start + growth, end: span.end + growth }));
    return essenceOf(splice(source.text, fault), { comments });
  };
  const seen = new Set([
    essenceOf(source.text, outline),
    ...file.mutants.filter(({ fault }) => contains(target, fault)).map(({ fault }) => withSplice(fault)),
  ]);
  const proposals: Proposal[] = [];
  for (const each of proposed) {
    const line = lineMeant(each, lines);
    const fault = spliceFor(source, target, line, each.replacement);
    // A line of an inner function is that function's business.
    const isOwn = fault && (functionAt(outline.functions, fault) ?? target).start <= target.start;
    const holdsCredential = fault && file.shown.slice(fault) !== source.slice(fault);
    const essence = fault && isOwn && !holdsCredential ? await parsedEssence(file, target, fault) : undefined;
    if (!fault || essence === undefined || seen.has(essence)) continue;
    seen.add(essence);
    const [original, { replacement }, operator] = [source.slice(fault), fault, 'model-fault'];
    const mutant: Mutant = {
      id: shortId(source.path, target.name, operator, original, replacement, line),
      file: source.path,
      function: target.name,
      location: source.locate(fault),
      original,
      replacement,
      origin: 'model',
      operator,
      breaks: each.breaks.slice(0, 200),
      fault: await sited(file, outline, { ...fault, operator }),
    };
    proposals.push({ file, mutant, credit: (work) => replied.credit(work) });
  }
  return proposals;
}
