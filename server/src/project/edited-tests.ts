/** Compares two versions of a file of tests or helpers, to tell what was only added from what could change an existing test. */
import { diffArrays } from 'diff';
import type { DeclaredTest } from '../languages/declared-test.ts';
import { spliceAll, mentions } from '../languages/editing.ts';
import type { Language } from '../languages/language.ts';
import { without, unique } from '../support/collections.ts';
import { withLineEnds, linesOf } from '../syntax/line-ends.ts';
import { type Span, Source, contains } from '../syntax/source.ts';
import { SyntaxNode } from '../syntax/tree.ts';
import { isTableOfTests } from './test-tables.ts';

const IMPORT = /^(import|from|require|require_relative|#\s*include)\b|^(const|let|var) [^=]+= *require\([^()]*\)[\w.]*;?$/;
const DECLARED_NAME = /^\s*(?:export\s+)?(?:async\s+)?(?:const|let|var|function|def|class|func|type)\s+(\w+)|^(\w+)\s*=[^=]/m;
/** Frameworks use these with no call from a test. */
const ACTS_UNCALLED = /autouse|\b(pytestmark|pytest_\w+|collect_ignore\w*|set_?up\w*|tear_?down\w*|TestMain|init|__test__)\b/i;
/** One such test or group keeps the others from running. */
export const FOCUSED = /\.only\b|\bf(it|describe|context)\b|\b(focus|only): *true|, *:focus\b/;

/** A piece that is gone, or one that is new and the node of the old file that it went into. */
type Difference = { kind: 'removed'; node: SyntaxNode } | Addition;
interface Addition {
  kind: 'added';
  node: SyntaxNode;
  into: SyntaxNode;
  /** It is a statement, and comes after all the old ones of its block. */
  isLast: boolean;
}

const CLOSING = /^([\s});,]|end\b)*$/;

const piecesOf = ({ children }: SyntaxNode): SyntaxNode[] => children.filter(({ type }) => !/comment|^[,;\n]$/.test(type));
const textOf = ({ text }: SyntaxNode): string => withLineEnds(text, '\n');
const wordsOf = ({ text }: SyntaxNode): string[] => text.match(/[\w$]+/g) ?? [];

function onlyGainsNames(before: SyntaxNode, now: SyntaxNode): boolean {
  return IMPORT.test(before.text) && IMPORT.test(now.text) && without(wordsOf(before), wordsOf(now)).length === 0;
}

/** The new version of a piece: the one that begins alike, or the only one of its kind. */
function successorOf(piece: SyntaxNode, removed: SyntaxNode[], added: SyntaxNode[]): SyntaxNode | undefined {
  const ofItsKind = (some: SyntaxNode[]): SyntaxNode[] => some.filter(({ type }) => type === piece.type);
  const candidates = ofItsKind(added);
  const alike = candidates.find((each) => linesOf(each.text)[0] === linesOf(piece.text)[0] || onlyGainsNames(piece, each));
  return alike ?? (candidates.length === 1 && ofItsKind(removed).length === 1 ? candidates[0] : undefined);
}

function differencesBetween(before: SyntaxNode, now: SyntaxNode, language: Language): Difference[] {
  if (textOf(before) === textOf(now)) return [];
  if (before.children.length === 0 || language.shape.isText(before)) return [{ kind: 'removed', node: before }];
  const parts = diffArrays(piecesOf(before), piecesOf(now), { comparator: (a, b) => textOf(a) === textOf(b) });
  const removed = parts.flatMap((part) => (part.removed ? part.value : []));
  let added = parts.flatMap((part) => (part.added ? part.value : []));
  const differences: Difference[] = [];
  for (const node of removed) {
    const successor = successorOf(node, removed, added);
    added = added.filter((each) => each !== successor);
    // A piece that has only moved may now run at another time.
    if (!successor || textOf(successor) === textOf(node)) differences.push({ kind: 'removed', node });
    else if (!onlyGainsNames(node, successor)) differences.push(...differencesBetween(node, successor, language));
  }
  const lastOld = piecesOf(now).findLast((piece) => !added.includes(piece) && !CLOSING.test(piece.text));
  const isLast = ({ start }: SyntaxNode): boolean => language.shape.isList(now) && start >= (lastOld?.end ?? 0);
  return [...differences, ...added.map((node): Addition => ({ kind: 'added', node, into: before, isLast: isLast(node) }))];
}

