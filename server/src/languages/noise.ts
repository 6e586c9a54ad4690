/** Finds the code whose faults no one would write a test for. Each language adds its own tables to the names that all share. */
import { groupBy } from '../support/collections.ts';
import type { Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { calleeOfStatement, isArm, isIf, nameOfFunction, type Shape, statementsIn } from './shape.ts';

/** Each kind, as `corral list` words it. */
export const NOISE_KINDS = {
  logging: 'logging',
  metrics: 'metrics',
  wording: 'messages and help, beyond one fault for each',
  waiting: 'sleeps and back-off',
  capacity: 'capacity hints',
  'beside-error': 'values returned beside an error',
  memo: 'memo look-ups',
  assertion: 'debug assertions',
  display: 'methods that show an object',
  version: "branches on the runtime's version",
  'entry-point': 'blocks that run only as a script',
  test: 'tests in a source file',
  setting: 'calls named by `noise`',
};
export type NoiseKind = keyof typeof NOISE_KINDS;
type Table = Partial<Record<NoiseKind, RegExp>>;

export interface Noise extends Span {
  kind: NoiseKind;
  /** Format 1 numbered a function's faults without those in here, so these are numbered after the rest. */
  isNumberedLast: boolean;
  /** For wording: the whole message that it is a piece of. Each message gets one fault, unless other noise holds it. */
  message?: Span | undefined;
  /** It shows a message to the user, as a warning does. */
  isShown?: boolean;
}

export interface NoiseTables {
  /** The faults in these two are numbered last. Widening either would change ids. */
  logs(node: SyntaxNode): boolean;
  isCapacity?(node: SyntaxNode): boolean;
  isBesideError?(node: SyntaxNode): boolean;
  /** By the callee of a statement, the text of a statement, the condition of an `if`, and the name of a function. */
  calls?: Table;
  statements?: Table;
  conditions?: Table;
  functions?: Table;
  /** The callees whose arguments are read by a person, beyond the constructors of errors. */
  speakers: RegExp;
}

/** These are matched in snake case, with a dot between the parts: `this.appLogger?.setContext` as `this.app_logger.set_context`. */
const CALLS: Table = {
  logging: new RegExp(
    [
      /(^|[._])(?<!audit_)logger\.[\w.]+$/,
      /(^|[._])(?<!audit_)(s?log|logging|logrus|console|winston|pino|warnings)\.(\w+\.)?(log|debug|trace|verbose|info|notice|warn|warning|error|exception|critical|msg|print)(f|ln|w|_\w+)?$/,
      /^((this|self)\.)?((debug|trace|verbose|error)_?log(ger)?|log_(debug|trace|info|warn|warning|error|exception|message)|log|debug|dbg|warn|deprecate(\.\w+)?)$/,
    ]
      .map(({ source }) => source)
      .join('|'),
  ),
  metrics:
    /(^|[._])(metrics?|statsd|telemetry|histogram|gauge|prometheus|tracer)\.[\w.]+$|^span\.(end|set_\w+|add_event|record_\w+)$/,
  waiting: /(^|\.)([un]?sleep|nanosleep|back_?off)$|^delay$/,
};
const WARNING = /(^|\.)(warnings\.warn|emit_warning|deprecate|deprecation\.warn)$|^(kernel\.)?warn$/;
const ERROR = /(Error|Exception|Warning)(\.new)?$/;
/** A function whose whole body is noise of these kinds is that noise where it is called. */
const CONTAGIOUS: NoiseKind[] = ['logging', 'metrics', 'setting'];
/** A function of this file is called by its bare name, or on the object itself. Go names that with a letter or two. */
const OWN_CALL = /^(?:(?:this|self|cls|[a-z]{1,2})\.)?(#?\w+)$/;
const MESSAGE = /(^|_)(errors?|err|messages?|msg|help(_text)?|description|usage|hint|detail|epilog|verbose_name)$/;
/** The keyword arguments that only a help screen shows. */
export const HELP_ARGUMENT = /^(help(_text)?|description|usage|epilog|metavar)$/;
/** Two words. One alone may be a code or a key. */
const PROSE = /\p{L}{2}[^\p{L}\s]* +\S*[\p{L}%{$]/u;
const [MEMO, EXPIRES] = [/cache|memo/i, /[<>]|expir|ttl|stale|fresh|valid/i];

function snakeCase(name: string): string {
  return name
    .replace(/\([^()]*\)|[@$#]/g, '')
    .replace(/\s*(\?\.|&\.|::|->|\.)\s*_*/g, '.')
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/^_+/, '')
    .toLowerCase();
}

function kindIn(table: Table | undefined, text: string): NoiseKind | undefined {
  return Object.entries(table ?? {}).find(([, pattern]) => pattern.test(text))?.[0] as NoiseKind | undefined;
}

/** The names of the file's classes that descend from an error. */
function errorClassesIn(root: SyntaxNode): Set<string> {
  const names = new Set<string>();
  for (const node of root.findAll(({ named, type }) => named && /^class(_declaration|_definition)?$/.test(type))) {
    const heritage = node.field('superclasses') ?? node.field('superclass') ?? node.child('class_heritage');
    if (heritage?.text.match(/\w+/g)?.some((base) => ERROR.test(base) || names.has(base)))
      names.add(node.field('name')?.text ?? '');
  }
  return names;
}

/** `isNamed` tells the callees that the project calls noise. */
export function noiseIn(root: SyntaxNode, shape: Shape, tables: NoiseTables, isNamed?: (callee: string) => boolean): Noise[] {
  const isStatement = (node: SyntaxNode): boolean => isArm(node) || (node.parent !== undefined && shape.isList(node.parent));
  const errorClasses = errorClassesIn(root);
  const functionsByName = groupBy(root.findAll(shape.isFunction), nameOfFunction);
  const kindsOfFunctions = new Map<string, NoiseKind | undefined>();

  /** Whatever is thrown is an error, whichever file declares its class. */
  function makesError(call: SyntaxNode, callee: string): boolean {
    if (ERROR.test(callee) || errorClasses.has(callee.replace(/\.new$/, ''))) return true;
    if (/^super\b/.test(callee)) return call.above((each) => errorClasses.has(each.field('name')?.text ?? '')) !== undefined;
    const thrower = call.parent?.type === 'argument_list' ? call.parent.parent : call.parent;
    return /^(throw|raise)\b/.test(thrower?.text ?? '');
  }

  /** Whether a value is kept under a name such as `message`, by itself or in a table. */
  function isKeptAsMessage(keeper: SyntaxNode | undefined): boolean {
    const name = (keeper?.field('left') ?? keeper?.field('key') ?? keeper?.field('name'))?.text.replace(/['":]/g, '') ?? '';
    if (MESSAGE.test(snakeCase(name).replace(/.*\./, ''))) return true;
    return keeper?.type === 'pair' && isKeptAsMessage(keeper.parent?.parent);
  }

  /** For a text that a person reads: the whole message, which may be joined from several pieces. */
  function messageAround(node: SyntaxNode): Span | undefined {
    const isEmptyArgument = node.text.length === 2 && node.parent?.type.startsWith('argument');
    if (!shape.isText(node) || node.role === 'key' || !(PROSE.test(node.text) || isEmptyArgument)) return undefined;
    const joins = (each: SyntaxNode): boolean => /^(binary|paren|argument|expression_list|concatenated|chained)/.test(each.type);
    const formats = (each: SyntaxNode): boolean =>
      each.type === 'attribute' || /(^_|format|gettext\w*|Sprintf)$/.test(shape.calleeOf(each));
    const user = node.above((each) => !joins(each) && !formats(each));
    if (!user) return undefined;
    const callee = user.field('constructor')?.text ?? shape.calleeOf(user);
    const isRead = callee ? makesError(user, callee) || tables.speakers.test(callee) : isKeptAsMessage(user);
    return isRead ? { start: user.start, end: user.end } : undefined;
  }

  /** The noise that a call makes through a function of this file. All functions of that name must agree. */
  function ofOwnCall(callee: string): NoiseKind | undefined {
    const [, name] = OWN_CALL.exec(callee) ?? [];
    if (name === undefined) return undefined;
    if (!kindsOfFunctions.has(name)) {
      // A function that calls itself is not noise for that reason.
      kindsOfFunctions.set(name, undefined);
      const kinds = (functionsByName.get(name) ?? []).map(ofBody);
      const isQuiet = kinds.every((kind) => kind !== undefined && CONTAGIOUS.includes(kind));
      kindsOfFunctions.set(name, isQuiet ? kinds[0] : undefined);
    }
    return kindsOfFunctions.get(name);
  }

  function ofBlocks(blocks: SyntaxNode[]): NoiseKind | undefined {
    const kinds = blocks.flatMap((block) => statementsIn(block, shape)).map(kindOf);
    return kinds.every(Boolean) ? kinds[0] : undefined;
  }

  function ofIf(node: SyntaxNode): NoiseKind | undefined {
    const [condition = '', arms] = [node.field('condition')?.text, node.parts.filter(isArm)];
    const [only, other] = arms.flatMap((arm) => statementsIn(arm, shape));
    const returnsMemo = !other && /^return\b/.test(only?.text ?? '') && MEMO.test(only?.text ?? '');
    if (returnsMemo && MEMO.test(condition) && !EXPIRES.test(condition)) return 'memo';
    return kindIn(tables.conditions, condition) ?? (node.field('initializer') ? undefined : ofBlocks(arms));
  }

  function kindOf(node: SyntaxNode): NoiseKind | undefined {
    if (tables.logs(node)) return 'logging';
    if (tables.isCapacity?.(node)) return 'capacity';
    if (tables.isBesideError?.(node)) return 'beside-error';
    if (isIf(node)) return ofIf(node);
    if (shape.isFunction(node)) return kindIn(tables.functions, node.field('name')?.text ?? '') ?? ofBody(node);
    const callee = isStatement(node) ? calleeOfStatement(node, shape) : '';
    const called = callee || shape.calleeOf(node);
    const kind =
      called && isNamed?.(called)
        ? 'setting'
        : (kindIn(CALLS, snakeCase(callee)) ?? kindIn(tables.calls, callee) ?? ofOwnCall(callee));
    // A function that is handed to a timer or a span is the real work.
    if (called) return kind && node.findAll(shape.isFunction).length === 0 ? kind : undefined;
    return (
      (isStatement(node) && !shape.isList(node) ? kindIn(tables.statements, node.text) : undefined) ??
      (messageAround(node) ? 'wording' : undefined)
    );
  }

  /** A function that only waits may be the very thing under test. */
  function ofBody(node: SyntaxNode): NoiseKind | undefined {
    const body = node.field('body');
    const kind = body && shape.isList(body) ? ofBlocks([body]) : undefined;
    return kind === 'waiting' || kind === 'wording' || kind === 'assertion' ? undefined : kind;
  }

  function warns(node: SyntaxNode): boolean {
    return node.findAll((each) => WARNING.test(snakeCase(shape.calleeOf(each)))).length > 0;
  }

  const found: Noise[] = [];
  root.walk((node) => {
    const kind = node.named ? kindOf(node) : undefined;
    const isNumberedLast = kind !== undefined && (tables.logs(node) || (tables.isCapacity?.(node) ?? false));
    if (kind === 'wording') found.push({ start: node.start, end: node.end, kind, isNumberedLast, message: messageAround(node) });
    else if (kind) found.push({ start: node.start, end: node.end, kind, isNumberedLast, isShown: warns(node) });
    return !isNumberedLast;
  });
  return found;
}
