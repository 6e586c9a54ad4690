/**
 * The small changes that are made to what a test gives the code: a number at a boundary, a flag, an empty text, the text that the
 * code compares that very field with, and what a mock gives.
 */
import { removing } from '../../languages/editing.ts';
import { replacing } from '../../languages/growing.ts';
import type { Proving } from '../../languages/proving.ts';
import { nodeAt } from '../../languages/shape.ts';
import { unique } from '../../support/collections.ts';
import { wordsIn } from '../../support/words.ts';
import type { Splice } from '../../syntax/source.ts';
import { SyntaxNode } from '../../syntax/tree.ts';
import type { Surroundings } from '../../trial/surroundings.ts';
import { type Value, numberValue } from '../../verdict/values.ts';
import type { Experiment } from './experiment.ts';
import { type GrowingLanguage, isCall } from './host.ts';
import { lastWordOf, labelOf } from './inputs.ts';
import { describing } from './names.ts';
import { cellsFor } from './rows.ts';

const MOST_NUMBERS = 8;
const LONGEST_TEXT = 40;
const COMPARES = /^([=!]==?|[<>]=?)$/;
const LENGTH_OF = /^len\((.+)\)$|^(.+)\.(?:length|size)$/;
/** Lower is tried first, and reads better. */
const COSTS = { onTheBoundary: 0.8, constant: 1, flag: 1.2, besideConstant: 1.5, mock: 1.6, zero: 2, empty: 2.2 };
/** A value whose name the faulty code also uses is the likelier to matter. */
const WORTH_OF_A_SHARED_WORD = 0.9;

export interface Change {
  splices: Splice[];
  /** Words for a test's name, such as "when limit is 0". */
  phrase: string;
  cost: number;
}

/** What the code around some mutants says about the input that they need. */
export interface Clues {
  words: Set<string>;
  numbers: number[];
  /** For `order.state === 'shipped'`, the name `order.state` with the text `shipped`. */
  comparisons: { name: string; text: Value }[];
  /** How far the nearest test is from a boundary. */
  shift: number | undefined;
}

/** The fault's own code, and the definitions of the names in it. */
function codeAround({ part, tree: { root } }: Surroundings): SyntaxNode[] {
  const own = nodeAt(root, part.guard ?? part);
  const names = new Set(own.text.match(/\w+/g));
  const definitions = root.findAll((node) => {
    const target = /binary|comparison|boolean/.test(node.type) ? undefined : (node.field('left') ?? node.field('name'));
    return (node.field('right') ?? node.field('value')) !== undefined && names.has(/\w*$/.exec(target?.text ?? '')?.[0] ?? '');
  });
  return [own, ...definitions.filter(({ text }) => !text.includes('\n'))];
}

/** The texts that a comparison tells apart: the one that it names, or those on both sides of a length. */
function textsComparedIn({ parts: [left, right] }: SyntaxNode, literal: Proving['literal']): Clues['comparisons'] {
  const value = right && literal(right);
  if (left && value?.t === 'string') return [{ name: left.text, text: value }];
  const [, called, owner] = LENGTH_OF.exec(left?.text ?? '') ?? [];
  const name = called ?? owner;
  const length = value?.t === 'int' ? Number(value.v) : 0;
  if (!name || length < 1 || length > LONGEST_TEXT) return [];
  return [length, length + 1, length - 1].map((each) => ({ name, text: { t: 'string', v: 'a'.repeat(each) } }));
}

function comparisonsIn(code: SyntaxNode, literal: Proving['literal']): Clues['comparisons'] {
  const isComparison = ({ children }: SyntaxNode): boolean => children.length === 3 && COMPARES.test(children[1]?.text ?? '');
  return code.findAll(isComparison).flatMap((each) => textsComparedIn(each, literal));
}

