/**
 * Finds the tests that touch a clock or chance, from the text of the test, of the audited statements that it reaches,
 * and for chance of the project's files that its own names. Watching the calls would change what some tests do.
 */
import { posix } from 'node:path';
import { isInside } from '../jail/paths.ts';
import type { Language } from '../languages/language.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import type { Switchboard } from '../mutation/switchboard.ts';
import { Mentions } from '../project/mentions.ts';
import { isTestFile } from '../project/test-files.ts';
import { onceFor } from '../support/collections.ts';
import { contains, type Span } from '../syntax/source.ts';
import type { Declarations } from './declarations.ts';
import type { Exposure, TestProfile } from './profile.ts';

const MOST_FILES_FOLLOWED = 200;

interface Use extends Span {
  exposure: Exposure;
}

function worstOf(exposures: Exposure[]): Exposure {
  return (['chance', 'clock'] as const).find((each) => exposures.includes(each)) ?? 'none';
}

export class Exposures {
  private readonly mentions: Mentions;
  private readonly uses = new Map<string, Use[]>();
  private readonly around = new Map<string, Exposure>();
  private readonly exposedProbes = onceFor((board: Switchboard) =>
    board.files.flatMap((file) =>
      this.usesIn(file.source.path, file.source.text)
        .filter((use) => !file.outline.comments.some((comment) => contains(comment, use)))
        .map(({ start, exposure }): [probe: number, Exposure] => [board.probeBefore(file, start) ?? -1, exposure]),
    ),
  );

  /** `files` are the project's code files. */
  constructor(
    private readonly language: Language,
    private readonly declarations: Declarations,
    private readonly files: string[],
    private readonly audited: PlantedFile[],
  ) {
    const others = files.filter((path) => !isTestFile(path) || !/test|spec/i.test(posix.basename(path)));
    this.mentions = new Mentions(others, (path) => declarations.sourceOf(path)?.text ?? '');
  }

  async of({ id, reached, waitedMs }: TestProfile, board: Switchboard): Promise<Exposure> {
    const declaration = this.usesIn(id.file).length > 0 ? await this.declarations.of(id) : undefined;
    const inCode = this.exposedProbes(board).flatMap(([probe, exposure]) => (reached.has(probe) ? exposure : []));
    return worstOf([await this.ofText(id.file, declaration), ...inCode, waitedMs > 0 ? 'clock' : 'none']);
  }

  /** For a plain command's failure: that of the tests which its output names, or else of all. */
  async ofOutput(output: string, folder: string, mutated: string): Promise<Exposure> {
    const [named, all] = [[] as Exposure[], [] as Exposure[]];
    for (const path of this.files.filter((each) => isTestFile(each) && isInside(each, folder))) {
      all.push(await this.ofText(path, undefined));
      for (const test of await this.declarations.testsIn(path)) {
        const name = this.declarations
          .sourceOf(path)
          ?.slice(test.nameSpan)
          .replace(/^['"`]|['"`]$/g, '');
        if (name && output.includes(name)) named.push(await this.ofText(path, test));
      }
    }
    return worstOf([...(named.length > 0 ? named : all), ...this.usesIn(mutated).map(({ exposure }) => exposure)]);
  }

  /** What stands in another test of the file is that test's alone. */
  private async ofText(path: string, own: Span | undefined): Promise<Exposure> {
    const uses = this.usesIn(path);
    const declared = own && uses.length > 0 ? await this.declarations.testsIn(path) : [];
    const applies = (use: Use): boolean => !own || contains(own, use) || !declared.some((other) => contains(other, use));
    return worstOf([...uses.filter(applies).map(({ exposure }) => exposure), this.chanceAround(path)]);
  }

  private chanceAround(path: string): Exposure {
    const isOther = (each: string): boolean => each !== path && !this.audited.some(({ source }) => source.path === each);
    const fixtures = this.files.filter((each) => this.language.sharedFixtures?.test(each) && isInside(path, posix.dirname(each)));
    const usesChance = (each: string): boolean =>
      isOther(each) && this.usesIn(each).some(({ exposure }) => exposure === 'chance');
    const found =
      this.around.get(path) ??
      (this.mentions.closure([path, ...fixtures], MOST_FILES_FOLLOWED).some(usesChance) ? 'chance' : 'none');
    this.around.set(path, found);
    return found;
  }

  private usesIn(path: string, text = this.declarations.sourceOf(path)?.text ?? ''): Use[] {
    const uses =
      this.uses.get(path) ??
      (['clock', 'chance'] as const).flatMap((exposure) =>
        [...text.matchAll(new RegExp(this.language.unsteady[exposure], 'g'))].map(({ index }) => ({
          start: index,
          end: index + 1,
          exposure,
        })),
      );
    this.uses.set(path, uses);
    return uses;
  }
}
