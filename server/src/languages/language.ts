/** The contract that a language fulfils. Nothing above this folder knows any language by name. */
import type { Toolchain } from '../jail/toolchain.ts';
import type { Source, Span, Splice } from '../syntax/source.ts';
import type { Reason } from '../verdict/verdict.ts';
import type { DeclaredTest } from './declared-test.ts';
import type { Hints } from './editor-hints.ts';
import type { Growing } from './growing.ts';
import type { Noise } from './noise.ts';
import type { Proving } from './proving.ts';
import type { Shape } from './shape.ts';

export interface Language {
  name: string;
  extensions: readonly string[];
  /** Names of the files that mark a project's folder. */
  projectFiles: readonly string[];
  /** Folders of installed dependencies: by their own name, or by that of something inside them. */
  installed?: { folders: readonly string[]; markers?: readonly string[] };
  /** Paths, from the home folder, that are no subject for mutation, and why. For a test the reason is `a test`. */
  notSubjects: readonly (readonly [RegExp, string])[];
  /** Paths that are audited only when they are named or there is nothing else, and why. */
  lastResort?: readonly [RegExp, string];
  /** Whether a compiler wrote this file beside its source. */
  isCompiled?(path: string, root: string): boolean;
  /** The paths of files that say how its tests are run. */
  testConfiguration: RegExp;
  /** The paths of files whose fixtures apply, unnamed, to the tests in their folder. */
  sharedFixtures?: RegExp;
  /** The test files of one folder see each other's helpers, with no import. */
  sharesTestFolder?: true;
  /** Code imports a folder, so a file may use another that it never names. */
  importsFolders?: true;
  /** For a project that has no way to run tests yet: its manifest, with a command for this framework. */
  withTestCommand?(read: (name: string) => Source | undefined, framework: string): { name: string; text: string } | undefined;
  /** Where every file of a folder is compiled: the text of one that is not. */
  unbuilt?: string;
  /** Code that reads a clock or waits on one, and code that draws on chance. */
  unsteady: { clock: RegExp; chance: RegExp };
  /** What its runners cannot watch for: text in a test that looks into this source file, whose base name is a pattern. */
  readsFile?(name: string): RegExp;
  /** About as many steps as plain code takes in a quarter of a second. No loop is stopped before that. */
  stepFloor: number;
  /** What begins a comment that runs to the end of its line. */
  lineComment: string;
  shape: Shape;
  /** `isNoise` tells the callees that the project calls noise. */
  outline(source: Source, isNoise?: (callee: string) => boolean): Promise<Outline>;
  testsIn(testFile: Source): Promise<DeclaredTest[]>;
  /** The source with every mutant behind a switch. `exchange` is the folder through which its runtime reports. */
  switched(source: Source, switches: Switches, exchange: string): string;
  /** Files that switched code needs beside it, by path. */
  companions?(sources: Source[], exchange: string): Map<string, string>;
  cold: ColdEdits;
  proving?: Proving;
  growing?: Growing;
  /** The folder whose tests judge this file. Both paths are relative to the root. */
  homeOf(path: string, root: string): string;
  /** Whether tests can be detected in that folder for this file. If not, it is a stray in a project of another language. Both paths are absolute. */
  hasTests?(home: string, file: string): boolean;
  /** The ways to run those tests, best first. Throws a `Refusal` where there is none. */
  plans(request: PlanRequest): Promise<Plan[]>;
}

/** All that mutation needs to know about one file. */
export interface Outline {
  functions: FunctionOutline[];
  /** Those in noise too. */
  faults: Fault[];
  noise: Noise[];
  /** Each gets a probe, which gives line coverage. */
  statements: Site[];
  /** Each gets a counter that stops a runaway loop. */
  loops: Site[];
  /** Each is also kept as it was written, and that copy runs while no mutant in it is on. */
  twins?: Site[];
  /** Where a fault could change what is written to state that outlives its function. */
  writes: Span[];
  /** Where the file's load is recorded: after any line that must come first. */
  prologueEnd: number;
  /** The switch for any change, in a language whose arms are more than the changed text of their site. */
  placementOf?(change: Splice): Placement | undefined;
  unparsed: Span[];
  comments: Span[];
}

export interface FunctionOutline extends Span {
  name: string;
  nameSpan: Span;
}

/** Two fakes that are no mutants: they measure the tests, and count toward no rate. */
export const FAILING_FAKE = 'fake-fail';
/** For a function whose one fake may be just the result that a test expects, such as nothing or an empty list. */
export const NONSENSE_FAKE = 'fake-nonsense';

export interface Fault extends Splice {
  operator: string;
  origin?: 'fake';
  /** Why it cannot change what the code does, where a rule proves that. */
  equivalent?: string;
  /** Where its switch goes. A fault without one is tried cold. */
  site?: Site;
  /** What the switch runs, if not the site's text with the splice made. */
  arm?: string;
  shadow?: Shadow;
  signal?: Signal;
  /** For a fault in a constant: the places that read it, each with a switch. It then has no `site`, and needs no new load. */
  readers?: Placement[];
  /** For a fault in a private table: where the functions that read it begin. It shows in no test that enters none of them. */
  entries?: number[];
}

export type Placement = Required<Pick<Fault, 'site'>> & Pick<Fault, 'arm' | 'shadow'>;

/**
 * How the baseline can tell whether a fault would change anything: the expression around it, without it and with it.
 * The language's runtime works out both just before the real one, and gives up where that could have an effect.
 */
