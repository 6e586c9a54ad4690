/** A copy of a test, perhaps changed, that is watched as it runs on the code and on mutants. */
import { following } from '../../languages/editing.ts';
import { inserting, replacing } from '../../languages/growing.ts';
import type { Parsed } from '../../languages/proving.ts';
import { unique } from '../../support/collections.ts';
import { contains, type Splice } from '../../syntax/source.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { TestProfile } from '../../trial/profile.ts';
import type { GrowingLanguage, Host, Step } from './host.ts';
import { RESULT } from './sightings.ts';

const MOST_SUBJECTS = 20;
const COMPARES = /(equal\w*|toBe|\bIs|\beq|\beql|Diff)$/i;

/** A test of the project that experiments are made from. */
export interface Origin {
  file: Parsed;
  host: Host;
  /** Its runs in the baseline: one, or one for each row. */
  runs: TestProfile[];
  /** The methods that the file's tests call to look at an object. */
  getters: string[];
}

export interface Experiment {
  origin: Origin;
  /** A `host` is the test as it stands, and a `row` is its table with one row. */
  kind: 'host' | 'copy' | 'row';
  test: Host;
  /** For a row: the one that it was made from. */
  after?: SyntaxNode | undefined;
  /** What was changed, in words for a name. */
  change?: string | undefined;
  /** For a row that stands for a call which the search found: that call. */
  call?: string | undefined;
  cost: number;
}

/** Something that a row's test works out, and compares with one of its cells. */
export interface Operand {
  column: string;
  node: SyntaxNode;
  step: number;
}

/** What is looked at after a step. */
export function subjectsAt({ origin }: Experiment, { scope }: Step, { growing }: GrowingLanguage): string[] {
  if (growing.observer.isCompiled) return scope;
  return unique([...scope, ...origin.host.given]).slice(0, MOST_SUBJECTS);
}

export function operandsIn({ origin, test }: Experiment, { shape }: GrowingLanguage): Operand[] {
  const { columns } = origin.host;
  const isColumn = (node: SyntaxNode): boolean => node.named && node.end - node.start < 60 && columns.has(node.text);
  return test.steps.flatMap(({ node: statement, assertion }, step) => {
    const cells = assertion ? (statement.field('condition') ?? statement).findAll(isColumn, isColumn) : [];
    return cells.flatMap((cell): Operand[] => {
      const { parent = cell } = cell;
      const isCompared =
        parent.children.some(({ type }) => /^([=!]==?|is)$/.test(type)) || COMPARES.test(shape.calleeOf(parent.parent ?? parent));
      const node =
        parent.parts.find((each) => each !== cell && each.text !== 't' && !shape.isText(each)) ?? assertion?.actuals[0];
      return isCompared && node && !contains(node, cell) && !/^(nil|null|None)$/.test(node.text)
        ? [{ column: cell.text, node, step }]
        : [];
    });
  });
}

function watchRow(experiment: Experiment, number: number, language: GrowingLanguage): Splice[] {
  const { observer } = language.growing;
  const uses = experiment.test.steps.flatMap(({ node, bound }) =>
    observer.isCompiled && bound.length > 0 ? following(node, bound.map(({ text }) => `_ = ${text}`).join('; ')) : [],
  );
  const seeing = operandsIn(experiment, language).flatMap(({ node, step }, index) => {
    const [before, after] = observer.see(number, step, index);
    const statement = experiment.test.steps[step]?.node ?? node;
    return (
      observer.seeOperand?.(number, step, index, node, statement) ?? [inserting(node.start, before), inserting(node.end, after)]
    );
  });
  return [...uses, ...seeing];
}

/** An assertion gives way to the call that it makes, since a changed test need not pass it. */
function watchSteps(experiment: Experiment, number: number, language: GrowingLanguage): Splice[] {
  const { observer } = language.growing;
  return experiment.test.steps.flatMap((step, index) => {
    const { node, assertion, action, acts, bound } = step;
    // A compiler may insist that every variable is used.
    const looks = acts || (observer.isCompiled && (assertion !== undefined || bound.length > 0));
    const look = observer.look(number, index, looks ? subjectsAt(experiment, step, language) : []);
    const [before, after] = observer.see(number, index, RESULT);
    if (assertion?.throws && experiment.kind === 'host') return following(node, look);
    if (assertion) return replacing(node, action ? `${before}${action.text}${after}; ${look}` : look);
    const seeing = action?.isUnnamed ? [inserting(action.node.start, before), inserting(action.node.end, after)] : [];
    return looks ? [...seeing, following(node, look)] : [];
  });
}

/** What makes a test report all that it could assert on. */
export function watching(experiment: Experiment, number: number, language: GrowingLanguage): Splice[] {
  return [
    ...language.growing.observer.watch(experiment.test, number, experiment.origin.getters),
    ...(experiment.kind === 'row' ? watchRow : watchSteps)(experiment, number, language),
  ];
}