/** An import, or a helper that nothing old can be using. */
function isInert({ text }: SyntaxNode, before: Source): boolean {
  const name = DECLARED_NAME.exec(text)?.slice(1).find(Boolean);
  return IMPORT.test(text) || (name !== undefined && mentions(before.text, name) === 0 && !ACTS_UNCALLED.test(text));
}

/** A block that holds just one test has that test's very span, and is not within it. */
function isWithin(node: SyntaxNode, test: Span): boolean {
  return contains(test, node) && !node.children.some((child) => contains(child, test));
}

/** The words of a title or a comment do not count. */
function isFocused(node: SyntaxNode, { shape }: Language): boolean {
  const isProse = (each: SyntaxNode): boolean => shape.isText(each) || each.type === 'comment';
  const blanks = node
    .findAll(isProse, isProse)
    .map(({ start, end }) => ({ start: start - node.start, end: end - node.start, replacement: '' }));
  return FOCUSED.test(spliceAll(node.text, blanks));
}

/** Statements that follow the whole of a test cannot save it from a failure that it had. */
function followsTest({ into, isLast }: Addition, test: Span, before: Source): boolean {
  return isLast && CLOSING.test(before.slice({ start: into.end, end: test.end }));
}

export async function plainTestsIn(source: Source, language: Language): Promise<DeclaredTest[]> {
  return (await language.testsIn(source)).filter(({ isLikelyHelper }) => !isLikelyHelper);
}

/**
 * The tests of the old version that were changed or removed, or `all` where something has changed that any may use.
 * A test that has only grown still catches what it did. `sparesNewRows` leaves out one whose table has gained cases,
 * and `sparesLengthened` one that has gained statements at its end.
 */
export async function editedTests(
  before: Source,
  now: Source,
  language: Language,
  { sparesNewRows = false, sparesLengthened = false } = {},
): Promise<DeclaredTest[] | 'all'> {
  const oldTests = await plainTestsIn(before, language);
  const newTests = await plainTestsIn(now, language);
  const nameOf = ({ names }: DeclaredTest): string | undefined => names[0]?.source;

  const effectOf = (difference: Difference): DeclaredTest[] | 'all' => {
    const { node } = difference;
    const holders = oldTests.filter((test) =>
      difference.kind === 'added' ? isWithin(difference.into, test) : contains(test, node),
    );
    const held = (difference.kind === 'added' ? newTests : oldTests).filter(({ nameSpan }) => contains(node, nameSpan));
    if (difference.kind === 'added' && isFocused(node, language)) return 'all';
    if (sparesNewRows && difference.kind === 'added' && isTableOfTests(difference.into, language.shape)) return [];
    if (holders.length > 0)
      return holders.filter(
        (test) => !(sparesLengthened && difference.kind === 'added' && followsTest(difference, test, before)),
      );
    if (difference.kind === 'removed') return held.length > 0 || IMPORT.test(node.text) ? held : 'all';
    // In Python and Ruby, a new test takes the place of an old one of the same name.
    if (held.length > 0) return oldTests.filter((old) => held.some((each) => nameOf(each) === nameOf(old)));
    return isInert(node, before) ? [] : 'all';
  };
  const effects = differencesBetween(await language.shape.parse(before), await language.shape.parse(now), language).map(effectOf);
  return effects.every((each) => each !== 'all') ? unique(effects.flat()) : 'all';
}
