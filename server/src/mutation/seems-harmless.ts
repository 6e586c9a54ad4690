/** Faults that are seldom worth a test, though no rule proves that of them all. They are reported last. It knows no language. */
import type { Fault } from '../languages/language.ts';
import { ancestry, nameOfFunction, withoutParentheses } from '../languages/shape.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { branchAround, type Tree } from './parts.ts';

/** From here on, one more or less is a matter of tuning. */
const LARGE_NUMBER = 1000;
/** A statement that gives a variable nothing, or an empty collection. */
const EMPTIES = /^[\w@.>-]+ = (nil|None|null|NULL|undefined|\[\]|\{\}|[\w.[\]]+\{\});?$/;
const CONSTRUCTOR = /^(initialize(_copy|_dup)?|constructor|__init__)$/;
/** An assignment whose value is only a name, or a path of names. */
const COPIES = /^[^=]+ = ([A-Za-z_@][\w.]*);?$/;
/** Tests of whether `x` is there and holds anything. */
const IS_PRESENT = /^(x|x (is not|!==?) (None|nil|null|NULL|undefined|""|'')|(len\(x\)|x\.length) (>|!==?) 0)$/;

export interface FaultInCode {
  fault: Fault;
  /** The smallest node that holds the fault, its statement and its function. */
  node: SyntaxNode;
  statement: SyntaxNode;
  owner: SyntaxNode | undefined;
  tree: Tree;
  /** Whether it may change a value in any test. Undefined where that was not measured. */
  infects: boolean | undefined;
}

function tunesLargeNumber({ fault, statement }: FaultInCode): boolean {
  return fault.operator === 'number' && Number(fault.replacement) > LARGE_NUMBER && !/[<>]/.test(statement.text);
}

/** The caller has the object, or the argument, already. */
function returnsWhatItWasGiven({ fault, statement, owner, tree }: FaultInCode): boolean {
  const [, name] = /^(?:return )?(\w+);?$/.exec(statement.text) ?? [];
  if (fault.operator !== 'return-value' || name === undefined) return false;
  if (name === 'this' || name === 'self') return true;
  const isParameter = owner?.field('parameters')?.text.split(/\W+/).includes(name) ?? false;
  const isOnlyReturn = owner?.findAll(({ type }) => type === 'return_statement', tree.shape.isFunction).length === 1;
  const isAssigned = new RegExp(`\\b${name}\\b[^=\\n]{0,2}=[^=>]`).test(owner?.field('body')?.text ?? '');
  return isParameter && isOnlyReturn && !isAssigned;
}

function setsWhatIsLikelySet({ fault, statement, owner }: FaultInCode): boolean {
  if (fault.operator !== 'delete-statement') return false;
  const isInConstructor = owner !== undefined && CONSTRUCTOR.test(nameOfFunction(owner));
  return EMPTIES.test(statement.text) || (isInConstructor && /^(@\w+ = false|super)$/.test(statement.text));
}

function searchesFromTheOtherEnd({ fault, statement }: FaultInCode): boolean {
  return fault.replacement === 'lastIndexOf' && /\.indexOf\([^()]*\) *([=!]==? *-1|> *-1|>= *0|< *0)/.test(statement.text);
}

/** As in `found = true; break;`, where going on finds the same. */
function goesOnAfterFinding({ fault, statement }: FaultInCode): boolean {
  const [before, last, other] = statement.parent?.parts ?? [];
  const isBreak = fault.operator === 'delete-statement' && last === statement && !other && /^break;?$/.test(statement.text);
  const isInSwitch = statement.above(({ type }) => /switch|^(for|while|do)_/.test(type))?.type.includes('switch') ?? false;
  return isBreak && !isInSwitch && /^\w+ = (true|True|1);?$/.test(before?.text ?? '');
}

/** As in `if (name) user.name = name`, which then also copies an empty name. */
function copiesAnEmptyValue({ fault, tree }: FaultInCode): boolean {
  const branch = /^(condition-true|boundary)$/.test(fault.operator) ? branchAround(fault, tree) : undefined;
  const [only, other] = branch?.body ?? [];
  const [, copied] = (only && !other && COPIES.exec(only.text)) || [];
  if (!branch?.holds || copied === undefined) return false;
  return IS_PRESENT.test(tree.root.sourceText.slice(branch.condition.start, branch.condition.end).replace(copied, 'x'));
}

/** The last `else if` of a chain, which no test finds false. Most such chains list all that can occur. */
function takesTheLastCase({ fault, node, infects }: FaultInCode): boolean {
  const condition = ancestry(node).find(({ role }) => role === 'condition');
  const branch = condition?.parent;
  if (fault.operator !== 'condition-true' || infects !== false || !branch || branch.field('alternative')) return false;
  const isWhole = withoutParentheses(condition).text === node.text;
  const isLast = branch.parent?.parts.at(-1) === branch;
  return isWhole && isLast && (branch.role === 'alternative' || branch.parent?.type === 'else_clause');
}

function fillsAnEmptyText({ fault, node, statement }: FaultInCode): boolean {
  const isOneArm = /ternary|conditional/.test(node.parent?.type ?? '') && !statement.field('condition');
  return fault.operator === 'string' && /^(''|""|``)$/.test(node.text) && isOneArm;
}

const RULES: ((found: FaultInCode) => boolean)[] = [
  ({ fault }): boolean => fault.operator === 'drop-optional',
  tunesLargeNumber,
  returnsWhatItWasGiven,
  setsWhatIsLikelySet,
  searchesFromTheOtherEnd,
  goesOnAfterFinding,
  copiesAnEmptyValue,
  takesTheLastCase,
  fillsAnEmptyText,
];

export function seemsHarmless(found: FaultInCode): boolean {
  return RULES.some((rule) => rule(found));
}
