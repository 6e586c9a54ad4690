/** Shrinks the writer's question in steps until it fits the model: fewer tests, no helpers, one function, fewer gaps. No diff is cut. */
import type { DeclaredTest } from '../languages/declared-test.ts';
import { spliceAll } from '../languages/editing.ts';
import { replacing } from '../languages/growing.ts';
import type { PlantedFile, Mutant } from '../mutation/plant.ts';
import { unique, groupBy, halves } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { Source, contains } from '../syntax/source.ts';
import { bestMatch } from '../trial/declarations.ts';
import { fileIn, nameIn } from '../verdict/test-id.ts';
import type { Model } from './model.ts';
import { type WriterTask, type AskedGap, type ShownFile, writerQuestion } from './writer-question.ts';

/** About what one test takes in a reply. */
const TOKENS_PER_GAP = 300;
const SURROUNDING_LINES = 12;
/** How many of the nearest tests are kept, in each step. */
const KEPT_TESTS = [Infinity, 8, 2];

export interface TestFile {
  source: Source;
  declared: DeclaredTest[];
}

/** All that could be shown. */
export interface Material extends Pick<WriterTask, 'language' | 'runBy' | 'helpers' | 'newFile' | 'accepted'> {
  file: PlantedFile;
  testFiles: TestFile[];
}

export interface OpenGap extends AskedGap {
  members: Mutant[];
  /** The ids of the nearest tests. */
  tests: string[];
}

export interface Fitted {
  task: WriterTask;
  gaps: OpenGap[];
}

function numbered(source: Source, isShown: (line: number) => boolean): string {
  const lines = linesOf(source.text.trimEnd()).map((line, index) => (isShown(index + 1) ? `${index + 1}: ${line}` : '…'));
  return lines.filter((line, index) => line !== '…' || lines[index - 1] !== '…').join('\n');
}

type Scope = 'file' | 'functions' | 'lines';

function excerptOf({ shown, outline }: PlantedFile, gaps: OpenGap[], scope: Scope): string {
  const ranges = gaps
    .flatMap(({ members }) => members)
    .map(({ fault, location }): [number, number] => {
      const owner = scope === 'functions' ? outline.functions.find((each) => contains(each, fault)) : undefined;
      const { start, end } = owner ? shown.locate(owner) : location;
      return owner ? [start.line, end.line] : [start.line - SURROUNDING_LINES, end.line + SURROUNDING_LINES];
    });
  return numbered(shown, (line) => scope === 'file' || ranges.some(([first, last]) => first <= line && line <= last));
}

/** The head of the file and its helpers stay. Of its tests, only the nearest do. */
function abridged({ source, declared }: TestFile, gaps: OpenGap[], most: number): ShownFile {
  const names = gaps.flatMap(({ tests }) => tests.map((id, rank) => ({ id, rank }))).sort((a, b) => a.rank - b.rank);
  const nearest = names.filter(({ id }) => fileIn(id) === source.path).flatMap(({ id }) => bestMatch(nameIn(id), declared) ?? []);
  const kept = unique([...nearest, ...declared]).slice(0, most);
  const others = declared.filter((test) => !kept.some((each) => contains(test, each) || contains(each, test)));
  const text = spliceAll(
    source.text,
    others.map((test) => replacing(test, '…')),
  );
  return { path: source.path, text: text.replace(/…[;,]?(\s+…[;,]?)*/g, '… (more tests)') };
}

/** From the fullest form to the smallest. */
function* formsOf(material: Material, gaps: OpenGap[], scope: Scope): Generator<WriterTask> {
  const { file, testFiles, ...rest } = material;
  const source = { path: file.source.path, text: excerptOf(file, gaps, scope) };
  const tests = (files: number, most: number): ShownFile[] => testFiles.slice(0, files).map((each) => abridged(each, gaps, most));
  yield { ...rest, source, gaps, tests: tests(Infinity, Infinity) };
  for (const most of KEPT_TESTS) yield { ...rest, source, gaps, tests: tests(1, most) };
  yield { ...rest, source, gaps, tests: tests(1, 2), helpers: [] };
  if (scope === 'lines') yield { ...rest, source, gaps, tests: tests(1, 1).map(headOf), helpers: [] };
}

/** For a file whose tests Corral cannot tell apart. */
function headOf({ path, text }: ShownFile): ShownFile {
  return {
    path,
    text: `${linesOf(text)
      .slice(0, 4 * SURROUNDING_LINES)
      .join('\n')}\n…`,
  };
}

/** One question if all fits, and else several. A gap that fits in no form gets its smallest, which the seat then refuses. */
export function fitted(material: Material, gaps: OpenGap[], model: Pick<Model, 'longReply'>, scope: Scope = 'file'): Fitted[] {
  const { room, tokens } = model.longReply;
  const fits = (task: WriterTask): boolean => {
    const { system, user } = writerQuestion(task);
    return system.length + user.length <= room;
  };
  if (gaps.length === 1 || gaps.length * TOKENS_PER_GAP <= tokens)
    for (const task of formsOf(material, gaps, scope)) if (fits(task)) return [{ task, gaps }];

  const functionOf = ({ members }: OpenGap): unknown => members[0]?.function;
  if (scope === 'file')
    return [...groupBy(gaps, functionOf).values()].flatMap((own) => fitted(material, own, model, 'functions'));
  if (gaps.length > 1) return halves(gaps).flatMap((half) => fitted(material, half, model, scope));
  if (scope === 'functions') return fitted(material, gaps, model, 'lines');
  return [...formsOf(material, gaps, scope)].slice(-1).map((task) => ({ task, gaps }));
}
