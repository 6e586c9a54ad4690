/** Tells a row's inputs from what it expects, and writes a new row that expects what the code does today. */
import { hanging, indentOfNode, mentions, rewritten } from '../../languages/editing.ts';
import { replacing } from '../../languages/growing.ts';
import { contains, type Splice } from '../../syntax/source.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { Value } from '../../verdict/values.ts';
import { isLiteral } from '../difference.ts';
import { type Experiment, operandsIn } from './experiment.ts';
import type { GrowingLanguage } from './host.ts';
import { type Sightings, valueIn } from './sightings.ts';

type Role = 'input' | 'expectation' | 'title';

/** A column that only assertions read is what the row expects, and one that only labels a run is its title. */
export function roleOf(column: string, { origin: { host } }: Experiment): Role {
  const inputs = host.steps.map(({ node, assertion, action }) => (assertion ? (action?.text ?? '') : node.text)).join('\n');
  const reads = (text: string): boolean => mentions(text, column.replace(/[.[\]]/g, '\\$&')) > 0;
  if (reads(inputs)) return 'input';
  const checks = host.steps.filter(({ assertion }) => assertion).map(({ node }) => (node.field('condition') ?? node).text);
  return reads(checks.join('\n')) ? 'expectation' : /(name|title|desc\w*|label|case)$/i.test(column) ? 'title' : 'input';
}

/** The cells of an experiment's one row that have this role, less those that hold or lie in another. */
export function cellsFor(experiment: Experiment, role: Role): [string, SyntaxNode][] {
  const { table } = experiment.test;
  const [row] = table?.rows ?? [];
  const cells = [...((row && table?.cellsOf(row)) ?? [])].filter(([, cell], _, all) => cell !== row || all.length === 1);
  const outermost = cells.filter(([, cell]) => !cells.some(([, other]) => other !== cell && contains(other, cell)));
  return outermost.filter(([column]) => roleOf(column, experiment) === role);
}

function setting(experiment: Experiment, column: string, code: string): Splice[] | undefined {
  const { table } = experiment.test;
  const [row] = table?.rows ?? [];
  const cell = row && table?.cellsOf(row).get(column);
  if (cell) return [replacing(cell, hanging(code, indentOfNode(cell)))];
  const added = row && table?.addCell?.(row, column, code);
  return /^(nil|false|0|"")$/.test(code) ? [] : added && [added];
}

/** Undefined if a result cannot be written. A row that passes as it is keeps what it expects. */
export function rowFor(experiment: Experiment, today: Sightings | undefined, language: GrowingLanguage): string | undefined {
  const show = (value: Value): string => language.growing.literal(value, experiment.origin.file);
  const splices = new Map<string, Splice[] | undefined>();
  for (const [index, { column, step }] of today ? operandsIn(experiment, language).entries() : []) {
    const [value] = today?.at(step, index).map(valueIn) ?? [];
    const isWritable =
      value && (isLiteral(value) || (value.t === 'error' && language.growing.observer.isCompiled && value.name !== ''));
    if (value && roleOf(column, experiment) === 'expectation')
      splices.set(column, isWritable ? setting(experiment, column, show(value)) : undefined);
  }
  const { change = '' } = experiment;
  for (const [column, cell] of cellsFor(experiment, 'title'))
    if (language.shape.isText(cell)) {
      const title = change.replace(/^(when|for) /, '');
      splices.set(column, setting(experiment, column, show({ t: 'string', v: title })));
    }
  const [row, all] = [experiment.test.table?.rows[0], [...splices.values()]];
  return row && all.every((each) => each !== undefined) ? rewritten(row, all.flat()) : undefined;
}
