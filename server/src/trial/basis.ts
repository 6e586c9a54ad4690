/** What an outcome rests on, among the functions of the audited files. See `mutation/code-units.ts`. */
import { codeUnitsOf, type CodeUnits } from '../mutation/code-units.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import type { Switchboard } from '../mutation/switchboard.ts';
import { unique } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import { mapInTurns } from '../support/turns.ts';
import { contains } from '../syntax/source.ts';

export class Functions {
  /** Each function's hash, by its file and its name. */
  private readonly hashes = new Map<string, string>();
  /** The function that each probe is in. */
  private readonly owners = new Map<number, string>();

  private constructor(
    board: Switchboard,
    private readonly units: Map<PlantedFile, CodeUnits>,
  ) {
    for (const [file, { functions }] of units) {
      const named = [...functions].map(([name, each]) => ({ ...each, name: `${file.source.path} ${name}` }));
      for (const { name, hash } of named) this.hashes.set(name, hash);
      const outermostFirst = named.sort((a, b) => a.span.start - b.span.start);
      for (const { probe, site } of board.switchesOf(file).sites) {
        const owner = probe === undefined ? undefined : outermostFirst.findLast(({ span }) => contains(span, site));
        if (probe !== undefined && owner) this.owners.set(probe, owner.name);
      }
    }
  }

  static async on(board: Switchboard): Promise<Functions> {
    const units = await mapInTurns(board.files, async (file) => {
      const probed = board.switchesOf(file).sites.flatMap(({ probe, site }) => (probe === undefined ? [] : site));
      return [file, await codeUnitsOf(file, probed)] as const;
    });
    return new Functions(board, new Map(units));
  }

  topLevelOf(file: PlantedFile): string | undefined {
    return this.units.get(file)?.topLevel;
  }

  allOf(files: PlantedFile[]): string[] {
    return files.flatMap((file) =>
      [...(this.units.get(file)?.functions.keys() ?? [])].map((name) => `${file.source.path} ${name}`),
    );
  }

  /** The functions that these numbers are in. */
  holding(numbers: Iterable<number>): string[] {
    return unique([...numbers].flatMap((number) => this.owners.get(number) ?? []));
  }

  /** The mutant's own function, with those around and inside it: in Go it runs in a copy of them all, which has no probes. */
  around({ file: path, fault }: Mutant): string[] {
    const [, units] = [...this.units].find(([{ source }]) => source.path === path) ?? [];
    const functions = [...(units?.functions ?? [])];
    const outer = functions.filter(([, { span }]) => contains(span, fault)).map(([, { span }]) => span);
    return functions.filter(([, { span }]) => outer.some((each) => contains(each, span))).map(([name]) => `${path} ${name}`);
  }

  /** Changes when any of these functions does. */
  digestOf(names: string[]): string {
    return digestOf(
      unique(names)
        .sort()
        .map((name) => [name, this.hashes.get(name)]),
    );
  }
}
