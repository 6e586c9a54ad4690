/** Chooses the files that the test-writer is shown beside a source file, and may add to. */
import { posix } from 'node:path';
import { isInside } from '../jail/paths.ts';
import { mentions } from '../languages/editing.ts';
import { escapePattern } from '../languages/patterns.ts';
import { languageOf } from '../languages/registry.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { filesIn } from '../project/files.ts';
import { otherLanguageOf } from '../project/other-languages.ts';
import { isTestMatter } from '../project/test-files.ts';
import { type CheckContext, fileAt } from '../proof/context.ts';
import { unique, without } from '../support/collections.ts';
import { mapInTurns } from '../support/turns.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { fileIn } from '../verdict/test-id.ts';
import type { OpenGap, Material, TestFile } from './writer-fit.ts';

const MOST_HELPERS = 6;
const LONGEST_HELPER = 20_000;
/** A second test file is shown if it is the nearest for this share of the gaps. */
const SHARE_FOR_A_SECOND = 0.25;
const IMPORT_LINE = /^\s*(import|from|require(_relative)?|load|source|#\s*include|\} from)\b|\brequire\(/;
const SHARED_EXAMPLES = /\b(?:it_behaves_like|include_examples|include_context)\W+([^'"\n]+)/g;

const stemOf = (path: string): string => posix.parse(path).name.replace(/^test[_-]|[._-](test|spec)s?$/, '');

/** How surely a test file is about this source, going by names alone. */
function affinityOf(path: string, text: string, { source, outline }: PlantedFile): number {
  const stem = /^(index|__init__|mod)$/.test(stemOf(source.path))
    ? posix.basename(posix.dirname(source.path))
    : stemOf(source.path);
  const names = unique(outline.functions.flatMap(({ name }) => name.match(/\w{4,}/g) ?? []));
  const calls = names.filter((name) => mentions(text, name) > 0).length / Math.max(names.length, 1);
  return 2 * Number(stemOf(path) === stem || stemOf(path) === stemOf(source.path)) + Number(text.includes(stem)) / 2 + calls;
}

class Shelf {
  /** The tests, and what they use, under the folder that the command runs in. */
  readonly paths: string[];

  constructor(private readonly context: CheckContext) {
    const { trial, step, testFiles } = context;
    const isAudited = (path: string): boolean => trial.board.files.some(({ source }) => source.path === path);
    const isCode = (path: string): boolean =>
      (languageOf(path) ?? otherLanguageOf(path)) !== undefined || /\.(bats|t)$/.test(path);
    const isNamed = (path: string): boolean => step.command.includes(posix.relative(step.folder, path));
    const matter = filesIn(
      trial.jail.root,
      (path) => isInside(path, step.folder) && isCode(path) && (isTestMatter(path) || isNamed(path)),
      true,
    );
    this.paths = unique([...testFiles, ...matter]).filter((path) => !isAudited(path) && trial.jail.has(path));
  }

  textOf(path: string): string {
    return fileAt(path, this.context)?.text ?? '';
  }

  /** The files that reach the source, best first. The runner says which do. Without one, their names and their text do. */
  nearestTo(file: PlantedFile, gaps: OpenGap[]): string[] {
    const { testFiles, ran } = this.context;
    const nearest = gaps.flatMap(({ tests }) => tests.slice(0, 1).map(fileIn));
    const shareOf = (path: string): number => nearest.filter((each) => each === this.context.runsAs(path)).length / gaps.length;
    const isMeasured = ran.some(({ id }) => languageOf(id.file)) && testFiles.length > 0;
    const scored = (isMeasured ? testFiles : this.paths).map((path) => ({
      path,
      share: shareOf(path),
      score: 3 * shareOf(path) + affinityOf(path, this.textOf(path), file),
    }));
    const [best, ...others] = scored.filter(({ score }) => score >= (isMeasured ? 0.75 : 0)).sort((a, b) => b.score - a.score);
    return best
      ? [
          best.path,
          ...others
            .filter(({ share }) => share >= SHARE_FOR_A_SECOND)
            .map(({ path }) => path)
            .slice(0, 1),
        ]
      : [];
  }

  /** What these test files import, the fixtures that apply to them unasked, and the shared examples that they name. */
  helpersOf(tests: string[]): string[] {
    const { language } = this.context.trial;
    const texts = tests.map((path) => this.textOf(path));
    const imported = texts.flatMap((text) => linesOf(text).filter((line) => IMPORT_LINE.test(line))).join('\n');
    const examples = texts.flatMap((text) => [...text.matchAll(SHARED_EXAMPLES)].map(([, name = '']) => name));
    const isUsed = (path: string): boolean => {
      const { name, dir } = posix.parse(path);
      if (language.sharedFixtures?.test(path) && tests.some((test) => isInside(test, dir || '.'))) return true;
      if (examples.some((example) => /\bshared_\w+/.test(this.textOf(path)) && this.textOf(path).includes(example))) return true;
      return (
        name !== '__init__' &&
        new RegExp(`[\\s./'"<]${escapePattern(name === 'index' ? posix.basename(dir) : name)}\\b`).test(imported)
      );
    };
    const helpers = without(this.paths, [
      ...tests,
      ...this.context.testFiles.filter((path) => /(^|\/)test_|[._](test|spec)\./.test(path)),
    ]);
    return helpers.filter((path) => isUsed(path) && this.textOf(path).length <= LONGEST_HELPER).slice(0, MOST_HELPERS);
  }
}

export async function materialFor(file: PlantedFile, gaps: OpenGap[], context: CheckContext): Promise<Material> {
  const { trial, step, testFiles } = context;
  const { path } = file.source;
  const { proving } = trial.language;
  const shelf = new Shelf(context);
  const nearest = shelf
    .nearestTo(file, gaps)
    .filter((each) => languageOf(each) !== trial.language || (proving?.canHold?.(each, path) ?? true) || !step.runner);
  const distanceOf = (each: string): number =>
    posix.relative(posix.dirname(path), posix.dirname(each)).split('/').filter(Boolean).length;
  const [neighbour] = testFiles.toSorted((a, b) => distanceOf(a) - distanceOf(b));
  const proposed = nearest.length === 0 ? proving?.newTestFile(path, neighbour) : undefined;
  const isNew = proposed !== undefined && !trial.jail.has(proposed);
  const shown = nearest.length > 0 ? nearest : [isNew ? neighbour : proposed].filter((each) => each !== undefined);
  const read = async (each: string): Promise<TestFile> => {
    const source = new Source(each, trial.jail.read(each));
    return { source, declared: (await languageOf(each)?.testsIn(source).catch(unlessTooDeep)) ?? [] };
  };
  return {
    file,
    language: trial.language.name,
    runBy: step.runner?.framework ?? `the command \`${step.command}\``,
    testFiles: await mapInTurns(shown, read),
    helpers: shelf.helpersOf(shown).map((each) => ({ path: each, text: shelf.textOf(each) })),
    newFile: isNew ? proposed : undefined,
    accepted: [],
  };
}
