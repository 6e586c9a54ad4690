/** Plants the faults that a scope asks for: all, or those of some functions, some lines or a change. It runs nothing. */
import type { FunctionOutline } from '../languages/language.ts';
import { linesIn, onLines } from '../mutation/on-lines.ts';
import { type PlantedFile, type Planting, plant, within } from '../mutation/plant.ts';
import type { Subject } from '../project/project.ts';
import { quoted } from '../report/wording.ts';
import { unique } from '../support/collections.ts';
import { UsageError } from '../verdict/refusal.ts';
import type { OpenedScope } from './open.ts';
import type { Scope } from './request.ts';

const MOST_NAMES_OFFERED = 12;

/** `total` also names the method `Cart.total`, and a second function of that name. */
function isCalled(wanted: string, { name }: FunctionOutline): boolean {
  const plain = name.replace(/ \(\d+\)$/, '');
  return [name, plain].includes(wanted) || ['.', '#', '::'].some((mark) => plain.endsWith(mark + wanted));
}

function checkNames(names: string[], files: PlantedFile[]): void {
  const functions = files.flatMap(({ outline }) => outline.functions);
  const unknown = names.find((name) => !functions.some((each) => isCalled(name, each)));
  if (unknown === undefined) return;
  const known = unique(functions.map(({ name }) => name)).slice(0, MOST_NAMES_OFFERED);
  const offer = known.length > 0 ? ` Some that there are: ${known.join(', ')}.` : '';
  throw new UsageError(`There is no function ${quoted(unknown)} in those files.${offer}`);
}

/** The lines that are wanted of a file, or undefined for all. */
async function linesWanted({ source }: PlantedFile, { changes, ranges }: OpenedScope): Promise<Set<number> | undefined> {
  const asked = ranges.get(source.path)?.flatMap(linesIn);
  const change = changes?.files.find(({ path }) => path === source.path);
  if (!changes || !change) return asked && new Set(asked);
  const { added } = await changes.lines(change);
  return asked ? new Set(asked.filter((line) => added.has(line))) : added;
}

export async function plantChosen(opened: OpenedScope, { functions, functionNames }: Scope): Promise<Planting> {
  const { project, changes } = opened;
  const changeOf = new Map(changes?.files.map((change) => [change.path, change]));
  const mayHoldName = ({ source }: Subject): boolean =>
    project.subjects.length === 1 || (functionNames?.some((name) => source.text.includes(/\w*$/.exec(name)?.[0] ?? '')) ?? true);
  const planting = await plant(
    project.subjects.filter((each) => (!changes || changeOf.has(each.source.path)) && mayHoldName(each)),
  );
  if (functionNames) checkNames(functionNames, planting.files);

  const files: PlantedFile[] = [];
  for (const whole of planting.files) {
    const { source, outline } = whole;
    const named = functionNames && outline.functions.filter((each) => functionNames.some((name) => isCalled(name, each)));
    const names = named?.map(({ name }) => name) ?? (functions && (functions.get(source.path) ?? []));
    const inFunctions = names ? within(whole, names) : whole;
    const lines = await linesWanted(whole, opened);
    const file = lines ? onLines(inFunctions, lines) : inFunctions;
    const change = changeOf.get(source.path);
    if (changes && change) {
      const hasDeletion = (await changes.lines(change)).removed.size > 0;
      if (file.mutants.length > 0 || hasDeletion) files.push({ ...file, hasDeletion });
    } else if (named?.length !== 0) files.push(file);
  }
  const passedOver = project.skipped.filter(({ path }) => !changes || changeOf.has(path));
  return { files, skipped: [...passedOver, ...planting.skipped] };
}