export function cluesIn(all: Surroundings[], { literal }: Proving): Clues {
  const code = unique(all.flatMap(codeAround));
  const values = code.flatMap((each) => each.findAll(({ named }) => named)).flatMap((node) => literal(node) ?? []);
  const numbers = values.flatMap((value) => (value.t === 'int' || value.t === 'float' ? Number(value.v) : []));
  const [left, right] = all.flatMap(({ nearest: [first] }) => (first?.operands ? [first.operands] : []))[0] ?? [];
  return {
    words: new Set(code.flatMap(({ text }) => wordsIn(text)).filter(({ length }) => length > 2)),
    numbers: unique(numbers).slice(0, MOST_NUMBERS),
    comparisons: code.flatMap((each) => comparisonsIn(each, literal)),
    shift: left === undefined || right === undefined ? undefined : right - left,
  };
}

function valuesInPlaceOf(old: Value | undefined, label: string, { numbers, shift, comparisons }: Clues): [Value, cost: number][] {
  if (old?.t === 'boolean') return [[{ t: 'boolean', v: !old.v }, COSTS.flag]];
  if (old?.t === 'string') {
    const compared = comparisons.filter(({ name }) => lastWordOf(name).toLowerCase() === lastWordOf(label).toLowerCase());
    return [...compared.map(({ text }): [Value, number] => [text, COSTS.onTheBoundary]), [{ t: 'string', v: '' }, COSTS.empty]];
  }
  if (old?.t !== 'int' && old?.t !== 'float') return [];
  const costing = (cost: number, candidates: number[]): [Value, number][] =>
    candidates.map((each) => [numberValue(Number(each.toPrecision(12))), cost]);
  return [
    ...costing(COSTS.onTheBoundary, shift ? [Number(old.v) + shift, Number(old.v) - shift] : []),
    ...costing(COSTS.constant, numbers),
    ...costing(
      COSTS.besideConstant,
      numbers.flatMap((each) => [each + 1, each - 1]),
    ),
    ...costing(COSTS.zero, [0]),
  ];
}

/** The parts of a test that give the code its input: the cells of a row, or else its steps. */
function inputsOf(experiment: Experiment): { region: SyntaxNode; column?: string; also: Splice[] }[] {
  const { test, kind } = experiment;
  if (kind === 'row') return [...cellsFor(experiment, 'input')].map(([column, region]) => ({ region, column, also: [] }));
  return test.steps.flatMap((step) => {
    if (!step.assertion) return { region: step.node, also: [] };
    // Of several assertions that each make a call, a copy keeps the one that it changes.
    const others = test.steps.filter(
      (other) => other !== step && other.node.parent === step.node.parent && other.assertion && other.action,
    );
    return step.action ? { region: step.action.node, also: others.map(({ node }) => removing(node)) } : [];
  });
}

/** Cheapest first. A value that has no name is left as it is, since the new test could not say what it changes. */
export function changesTo(
  experiment: Experiment,
  clues: Clues,
  language: GrowingLanguage,
  parametersOf: (callee: string) => string[],
): Change[] {
  const { growing, proving, shape } = language;
  const changes: Change[] = [];
  for (const { region, column, also } of inputsOf(experiment)) {
    const add = (splice: Splice, phrase: string, cost: number): void => {
      const isShared = wordsIn(phrase).some((word) => clues.words.has(word) && word !== 'when');
      changes.push({ splices: [splice, ...also], phrase, cost: cost - (isShared ? WORTH_OF_A_SHARED_WORD : 0) });
    };
    region.walk((node) => {
      const label = (node === region && column ? describing(column) : labelOf(node, language, parametersOf)) || column;
      for (const [value, cost] of label ? valuesInPlaceOf(proving.literal(node), label, clues) : []) {
        const code = growing.literal(value, experiment.origin.file);
        const isIdle = cost === COSTS.empty && !wordsIn(label ?? '').some((word) => clues.words.has(word));
        if (code !== node.text && !isIdle) add(replacing(node, code), `when ${label} is ${describing(code)}`, cost);
      }
      for (const { phrase, ...splice } of growing.mockChanges?.(node) ?? []) add(splice, phrase, COSTS.mock);
      // A cell is worked out as its file loads, where an error would stop every test.
      const isCallInCell = column !== undefined && !growing.observer.isCompiled && isCall(node, language);
      return node.named && !shape.isText(node) && !isCallInCell;
    });
  }
  return changes.sort((a, b) => a.cost - b.cost);
}
