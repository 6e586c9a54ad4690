/** The part of a language's contract that proofs need: what can be called, and how a test of a call is written. */
import type { Source } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import type { Call, ErrorValue, Value } from '../verdict/values.ts';
import type { Proof } from '../verdict/verdict.ts';
import type { Insertion } from './editing.ts';

export interface Proving {
  /** Valid code often fails to parse, as macros make it, so a parse error says nothing against a file. */
  hasOpaqueSyntax?: true;
  parse(source: Source): Promise<SyntaxNode>;
  /** The frameworks that a project's manifest may name. The last needs nothing installed. */
  frameworks: string[];
  /** What a test could call in each file. The files are read together, as types and base classes cross them. */
  targets(files: Parsed[], root: string): Target[];
  /** The value of an expression made of literals alone. */
  literal(node: SyntaxNode): Value | undefined;
  /** A call's name and its arguments, each with its keyword if it has one. */
  call(node: SyntaxNode): { name: string; args: { keyword?: string; node: SyntaxNode }[] } | undefined;
  /** Code whose result depends on the clock, on chance or on the machine. A call that runs it is no witness. */
  impure: RegExp;
  /** Files that a runner needs in order to make calls, by path. */
  evaluator?(targets: Target[], files: Parsed[]): Map<string, string>;
  /** For a runner that names only whole programs: the file's text, changed so that each of these tests can be run by itself. */
  selectable?(testFile: Source, names: string[]): string;
  /** Where a new test file for this source would be collected. `neighbour` is an existing test file. */
  newTestFile(source: string, neighbour: string | undefined): string;
  /** Whether a test of `source` may go in this test file. */
  canHold?(testFile: string, source: string): boolean;
  /** Undefined where the test file's style cannot express it. */
  write(test: TestCase, setting: TestSetting): WrittenTest | undefined;
  /** Splits an import statement into the lines that `insertions` takes, one for each name. Default: it is one line. */
  importsIn?(statement: string): ImportLine[];
  /** The text of a new test file. */
  fileWith(test: WrittenTest): string;
  /** What to add to a test file for it to hold the tests, given the lines of their imports. */
  insertions(tests: WrittenTest[], imports: string[], file: Parsed): Insertion[];
  /** A command that formats this file, from its input to its output, where the project has a formatter. */
  formatter?(path: string, folders: string[]): string | undefined;
  /** A command that prints `PATH:LINE` with each error in this file, and exits with 1 if there is any, where the project has a linter. */
  linter?(path: string, folders: string[]): string | undefined;
  show(value: Value): string;
  showCall(call: Call, target: Target): string;
}

export interface ImportLine {
  line: string;
  /** The name by which code uses it. Undefined if that is not known, or it is imported for its effect. */
  name: string | undefined;
}

export interface Parsed {
  source: Source;
  root: SyntaxNode;
}

/** The values that a parameter may take. `text` is the type as written, for a language whose literals need it. */
export type Shape = { text?: string; loose?: boolean } & (
  | { kind: 'string' | 'bytes' | 'boolean' | 'null' | 'any' }
  | { kind: 'number'; whole?: boolean; least?: number; most?: number }
  | { kind: 'list'; of: Shape }
  /** With no fields, any keys will do. */
  | { kind: 'record'; fields: Parameter[]; of?: Shape }
  | { kind: 'union'; of: Shape[] }
  | { kind: 'constant'; value: Value }
);

export interface Parameter {
  name: string;
  shape: Shape;
  optional: boolean;
  /** It can be passed only by its name. */
  keyword?: boolean;
}

export interface Member {
  name: string;
  /** Undefined for a property. */
  parameters?: Parameter[];
  /** The types that it returns, for a language whose tests must name each result. */
  results?: string[];
}

/** An exported function, or a class or factory with the members of what it makes. */
export interface Target extends Member {
  file: string;
  parameters: Parameter[];
  /** The name under which its module exports it, if not its own. */
  exported?: string;
  constructs?: boolean;
  /** Only a test inside its package can call it. */
  isInternal?: boolean;
  members: Member[];
}

/** One thing that a test checks. A path leads into the result, or into an argument after the call. */
export type Expectation =
  | { kind: 'equals'; argument?: number; path: (string | number)[]; value: Value }
  | { kind: 'throws'; error: ErrorValue; words?: string };

export interface TestCase {
  /** Its name as a sentence, and as the words of an identifier. */
  title: string;
  words: string[];
  /** The first name that no other new test has, of this one and its longer forms. `inFile` tells those that the file has. */
  freeName(name: string, joined: (name: string, word: string) => string, inFile: (name: string) => boolean): string;
  target: Target;
  call: Call;
  expectation: Expectation;
  /** The result had to be awaited, or drained from a generator. */
  awaited: boolean;
  drained: boolean;
}

export interface TestSetting {
  root: string;
  path: string;
  /** The file itself; for a new file, a neighbour whose style it takes. */
  model: Parsed | undefined;
  isNew: boolean;
  framework: string;
  subject: Parsed;
}

/** All that is needed to place a test again after its file has changed. It is stored in the verdict. */
export interface WrittenTest extends Pick<Proof, 'form' | 'host' | 'edit' | 'precedesHost' | 'insertions'> {
  /** What the runner calls it, or the end of that. */
  name: string;
  /** The function that it is about, which finds its block. */
  subject: string;
  source: string;
  /** Lines that the file must have, in a form of the language's own. */
  imports: string[];
}

/** The value of each node, or undefined unless all are literals. */
export function everyValue(nodes: (SyntaxNode | undefined)[], literal: Proving['literal']): Value[] | undefined {
  const values = nodes.map((each) => each && literal(each));
  return values.every((each) => each !== undefined) ? values : undefined;
}

/** For a language whose arguments have no keywords. */
export function callNamed(name: string | undefined, node: SyntaxNode): ReturnType<Proving['call']> {
  return name === undefined ? undefined : { name, args: node.field('arguments')?.parts.map((each) => ({ node: each })) ?? [] };
}

/** A number literal, in a language that tells integers from floats by how they are written. */
export function numberIn(literal: string): Value | undefined {
  const text = literal.replaceAll('_', '');
  if (Number.isNaN(Number(text))) return undefined;
  return /^-?\d+$/.test(text) ? { t: 'int', v: text } : { t: /^0[xob]/.test(text) ? 'int' : 'float', v: String(Number(text)) };
}

/** The steps of a call on one line: the first method follows its object, and each later one comes after a "then". */
export function joinSteps([first = '', ...methods]: string[]): string {
  return first + methods.join(', then ');
}
