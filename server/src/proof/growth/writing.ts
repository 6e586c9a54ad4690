/** Writes the smallest edit that makes an experiment's findings part of the suite. */
import { hanging, indentOfNode, mentions, ownLinesOf, removing, rewritten } from '../../languages/editing.ts';
import { replacing, type Style } from '../../languages/growing.ts';
import type { WrittenTest } from '../../languages/proving.ts';
import { statementsIn } from '../../languages/shape.ts';
import { unique } from '../../support/collections.ts';
import { wordsIn } from '../../support/words.ts';
import { contains, type Splice } from '../../syntax/source.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import { showTest } from '../../verdict/test-id.ts';
import { childrenOf } from '../../verdict/values.ts';
import { anchorOf, sourceAfter } from '../placing.ts';
import type { Experiment, Origin } from './experiment.ts';
import type { Finding } from './findings.ts';
import { type GrowingLanguage, type Host, hostFrom, isCall, type Step } from './host.ts';
import { outcomeOf, describing, topicOf } from './names.ts';

const DIRECTIVE = /@ts-|eslint|noqa|type:|nolint|rubocop/;

type Placement = Pick<WrittenTest, 'form' | 'host' | 'name' | 'subject'>;

function placementOn({ host, runs }: Origin, form: WrittenTest['form']): Placement {
  const name = host.title.text.replace(/^["'`]|["'`]$/g, '');
  return { form, host: runs[0] && showTest(runs[0].id), name, subject: name };
}

function edited(
  origin: Origin,
  form: 'assertion' | 'row',
  edit: WrittenTest['edit'],
  imports: string[],
  language: GrowingLanguage,
): WrittenTest | undefined {
  const test = { ...placementOn(origin, form), edit, imports };
  const source = sourceAfter(origin.host, test, language);
  return source === undefined ? undefined : { ...test, source };
}

export function asRow({ origin, after }: Experiment, row: string, language: GrowingLanguage): WrittenTest | undefined {
  return after && edited(origin, 'row', { text: row, ...anchorOf(after, origin.host.table?.rows ?? []) }, [], language);
}

/** A name for a step's result that is the same whichever proof asks, and that no other step would get. */
function keeping(
  step: Step,
  { steps, whole }: Host,
  [finding]: Finding[],
  { growing }: GrowingLanguage,
): [name: string, prefix: string] | undefined {
  const value = finding?.fact.path[0]?.of ?? finding?.fact.found;
  const noun = value && childrenOf(value).some(([key]) => /^\.?status(_?code)?$/i.test(String(key))) ? 'response' : 'result';
  const unnamed = steps.filter(({ action, assertion }) => action?.isUnnamed && !assertion);
  const verbOf = ({ action }: Step): string => describing(action?.text ?? '');
  const choices = [
    ...(step === (unnamed.at(-1) ?? step) || step.assertion ? [[noun]] : []),
    ...(unnamed.findLast((other) => verbOf(other) === verbOf(step)) === step || step.assertion
      ? [[...wordsIn(verbOf(step)), noun]]
      : []),
  ];
  return choices.map(growing.keep).find(([name]) => mentions(whole.text, name) === 0);
}

const about = (name: string, { fact }: Finding, style: Style, { growing }: GrowingLanguage): string | undefined =>
  growing.write({ ...fact, subject: name }, style)?.text;

/** One line in the host. It joins the assertions that follow the action, unless the action's result has first to be named. */
export function asAssertion(
  { origin }: Experiment,
  finding: Finding,
  style: Style,
  language: GrowingLanguage,
): WrittenTest | undefined {
  const { host } = origin;
  const [step, statements] = [host.steps[finding.step], host.steps.map(({ node }) => node)];
  if (!step) return undefined;
  const { imports } = finding.written;
  if (finding.isResult && !step.assertion) {
    const [name, prefix] = keeping(step, host, [finding], language) ?? [];
    const text = name && about(name, finding, style, language);
    return text
      ? edited(
          origin,
          'assertion',
          { text, ...anchorOf(step.node, statements), becomes: prefix + rewritten(step.node) },
          imports,
          language,
        )
      : undefined;
  }
  const later = host.steps.slice(finding.step + 1);
  const end = later.findIndex(
    ({ assertion, acts, node }) => !assertion || acts || node.parent !== step.node.parent || node.text.startsWith('return'),
  );
  const last = later.slice(0, end === -1 ? undefined : end).at(-1) ?? step;
  return edited(origin, 'assertion', { text: finding.written.text, ...anchorOf(last.node, statements) }, imports, language);
}

/** Puts `ending` for the step, and takes out what follows it, the steps that are `dropped`, the old assertions, and the comments that spoke of them. */
function cutting(test: Host, step: Step, ending: string, dropped: number[], style: Style, language: GrowingLanguage): Splice[] {
  const { shape, growing } = language;
  // A callback may be declared before the call that leads to it, and must end as it did.
  const isInCallback = step.node.above(shape.isFunction) !== test.body.above(shape.isFunction) && step.assertion !== undefined;
  const isKept = (other: Step): boolean =>
    other === step ||
    (!dropped.includes(test.steps.indexOf(other)) &&
      (other.assertion
        ? other.action !== undefined && other.node.start < step.node.start
        : other.node.start < step.node.start || isInCallback));
  const cut = (list: SyntaxNode): Splice[] =>
    statementsIn(list, shape).flatMap((statement) => {
      const own = test.steps.filter(({ node }) => contains(statement, node));
      const [only] = own;
      if (!own.some(isKept) || (shape.isText(statement.parts[0] ?? statement) && statement.parts.length === 1))
        return removing(statement);
      if (only?.node !== statement) return statement.findAll(shape.isList, shape.isList).flatMap(cut);
      if (only === step) return replacing(statement, hanging(ending, indentOfNode(statement)));
      return only.assertion && only.action ? replacing(statement, growing.statement(only.action.text, style)) : [];
    });
  const comments = test.whole.findAll(
    (node) => node.type === 'comment' && !DIRECTIVE.test(node.text) && ownLinesOf(node) !== undefined,
  );
  return [...cut(test.body), ...comments.map(removing)];
}

/** Takes out the variables that only the old assertions read. */
function unusedIn({ steps, whole }: Host, style: Style, language: GrowingLanguage): Splice[] {
  const { growing, shape } = language;
  return steps.flatMap(({ node, bound, action }) => {
    const isUsed = (name: SyntaxNode): boolean =>
      whole.findAll(
        (each) =>
          each.start >= node.end &&
          each.children.length === 0 &&
          each.text === name.text &&
          !/^(key|property|attribute|field|name)$/.test(each.role ?? ''),
      ).length > 0;
    const unused =
      growing.expressionOf(node) || growing.observer.isCompiled ? bound.filter((name) => name.text !== '_' && !isUsed(name)) : [];
    const partly = unused.length > 0 ? growing.unbind?.(node, unused) : [];
    if (partly || unused.length < bound.filter(({ text }) => text !== '_').length) return partly ?? [];
    const constructs = (call: SyntaxNode): boolean => call.type === 'new_expression' || /^[A-Z]\w*$/.test(shape.calleeOf(call));
    const calls = action?.node.findAll((each) => isCall(each, language) && !constructs(each)) ?? [];
    return action && calls.length > 0 && !/^[{[]/.test(action.text)
      ? replacing(node, growing.statement(action.text, style))
      : removing(node);
  });
}

async function tidied(text: string, style: Style, language: GrowingLanguage): Promise<Host | undefined> {
  const spaced = text.replace(/\n\s*\n\s*\n/g, '\n\n').replace(/([{:]| do)\n\s*\n|\n\s*\n(?=\s*(\}|end\b))/g, '$1\n');
  const test = await hostFrom(spaced.trimEnd(), style.file.source.path, language);
  const tidier = test && rewritten(test.whole, unusedIn(test, style, language));
  return tidier !== undefined && tidier !== test?.whole.text ? tidied(tidier, style, language) : test;
}

/** A write to a variable that other tests read. */
function writesSharedState({ steps }: Host, { host }: Origin): boolean {
  return steps.some(
    ({ node, bound }) =>
      bound.length === 0 && host.given.some((name) => node.text.startsWith(name) && /^[\w$.[\]'"]+ = /.test(node.text)),
  );
}

/** A copy of the test that ends with these findings, which are all of one step. */
export async function asVariant(
  experiment: Experiment,
  findings: Finding[],
  dropped: number[],
  style: Style,
  language: GrowingLanguage,
): Promise<WrittenTest | undefined> {
  const { origin, test, change } = experiment;
  const [lead] = findings;
  const step = test.steps[lead?.step ?? -1];
  if (!lead || !step) return undefined;
  const { growing } = language;
  const { node, action, assertion } = step;
  const results = findings.filter(({ isResult }) => isResult);
  const isInline =
    results.length === 1 &&
    (lead.fact.check.kind === 'throws' ||
      growing.observer.isCompiled ||
      (findings.length === 1 && /^.{0,90}$/.test(lead.written.text)));
  const [name, prefix = ''] = results.length > 0 && !isInline ? (keeping(step, test, results, language) ?? []) : [];
  const checks = [...results, ...findings.filter(({ isResult }) => !isResult)].map((each) =>
    each.isResult && name ? about(name, each, style, language) : each.written.text,
  );
  if (checks.includes(undefined)) return undefined;
  const acting =
    name || assertion
      ? growing.statement(
          prefix + rewritten(action?.node ?? node).replace(/^(?!await )/, action?.text.startsWith('await ') ? 'await ' : ''),
          style,
        )
      : rewritten(node);
  const lines = [...((results.length > 0 && !name) || (assertion && !action) ? [] : [acting]), ...checks]
    .join(ownLinesOf(node) ? '\n' : '; ')
    .replaceAll(';;', ';');
  const splices = cutting(test, step, lines, dropped, style, language);
  const copy = await tidied(rewritten(test.whole, splices), style, language);
  if (!copy) return undefined;
  const named = growing.named(
    copy,
    {
      topic: topicOf(origin.host.title.text, origin.host.body.text),
      text: `${outcomeOf(lead.fact, lead.isResult)} ${change}`,
    },
    origin.file,
  );
  return {
    ...placementOn(origin, 'variant'),
    name: named.name,
    source: rewritten(copy.whole, named.splices),
    imports: unique(findings.flatMap(({ written }) => written.imports)),
    ...(writesSharedState(copy, origin) && { precedesHost: true }),
  };
}
