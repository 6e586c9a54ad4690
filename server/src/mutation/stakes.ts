/** Says what is at stake where a fault is planted, which ranks its gap. It knows no language. */
import { DROP_AUTHORIZATION, widensAccess } from '../languages/access.ts';
import type { Fault } from '../languages/language.ts';
import { HELP_ARGUMENT, type Noise } from '../languages/noise.ts';
import { ancestry, calleeOfStatement, isArm, nameOfFunction, nodeAt, type Shape, statementsIn } from '../languages/shape.ts';
import { wordsIn } from '../support/words.ts';
import { contains, type Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import type { MutantContext } from '../verdict/verdict.ts';
import type { Tree } from './parts.ts';
import { seemsHarmless } from './seems-harmless.ts';

type Stake = MutantContext['stake'];

const WRITES = /^(del(ete)? |[^=(\n]*([.[@$]|->)[^=(\n]*?[-+*|&?]*(=(?![=>~])|\+\+|--|<<))/;
/** The words of code that keeps someone out. */
const SECURITY =
  /\b(secure|http ?only|same ?site|csrf|xsrf|password|secret|signature|permissions?|authori[sz]\w+|encrypt\w*|saniti[sz]\w+)\b/;
const PRINTS = /^(console\.log|print|puts|f?printf|fputs|fmt\.F?[pP]rint(f|ln)?|(click|typer)\.echo|process\.stdout\.write)$/;
const HELP = /\b(help|usage|banner)\b/;
/** A statement that only hands on an error that came from elsewhere, perhaps with more words. */
const PASSES_ERROR_ON = /^return\b[^(]*\b(err\b[,\s)]*$|(Errorf|Wrapf?)\([^]*\berr\b)/;
const HANDLER = /^(catch_clause|except_clause|rescue)$/;

const WEIGHTIEST_FIRST: Stake[] = ['refusal', 'write', 'result', 'other', 'slight', 'wording'];

/** Of these statements, the one with the most at stake. One with branches says too much to be quoted, and is passed over. */
export function weightiestOf(statements: SyntaxNode[], shape: Shape): SyntaxNode | undefined {
  const rankOf = (statement: SyntaxNode): number => WEIGHTIEST_FIRST.indexOf(stakeOfStatement(statement, shape));
  return statements.filter((statement) => !statement.parts.some(isArm)).toSorted((a, b) => rankOf(a) - rankOf(b))[0];
}

function stakeOfStatement(statement: SyntaxNode, shape: Shape): Stake {
  const arms = statement.parts.filter(isArm);
  if (statement.field('condition') && arms.length > 0) {
    const stakes = arms
      .flatMap((arm) => statementsIn(arm, shape))
      .map((each) => (each.field('condition') ? 'other' : stakeOfStatement(each, shape)));
    return WEIGHTIEST_FIRST.find((stake) => stakes.includes(stake)) ?? 'other';
  }
  const callee = calleeOfStatement(statement, shape);
  if (shape.refuses.test(statement.text)) return 'refusal';
  if (PASSES_ERROR_ON.test(statement.text)) return 'slight';
  if (/^(return|yield)\b/.test(statement.text) || (statement.parent && shape.isFunction(statement.parent))) return 'result';
  if (
    PRINTS.test(callee) &&
    statement.findAll(({ role }) => role === 'arguments')[0]?.parts.every((part) => shape.isText(part) && part.parts.length < 4)
  )
    return 'wording';
  // In Ruby, a name by itself is a call.
  return callee || statement.type === 'identifier' || WRITES.test(statement.text) ? 'write' : 'other';
}

function statementAround(node: SyntaxNode, shape: Shape): SyntaxNode {
  const isStatement = (each: SyntaxNode): boolean =>
    !each.parent ||
    shape.isList(each.parent) ||
    shape.isFunction(each.parent) ||
    (isArm(each) && !/ternary|conditional/.test(each.parent.type));
  return ancestry(node).find(isStatement) ?? node;
}

/** Whether the fault drops an argument such as `help=…`, or lies in one. */
function isInHelpArgument(fault: Span, node: SyntaxNode): boolean {
  const dropped = node.parts.filter((part) => contains(fault, part));
  return [...(dropped.length === 1 ? dropped : []), ...ancestry(node)].some(
    (each) => each.type === 'keyword_argument' && HELP_ARGUMENT.test(each.field('name')?.text ?? ''),
  );
}

/** `infects` says whether the fault may change a value in any test, where that was measured. */
export function stakeOf(fault: Fault, tree: Tree, noise: Noise[], infects: boolean | undefined): Stake {
  const { root, shape } = tree;
  if (fault.operator === DROP_AUTHORIZATION) return 'security';
  const node = nodeAt(root, fault);
  const owner = ancestry(node).find(shape.isFunction);
  const isHelp = owner !== undefined && HELP.test(wordsIn(nameOfFunction(owner)).join(' '));
  const isMessage = noise.some((each) => each.kind === 'wording' && contains(each, fault));
  if (isHelp || isMessage || isInHelpArgument(fault, node)) return 'wording';
  if (fault.origin === 'fake') return 'result';

  const statement = statementAround(node, shape);
  const stake = owner ? stakeOfStatement(statement, shape) : 'other';
  if (stake === 'wording') return stake;
  if (seemsHarmless({ fault, node, statement, owner, tree, infects })) return 'slight';
  const [changed = ''] = root.sourceText.slice(fault.start, fault.end).split('\n');
  if (SECURITY.test(wordsIn(changed).join(' '))) return 'security';
  // What a handler does is mostly to report a failure that is rare.
  if (stake === 'write' && node.above(({ type }) => HANDLER.test(type))) return 'other';
  if (widensAccess(fault) && stake !== 'write') return 'result';
  return stake === 'write' && fault.operator === 'return-value' ? 'result' : stake;
}
