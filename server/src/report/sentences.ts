/** Words a gap: what its first fault does, and what the tests make of that. */
import { unique } from '../support/collections.ts';
import type { Group } from '../verdict/gaps.ts';
import {
  erasedBy,
  holds,
  isMinor,
  isUnreached,
  kindOf,
  type Miss,
  passesErrorOn,
  sharedExitOf,
  skippedBy,
} from '../verdict/miss.ts';
import { nameIn } from '../verdict/test-id.ts';
import { count, describeChange, listOf, quoted } from './wording.ts';

const LONGEST_CODE = 72;
const MOST_CLAUSES = 3;
/** Too little to say by itself which code is meant, as `return false` is. */
const SHORT_CODE = 16;
/** Not a chain, whose first call is seldom the one that matters. */
const CALL = /^(?![^]*\)\s*[?&]?\.)(?:await |defer |void )?([\w$@#.?:&>-]+)\([^]*\);?$/;
const BRANCH_HEAD = /^(except|catch|rescue|case|when|default)\b/;
/** Such as `size > 0`. */
const COMPARISON_WITH_INTEGER = /^([^<>&|]+?) *([<>]=?) *(\d+)$/;
/** pytest spells out a case's values in its name. */
const LONG_PARAMETERS = /^(\w+)\[[^]{40,}\]$/;
const LOGIC = /&&|\|\||\?\?|\band\b|\bor\b/g;

const code = (text: string): string => quoted(text.replace(/;$/, ''), LONGEST_CODE);
/** A space at its end would not show without the slashes. */
const pattern = (text: string): string => code(text.trim() === text ? text : `/${text}/`);

/** None where even the nearest only pass by. */
export function nearTestsOf({ context, coveredBy = [] }: Miss): string[] {
  return context?.onlyPassBy ? [] : (context?.tests ?? coveredBy);
}

/** By its own title, without those of its groups. The gap lists its whole id. */
function named(test: string): string {
  const name = nameIn(test)
    .replace(/^.* > (?=.{12})|^[A-Z][^#]*#(?=\w)|^(\w+::)+/, '')
    .replace(LONG_PARAMETERS, '$1[…]');
  return name.includes('`') ? quoted(name, Infinity) : `"${name.replace(/\s*\n\s*/g, ' ')}"`;
}

/** Such as " in `total >= 5000`", where the fault is only a piece of that. If no quotation singles it out, its line is given. */
function inPlace({ original, context, location }: Miss): string {
  const { text = '', around, value } = context ?? {};
  const at = text.indexOf(original);
  if (at < 0 || text.length <= original.length + 1)
    return value?.kind === 'variable' ? ` in the value of ${code(value.name)}` : '';
  const isTelling = text.length <= LONGEST_CODE && (original.length < 4 || at === text.lastIndexOf(original));
  // A bare list of arguments does not say whose they are.
  const telling = isTelling ? text : around?.startsWith('(') ? undefined : around;
  return telling ? ` in ${code(telling)}` : ` on line ${location.start.line}`;
}

/** A statement that its function has twice would not say which branch is meant. */
function effectOf({ context }: Miss): string | undefined {
  return context?.repeated ? undefined : context?.effect;
}

/** Such as "`save(user)` never runs". */
function fateOf(effect: string, runs: boolean): string {
  const always = runs ? 'always' : 'never';
  return /^return;?$/.test(effect) ? `the function ${always} stops there` : `${code(effect)} ${always} runs`;
}

function forcedCondition(miss: Miss): string {
  const { operator, original, replacement, context } = miss;
  const change = `${code(original)} is always ${replacement.trim().split(' ')[0]?.replace('(', '')}`;
  const [condition, effect] = [context?.condition, effectOf(miss)];
  if (!condition) return change;
  if (condition.text.length > original.length)
    return condition.text.length > LONGEST_CODE ? change : `${change} in ${code(condition.text)}`;
  return effect ? `${change}, so that ${fateOf(effect, condition.holds === (operator === 'condition-true'))}` : change;
}

/** A chain of `||` is regrouped as one of them is swapped, which would hide that swap in two long texts. */
function swappedLogic({ original, replacement }: Miss): string | undefined {
  const [before, after] = [original, replacement].map((text) => [...text.matchAll(LOGIC)]);
  const at = before?.findIndex(([sign], index) => sign !== after?.[index]?.[0]) ?? -1;
  const [from, to] = [before?.[at], after?.[at]];
  if (!from || !to || from[0] === original) return undefined;
  const operand = original.slice(from.index + from[0].length, before?.[at + 1]?.index);
  return `the ${code(from[0])} before ${code(operand)} becomes ${code(to[0])}`;
}

/** Such as "`.sort(…)` is left out". */
function droppedCall({ original, replacement }: Miss): string | undefined {
  const [, method] = /^\s*[?&]?\.(\w+)/.exec(original.slice(replacement.length)) ?? [];
  return method && original.startsWith(replacement)
    ? `the call of ${code(method)} is left out, after ${code(replacement)}`
    : undefined;
}

/** A call is lost with its effects, which may matter more than its value. */
function replacedResult({ original, replacement }: Miss): string {
  return CALL.test(original) || /\w!$/.test(original)
    ? `${code(original)} is left out, and ${code(replacement)} is returned`
    : `${code(replacement)} is returned instead of ${code(original)}`;
}

/** Such as "`>=` becomes `>` in `total >= 5000`". */
function changeOf(miss: Miss): string {
  const { origin, operator, original, replacement, context } = miss;
  const { value, condition } = context ?? {};
  const effect = effectOf(miss);
  const plainly = describeChange(miss) + inPlace(miss);
  if (origin === 'fake') return describeChange(miss);
  if (value?.kind === 'default') return `${describeChange(miss)} in the default of ${code(value.name)}`;
  switch (operator) {
    case 'delete-statement': {
      const [, callee] = CALL.exec(original) ?? [];
      if (context?.repeated) return `${code(original)} is deleted on line ${miss.location.start.line}`;
      return callee ? `${code(callee)} is never called` : `${code(original)} is deleted`;
    }
    case 'delete-guard':
      return condition
        ? `the check of ${code(condition.text)} is deleted${effect ? `, so that ${fateOf(effect, false)}` : ''}`
        : `the guard ${code(original)} is deleted`;
    case 'condition-true':
    case 'condition-false':
      return forcedCondition(miss);
    case 'assigned-value':
      return value ? `${code(value.name)} is set to ${code(replacement)} instead of ${code(original)}` : plainly;
    case 'return-value':
      return replacedResult(miss);
    case 'regex':
      return `the pattern ${pattern(original)} becomes ${pattern(replacement)}${inPlace(miss)}`;
    case 'drop-argument':
      return `the argument ${code(original.replace(/^\s*,|,\s*$/g, ''))} is left out${inPlace(miss)}`;
    case 'drop-authorization':
      return `${code(original.replace(/,\s*$/, ''))} is removed`;
    case 'drop-call':
      return droppedCall(miss) ?? plainly;
    case 'logic':
      return swappedLogic(miss) ?? plainly;
    case 'sql-condition':
      return `${code(original)} holds for every row`;
    case 'string':
      return /^(''|""|``)$/.test(replacement) ? `the text ${code(original)} is emptied${inPlace(miss)}` : plainly;
    default:
      return operator.startsWith('delete-') ? describeChange(miss) : plainly;
  }
}

function unreached(miss: Miss): string {
  const { context, file, function: name, original, origin, location } = miss;
  const { part, guard, text = '' } = context ?? {};
  const effect = effectOf(miss);
  if (part === 'file') return `No test loads ${file}`;
  if (guard) return `No test makes ${code(guard.text)} ${guard.holds}${effect ? `, so ${fateOf(effect, false)}` : ''}`;
  if (part === 'function') return `No test calls ${quoted(text)}`;
  if (origin === 'fake' && name !== null) return `No test calls ${quoted(name)}`;
  // A handler or a case is known by its first line, and one word says nothing.
  const telling = effect === undefined || BRANCH_HEAD.test(text) || /^\w+;?$/.test(effect) ? text : effect;
  if (!context) return `No test runs line ${location.start.line}, at ${code(original)}`;
  return `No test gets to ${code(telling)}${name !== null && telling.length < SHORT_CODE ? `, in ${quoted(name)}` : ''}`;
}

function nearestTestOf(miss: Miss): string {
  const [test] = nearTestsOf(miss);
  return test === undefined ? '' : ` The nearest test is ${named(test)}.`;
}

/** For a boundary: the value that no test has, and the one that came closest. */
function missedBoundary({ context }: Miss): string | undefined {
  const [left, right] = context?.nearest ?? [];
  const [test] = context?.tests ?? [];
  if (!left || !right || test === undefined || left.value === right.value) return undefined;
  const isFixed = ({ text }: typeof left): boolean => /^-?[\d.]|(^|\.)[A-Z][A-Z\d_]*$/.test(text);
  const [moving, fixed] = isFixed(left) ? [right, left] : [left, right];
  return isFixed(fixed)
    ? `No test has ${code(moving.text)} at exactly ${fixed.value}. The nearest is ${moving.value}, in ${named(test)}.`
    : `No test has ${code(left.text)} equal to ${code(right.text)}. The nearest has ${left.value} and ${right.value}, in ${named(test)}.`;
}

/** For a comparison with a number: the values at which the gap's faults would show. */
function missedValues([lead, ...others]: Group): string | undefined {
  const [, operand, sign, digits] = COMPARISON_WITH_INTEGER.exec(lead.context?.text ?? '') ?? [];
  if (operand === undefined || lead.context?.part !== 'clause') return undefined;
  const [limit, own] = [Number(digits), [lead, ...others].filter(({ context }) => context?.text === lead.context?.text)];
  const valueFor = ({ operator, original, replacement }: Miss): number[] => {
    if (operator === 'boundary') return [limit];
    if (operator !== 'number' || original !== digits || Math.abs(Number(replacement) - limit) !== 1) return [];
    // `> 0` and `> 1` differ at 1, and `>= 0` and `>= 1` at 0.
    return [(sign === '>' || sign === '<=' ? Math.max : Math.min)(limit, Number(replacement))];
  };
  const values = unique(own.flatMap(valueFor)).sort((a, b) => a - b);
  return valueFor(lead).length > 0 ? `No test checks ${code(operand)} at exactly ${values.join(' and at ')}` : undefined;
}

/** For a clause that can be forced. It decides only where the other clauses leave that to it. */
function missedCase(miss: Miss): string {
  const { operator, original, context } = miss;
  const [condition, effect] = [context?.condition, effectOf(miss)];
  const truth = operator === 'condition-false';
  const makes = `No test makes ${code(original)} ${truth}`;
  if (condition?.text === original) {
    const runs = truth !== condition.holds;
    return effect ? `${makes}${runs ? `, which would skip ${code(effect)}` : `, so ${fateOf(effect, false)}`}` : makes;
  }
  const signs = unique(condition?.text.replace(original, '').match(LOGIC) ?? []);
  if (signs.length !== 1) return `${makes} where that would change the outcome`;
  const others = /&&|and/.test(signs[0] ?? '');
  return `${makes} while the rest of its condition is ${others}`;
}

function missedInput(group: Group): string {
  const [miss] = group;
  const { operator, context } = miss;
  const { condition, part, text = '' } = context ?? {};
  const effect = effectOf(miss);
  const values = missedValues(group);
  if (values) return values;
  if (operator === 'boundary' && part === 'clause') return `No test checks ${code(text)} where its two sides are equal`;
  if (operator === 'delete-guard' && condition)
    return `No test makes ${code(condition.text)} ${condition.holds}${effect ? `, so ${fateOf(effect, false)}` : ''}`;
  return operator.startsWith('condition-') ? missedCase(miss) : `No test has an input for which it matters if ${changeOf(miss)}`;
}

/** Undefined unless it gathers like faults from several places. */
function gathered(group: Group): string | undefined {
  const [lead] = group;
  const lines = unique(group.map(({ location }) => location.start.line)).length;
  const exit = sharedExitOf(lead);
  const alike = group.every(passesErrorOn) ? group : group.filter((miss) => exit && sharedExitOf(miss) === exit);
  const guards = unique(alike.flatMap(({ context }) => context?.guard?.location.start.line ?? [])).sort((a, b) => a - b);
  if (guards.length > 1) {
    const where = `lines ${listOf(guards.map(String))}`;
    return exit && !group.every(passesErrorOn)
      ? `No test has an input that the checks on ${where} turn away with ${code(exit)}.${nearestTestOf(lead)}`
      : `No test causes the errors that ${where} check for and pass on.`;
  }
  if (lines < 2 || !group.every(isMinor)) return undefined;
  return lead.context?.stake === 'wording'
    ? `No test checks the messages on ${count(lines, 'line')}. For one, none notices if ${changeOf(lead)}.`
    : `Faults on ${count(lines, 'line')} go unnoticed, but seem harmless. For one, no test notices if ${changeOf(lead)}.`;
}

/** Whether the first is in a value that is used on the second's line. */
function feeds({ context }: Miss, { location }: Miss): boolean {
  return context?.value?.uses.some(({ start }) => start.line === location.start.line) ?? false;
}

/** The first fault may be the least telling, so one from another line is given too, if it has to do with the first. */
function changesOf([lead, ...others]: Group): string {
  const own = [lead.context?.location, skippedBy(lead), erasedBy(lead)];
  const isApart = (miss: Miss): boolean =>
    miss.location.start.line !== lead.location.start.line &&
    miss.origin !== 'fake' &&
    !isUnreached(miss) &&
    !isMinor(miss) &&
    !own.some((place) => holds(place, miss.location));
  const apart = lead.origin === 'fake' || !lead.context ? [] : others.filter(isApart);
  // Where a value is used says what it is for. A fault that is only joined by way of a third would seem unrelated.
  const other =
    apart.find((miss) => feeds(lead, miss) || feeds(miss, lead)) ?? apart.find((miss) => changeOf(miss) === changeOf(lead));
  if (!other) return changeOf(lead);
  const [first, second] = [changeOf(lead), changeOf(other)];
  const line = other.location.start.line;
  return first === second
    ? `${first}, here or on line ${line}`
    : `${first}. Nor is it noticed on line ${line} if ${second.replace(` on line ${line}`, '')}`;
}

/** Names the other clauses of the first fault's condition, where those have faults of the gap too. */
function otherClausesOf([{ context }, ...others]: Group): string {
  const isSibling = (miss: Miss): boolean =>
    miss.context?.part === 'clause' &&
    miss.context.text !== context?.text &&
    miss.context.condition?.text === context?.condition?.text;
  const siblings = context?.part === 'clause' && context.condition ? others.filter(isSibling) : [];
  const clauses = unique(siblings.map((miss) => code(miss.context?.text ?? ''))).slice(0, MOST_CLAUSES);
  return clauses.length > 0 ? ` Faults in ${listOf(clauses)} go unnoticed too.` : '';
}

export function sentenceFor(group: Group): string {
  const [lead] = group;
  const [test] = nearTestsOf(lead);
  if (lead.reason) return `No test notices if ${changeOf(lead)}: ${lead.reason}.`;
  const ofMany = gathered(group);
  if (ofMany) return ofMany;
  switch (kindOf(lead)) {
    case 'unreached':
      return `${unreached(lead)}.${nearestTestOf(lead)}`;
    case 'needs-input':
      return missedBoundary(lead) ?? `${missedInput(group)}.${otherClausesOf(group)}${nearestTestOf(lead)}`;
    case 'needs-assertion':
      return test === undefined
        ? `No test notices if ${changesOf(group)}.${otherClausesOf(group)}`
        : `${named(test)} still passes if ${changesOf(group)}.${otherClausesOf(group)}`;
  }
}
