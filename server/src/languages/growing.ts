/** The part of a language's contract that lets a proof grow from a test: how to read one, watch it, and write an assertion. */
import type { Span, Splice } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import type { ErrorValue, Value } from '../verdict/values.ts';
import type { Parsed } from './proving.ts';

export interface Growing {
  /** The test that is declared at this span, or else the first. Undefined for one that no proof can grow from. */
  read(root: SyntaxNode, declared?: Span): TestParts | undefined;
  assertionIn(statement: SyntaxNode): Assertion | undefined;
  /** What a simple statement works out. It is `bare` if the result is thrown away, and could be kept. */
  expressionOf(statement: SyntaxNode): { node: SyntaxNode; isBare: boolean } | undefined;
  /** The names that a statement gives to those after it, and those that a list of statements gets from its owner. */
  bindingsOf(statement: SyntaxNode): SyntaxNode[];
  namesFor(list: SyntaxNode): string[];
  /** A statement that holds assertions and must stay whole, since it waits for them. */
  waits?: RegExp;
  entryOf(item: SyntaxNode): { key: string; value: SyntaxNode } | undefined;
  /** Other things that a mock could be told to do. */
  mockChanges?(node: SyntaxNode): (Splice & { phrase: string })[];
  /** A literal, with the quotes of this file. */
  literal(value: Value, file: Parsed): string;

  /** The code that reports to the runner's observer, which writes the lines of `proof/growth/sightings.ts`. */
  observer: Observer;

  write(fact: Fact, style: Style): WrittenCheck | undefined;
  /** An expression as a statement, and a variable that keeps one's result, with what goes before the expression. */
  statement(expression: string, style: Style): string;
  keep(words: string[]): [name: string, prefix: string];
  /** The statement without these of its names. Default: only its expression, once all are unused. */
  unbind?(statement: SyntaxNode, unused: SyntaxNode[]): Splice[] | undefined;
  /** Names a test. `topic` is for a language whose tests stand in no named group. */
  named(test: TestParts, title: { topic: string[]; text: string }, file: Parsed): { name: string; splices: Splice[] };
  /** What stands between two tests at the left margin. Default: one empty line. */
  topLevelGap?: string;
}

export interface TestParts {
  /** With its decorators, or the loop that declares it for each row. */
  whole: SyntaxNode;
  title: SyntaxNode;
  body: SyntaxNode;
  decorators?: SyntaxNode[];
  /** Expressions that can be looked at from its start: fixtures, and the variables around it. */
  given: string[];
  table?: Table | undefined;
}

export interface Table {
  rows: SyntaxNode[];
  /** By the expression that reads each in the test. */
  cellsOf(row: SyntaxNode): Map<string, SyntaxNode>;
  /** Gives a cell to a row that leaves it out. */
  addCell?(row: SyntaxNode, column: string, text: string): Splice | undefined;
  /** The test with this row alone. */
  only(row: string): Splice[];
}

export interface Assertion {
  /** The expressions that it works out and examines. */
  actuals: SyntaxNode[];
  /** The first is a promise, which it waits for. */
  awaits?: boolean;
  /** It expects the first to throw. */
  throws?: boolean;
}

export interface Observer {
  /** Reports the start of a test and what it throws. `getters` are the methods that may be called to look at an object. */
  watch(test: TestParts, experiment: number, getters: string[]): Splice[];
  /** A statement that reports each subject. */
  look(experiment: number, step: number, subjects: string[]): string;
  /** Reports an expression's value, and stands for it. */
  see(experiment: number, step: number, subject: number): [before: string, after: string];
  /** The same inside an assertion, where the language cannot hand a value on. */
  seeOperand?(experiment: number, step: number, subject: number, operand: SyntaxNode, statement: SyntaxNode): Splice[];
  /** It can report only what compiles, so never an expression from another test. */
  isCompiled?: true;
  /** Text to end the test file with, and files to put beside it. */
  support?(file: Parsed, root: string): { trailer: string; files: Map<string, string> };
}

/** One step into a value. A key of an `instance` or a `mock` that starts with a dot is the code that reads it. */
export interface Access {
  of: Value;
  key: string | number;
}

export type Check =
  | { kind: 'equals'; value: Value }
  | { kind: 'has' | 'lacks'; key: string }
  | { kind: 'length'; count: number }
  /** The subject throws it, or in a language that returns its errors, is it. */
  | { kind: 'throws' | 'is-error'; error: ErrorValue; words?: string | undefined };

/** Something that holds of an expression today. `found` is what lies at the end of the path. */
export interface Fact {
  subject: string;
  path: Access[];
  found: Value;
  check: Check;
}

export interface Style {
  file: Parsed;
  /** The text of the test that the assertion is for. */
  host: string;
  framework: string;
  sources: Parsed[];
  root: string;
}

export interface WrittenCheck {
  text: string;
  /** The expression that it examines. */
  actual: string;
  imports: string[];
}

/** The first entry of a mock is how often it was called. */
export function isCallCount(access: Access | undefined): boolean {
  return access?.of.t === 'mock' && access.of.v[0]?.[0] === access.key;
}

/** The code for a path. `keyed` writes a step that is not already code. */
export function routeOf(path: Access[], keyed: (key: string, of: Value) => string): string {
  const isCode = (key: string, { t }: Value): boolean => (t === 'instance' || t === 'mock') && key.startsWith('.');
  return path.map(({ of, key }) => (typeof key === 'number' ? `[${key}]` : isCode(key, of) ? key : keyed(key, of))).join('');
}

export const replacing = ({ start, end }: Span, replacement: string): Splice => ({ start, end, replacement });
export const inserting = (at: number, replacement: string): Splice => ({ start: at, end: at, replacement });

/** For `unbind`, where `_` takes a value that is not needed. Undefined if no name would be left. */
export function blanking(unused: SyntaxNode[], bound: SyntaxNode[]): Splice[] | undefined {
  return unused.length < bound.length ? unused.map((name) => replacing(name, '_')) : undefined;
}