export interface Shadow {
  site: Site;
  /** The two expressions, in whatever form that runtime reads. */
  original: unknown;
  mutated: unknown;
  /** Only their truth matters. */
  isCondition: boolean;
  /** Which comparison's operands say how near a test comes to the fault. */
  comparison?: number | undefined;
  /** The code that hands each variable to the runtime, where it cannot find them by itself. */
  inputs?: string[];
}

/** A shadow as plain code, for a runtime with no evaluator. It is a probe that is reached only where the fault would change a value. */
export interface Signal {
  site: Site;
  /** An expression with no effect, which holds if the fault would change nothing. */
  agrees: string;
}

/** A piece of syntax that a switch or a probe can wrap. Its kind is the language's own business. */
export interface Site extends Span {
  kind: string;
  /** What reaching it counts toward the step limit, in a language whose statements do not all count one. */
  steps?: number;
}

export interface Switch {
  site: Site;
  arms: { number: number; text: string }[];
  probe?: number;
  /** The shadows that are compared here, each under its mutant's number. */
  watch?: { number: number; shadows: [number, Shadow][] };
  signals: { number: number; mutant: number; agrees: string }[];
}

export interface Twin {
  site: Site;
  /** The runtime watches this number while it traces, or has one of the mutants on. */
  number: number;
  mutants: number[];
}

export interface Switches {
  sites: Switch[];
  loops: Site[];
  twins: Twin[];
  prologueEnd: number;
  loadProbe: number;
  /** The first number past those of this file. */
  end: number;
}

/** Whole-file edits for the cold path, and how to read a plain command's output. */
export interface ColdEdits {
  /** Switches off type checks, which are not tests. */
  unchecked(text: string, path: string): string;
  /** Adds dead, untidy, ill-typed code, which only a linter or a coverage gate could mind. */
  harmless(text: string, path: string): string;
  /** Makes the file fail as it loads. */
  broken(text: string, prologueEnd: number, path: string): string;
  /** `nonsense` is for a model's faults: what a compiler would have rejected, in a language that finds it only by running. */
  signs: { assertion: RegExp; crash: RegExp; invalid?: RegExp; nonsense?: RegExp };
}

export interface PlanRequest {
  root: string;
  /** Relative to the root: the result of `homeOf`, or where the user's own command is to run. */
  folder: string;
  /** A shell command line from the user, in place of detection. */
  command: string | undefined;
  /** The audited files. */
  paths: string[];
  hints?: Hints | undefined;
}

export interface FaultCheck {
  command: string;
  files: RegExp;
  /** The operators that never change a type. */
  keepsTypes: RegExp;
  /** Text that makes the checker's answer depend on where the lines break. */
  readsLayout: RegExp;
}

/** One way to run a project's tests: a mutant is caught if any step fails. */
export interface Plan {
  steps: Step[];
  toolchain: Toolchain;
  /** For a plan that is a guess: the refusals of the one before that call for it. */
  answers?(reason: Reason): boolean;
  /** The toolchain's name and version, such as `node 20.19.0`. */
  runtime: string;
  /** The toolchain's main program on the host, and a command that shows it to work. */
  probe: { path: string; command: string };
  /** Files that may be built or installed copies of this one, as absolute paths. */
  copiesOf?(path: string): string[];
  /** The type check that a new test must pass. Each match of `errors` gives a path from the folder, and a line. */
  typeCheck?: { command(testFiles: string[]): string; errors: RegExp } | undefined;
  /** Judges the survivors in these files, as `trial/type-check.ts` describes. It is not asked about faults that keep every type. */
  faultCheck?: FaultCheck | undefined;
  /** The project's own command that makes its database's tables. */
  migration?: string | undefined;
  /** How output shows that a dependency is not installed, and what to do about it. */
  missing: { sign: RegExp; fix: string };
}

export interface Step {
  folder: string;
  /** The project's own command, less whatever is not a test. */
  command: string;
  /** For each of the project's tests that the command does not run: a clause that names it and says why. */
  leftOut?: string[];
  /** Variables that the command is run with. */
  env?: Record<string, string>;
  /** A part of the command that is the likeliest to notice a fault in this file, and cheaper than the whole. */
  nearest?(path: string): string | undefined;
  /** The command for these test files alone, where no file's tests can upset another's. */
  only?(testFiles: string[]): string;
  /** Compiles what the command would and runs nothing, so that a slow build is not taken for a hang. */
  compile?: string;
  /** What is added to the toolchain's variables, so that switched code can report what it reaches under that command. */
  traceEnv?: Record<string, string>;
  runner?: Runner | undefined;
}

/** A process that speaks the protocol of `runner/protocol.ts`. */
export interface Runner {
  framework: string;
  command: string;
  env?: Record<string, string>;
  /** Files that the framework keeps for itself, which are not a test's leftovers. */
  caches?: RegExp;
  /** It writes to `$CORRAL_EXCHANGE/cache`, which all workers share. */
  sharesCache?: boolean;
  /** Its command begins with others, such as a build, which must meet the code that it is to run. */
  isPrepared?: boolean;
  /** Where the ids of its tests do not name them: the files that a new test could go in, from the root. */
  testFiles?: string[];
  /** Makes what the runner needs, once for all workers. They find it in `$CORRAL_BUILD`. */
  build?(cell: BuildCell): Promise<void>;
}

/** A cell that holds the switched code, for a runner's build. */
export interface BuildCell {
  /** The folder for the build's products, as the host sees it. */
  folder: string;
  /** That folder and the project's root, as a command sees them. */
  inside: { folder: string; root: string };
  run(command: string): Promise<{ code: number | null; output: string }>;
  /** Marks mutants as `invalid`, and leaves them out of the switched code from now on. */
  weedOut(numbers: number[]): void;
}
