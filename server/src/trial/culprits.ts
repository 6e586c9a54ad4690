/** Finds the smallest parts of the code that cannot bear switches, by switching some and leaving the rest plain. */
import type { PlantedFile } from '../mutation/plant.ts';
import { type Region, regionsOf } from '../mutation/switchboard.ts';

/** Those of the items that spoil a run, given that all of them together do. Items that do so only together are all named. */
export async function spoilersAmong<Item>(items: Item[], passesWith: (some: Item[]) => Promise<boolean>): Promise<Item[]> {
  if (items.length <= 1) return items;
  const middle = Math.ceil(items.length / 2);
  const found: Item[] = [];
  for (const half of [items.slice(0, middle), items.slice(middle)])
    if (!(await passesWith(half))) found.push(...(await spoilersAmong(half, passesWith)));
  return found.length > 0 ? found : items;
}

/** Undefined where the run fails with no switch at all. `passes` is given the regions to leave plain. */
export async function findCulprits(
  files: PlantedFile[],
  known: Region[],
  passes: (plain: Region[]) => Promise<boolean>,
): Promise<Region[] | undefined> {
  const allBut = (some: PlantedFile[]): Region[] => [
    ...known,
    ...files.filter((file) => !some.includes(file)).map((file): Region => ({ file, part: 'whole' })),
  ];
  if (!(await passes(allBut([])))) return undefined;
  const culprits: Region[] = [];
  for (const file of await spoilersAmong(files, (some) => passes(allBut(some)))) {
    const regions = regionsOf(file).filter(({ part }) => !known.some((each) => each.file === file && each.part === part));
    const passesWith = (some: Region[]): Promise<boolean> =>
      passes([...allBut([file]), ...regions.filter((region) => !some.includes(region))]);
    const found = (await passesWith([])) ? await spoilersAmong(regions, passesWith) : [];
    culprits.push(...(found.length > 0 ? found : [{ file, part: 'whole' } as const]));
  }
  return culprits;
}
