/** A test as a neutral list of steps, which is all that growing a proof needs to know of it. */
import type { Assertion, Growing, TestParts } from '../../languages/growing.ts';
import type { Language } from '../../languages/language.ts';
import type { Parsed, Proving } from '../../languages/proving.ts';
import { unique } from '../../support/collections.ts';
import { Source, type Span } from '../../syntax/source.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import { declarationIn } from '../../trial/declarations.ts';

/** Calls that only read or convert what an action gave. */
const READER =
  /^(len|str|int|list|set|dict|tuple|sorted|type|bool|repr|i?sinstance|stringify|parse|loads|keys|values|entries|from|String|Number|Is|As|(Deep)?Equal|Contains|includes|include\?|startswith|endswith|index|indexOf|count|Sprintf?|string)$/;
const READ_FROM = /(headers?(\(\))?|cookies|json(\(\))?|args|screen|session|output|text|body)\??\.\w+\??$/i;
export const GETTER =
  /^(get|is|has|to|as|peek)([A-Z_]|$)|^(json|text|size|count|length|value|readouterr|String|Len|Error|Header|Result)$|\?$/;
const JUMP = /^(return|break|continue|throw|raise|defer)\b/;

export type GrowingLanguage = Language & { proving: Proving; growing: Growing };

export function canGrow(language: Language | undefined): language is GrowingLanguage {
  return language?.proving !== undefined && language.growing !== undefined;
}

export interface Step {
  node: SyntaxNode;
  assertion: Assertion | undefined;
  /** The call that it makes, with any `await`. `isUnnamed` if no variable holds its result. */
  action: { node: SyntaxNode; text: string; isUnnamed: boolean } | undefined;
  /** It may change what can be seen. */
  acts: boolean;
  bound: SyntaxNode[];
  /** The variables that can be read after it. */
  scope: string[];
}

export interface Host extends TestParts {
  steps: Step[];
  /** The expressions that read its table's cells. */
  columns: Set<string>;
}

export function isCall(node: SyntaxNode, { proving }: GrowingLanguage): boolean {
  return node.named && /call|new_expression/.test(node.type) && proving.call(node) !== undefined;
}

/** The outermost call in an expression that does more than read. */
export function actionIn(actual: SyntaxNode, language: GrowingLanguage): SyntaxNode | undefined {
  const { proving, shape } = language;
  const call = actual
    .findAll((node) => isCall(node, language), shape.isFunction)
    .find((node) => {
      const { name = '', args = [] } = proving.call(node) ?? {};
      if (READER.test(name) || READ_FROM.test(shape.calleeOf(node)) || /^(expect|any|ANY)\b/.test(node.text)) return false;
      return args.length > 0 || (/[)!]$/.test(node.text) && !GETTER.test(name));
    });
  return call?.parent && /^await/.test(call.parent.type) ? call.parent : call;
}

function stepOf(node: SyntaxNode, before: string[], language: GrowingLanguage): Step {
  const { growing, shape } = language;
  const assertion = growing.assertionIn(node);
  const bound = assertion && !assertion.throws ? [] : growing.bindingsOf(node);
  const scope = unique([...before, ...bound.map(({ text }) => text)]);
  if (assertion) {
    const [call] = assertion.actuals.flatMap((actual) => actionIn(actual, language) ?? []);
    const awaiting = assertion.awaits && !call?.text.startsWith('await') ? 'await ' : '';
    const action = call && { node: call, text: awaiting + call.text, isUnnamed: true };
    return { node, assertion, action, acts: action !== undefined, bound, scope };
  }
  const expression = growing.expressionOf(node);
  const calls = !shape.isFunction(node) && node.findAll((each) => isCall(each, language), shape.isFunction).length > 0;
  const acts = (calls || expression?.isBare === true) && !JUMP.test(node.text);
  const action =
    acts && expression ? { node: expression.node, text: expression.node.text, isUnnamed: expression.isBare } : undefined;
  return { node, assertion, action, acts, bound, scope };
}

/** The statements in order, with those of each inner block in which the author asserts. */
function stepsIn(list: SyntaxNode, given: string[], language: GrowingLanguage): Step[] {
  const { growing, shape } = language;
  const asserts = (node: SyntaxNode): boolean =>
    node.findAll(
      (each) => each.named && each.parent !== undefined && shape.isList(each.parent) && growing.assertionIn(each) !== undefined,
    ).length > 0;
  let scope = given;
  return (shape.isList(list) ? list.parts : [list]).flatMap((statement) => {
    // A bare block keeps its variables to itself.
    if (shape.isList(statement)) return stepsIn(statement, scope, language);
    const step = stepOf(statement, scope, language);
    const isCompound = !step.assertion && !growing.waits?.test(statement.text) && asserts(statement);
    const lists = isCompound ? statement.findAll(shape.isList, shape.isList) : [];
    const inner = lists
      .filter((each) => asserts(each) || !shape.isFunction(each.parent ?? each))
      .flatMap((each) => stepsIn(each, [...scope, ...growing.namesFor(each)], language));
    // What a callback is given can be seen only inside it.
    const [first] = inner;
    if (first?.assertion && shape.isFunction(first.node.parent?.parent ?? first.node)) first.acts = true;
    scope = step.scope;
    return isCompound ? inner : step;
  });
}

export function hostIn(root: SyntaxNode, language: GrowingLanguage, declared?: Span): Host | undefined {
  const parts = language.growing.read(root, declared);
  const columns = new Set(parts?.table?.rows.flatMap((row) => [...(parts.table?.cellsOf(row).keys() ?? [])]));
  const steps = parts ? stepsIn(parts.body, [], language) : [];
  // A test that begins by asserting had its action done by a hook or a fixture.
  const first = steps.find(({ acts, assertion }) => acts || assertion);
  if (first) first.acts = true;
  return parts && { ...parts, columns, steps };
}

/** The test that a runner calls by this name. */
export async function hostNamed(name: string, file: Parsed, language: GrowingLanguage): Promise<Host | undefined> {
  const declared = await declarationIn(file.source, name, language);
  return declared && !declared.isProperty ? hostIn(file.root, language, declared) : undefined;
}

/** Reads a test that stands alone, at the left margin. */
export async function hostFrom(text: string, path: string, language: GrowingLanguage): Promise<Host | undefined> {
  const root = await language.proving.parse(new Source(path, Buffer.from(`${text}\n`)));
  return root.findAll(({ broken }) => broken).length > 0 ? undefined : hostIn(root, language);
}
