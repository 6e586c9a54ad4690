/** Finds the code whose faults no one would write a test for. Each language adds its own tables to the names that all share. */
import type { Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { calleeOfStatement, isArm, isIf, type Shape, statementsIn } from './shape.ts';

/** Each kind, as `corral list` words it. */
export const NOISE_KINDS = {
  logging: 'logging',
  metrics: 'metrics',
  wording: 'the wording of messages and help',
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
      /^((this|self)\.)?((debug|trace|verbose|error)_?log(ger)?|log_(debug|trace|info|warn|warning|error|exception|message)|log|debug|dbg|warn|deprecate)$/,
    ]
      .map(({ source }) => source)
      .join('|'),
  ),
  metrics:
    /(^|[._])(metrics?|statsd|telemetry|histogram|gauge|prometheus|tracer)\.[\w.]+$|^span\.(end|set_\w+|add_event|record_\w+)$/,
  waiting: /(^|\.)([un]?sleep|nanosleep|back_?off)$|^delay$/,
};
const ERROR = /(Error|Exception|Warning)(\.new)?$/;
const MESSAGE = /(^|_)(errors?|err|messages?|msg|help(_text)?|description|usage|hint|detail|epilog|verbose_name)$/;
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

/** `isNamed` tells the callees that the project calls noise. */
export function noiseIn(root: SyntaxNode, shape: Shape, tables: NoiseTables, isNamed?: (callee: string) => boolean): Noise[] {
  const isStatement = (node: SyntaxNode): boolean => isArm(node) || (node.parent !== undefined && shape.isList(node.parent));

  function isWording(node: SyntaxNode): boolean {
    if (
      !shape.isText(node) ||
      node.role === 'key' ||
      !(PROSE.test(node.text) || (node.text.length === 2 && node.parent?.type.startsWith('argument')))
    )
      return false;
    const joins = (each: SyntaxNode): boolean => /^(binary|paren|argument|expression_list|concatenated|chained)/.test(each.type);
    const formats = (each: SyntaxNode): boolean =>
      each.type === 'attribute' || /(^_|format|gettext\w*|Sprintf)$/.test(shape.calleeOf(each));
    const user = node.above((each) => !joins(each) && !formats(each));
    if (!user) return false;
    const callee = user.field('constructor')?.text ?? shape.calleeOf(user);
    const name = (user.field('left') ?? user.field('key') ?? user.field('name'))?.text.replace(/['":]/g, '') ?? '';
    return callee ? ERROR.test(callee) || tables.speakers.test(callee) : MESSAGE.test(snakeCase(name).replace(/.*\./, ''));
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
    const kind = called && isNamed?.(called) ? 'setting' : (kindIn(CALLS, snakeCase(callee)) ?? kindIn(tables.calls, callee));
    // A function that is handed to a timer or a span is the real work.
    if (called) return kind && node.findAll(shape.isFunction).length === 0 ? kind : undefined;
    return (
      (isStatement(node) && !shape.isList(node) ? kindIn(tables.statements, node.text) : undefined) ??
      (isWording(node) ? 'wording' : undefined)
    );
  }

  /** A function that only waits may be the very thing under test. */
  function ofBody(node: SyntaxNode): NoiseKind | undefined {
    const body = node.field('body');
    const kind = body && shape.isList(body) ? ofBlocks([body]) : undefined;
    return kind === 'waiting' || kind === 'wording' || kind === 'assertion' ? undefined : kind;
  }

  const found: Noise[] = [];
  root.walk((node) => {
    const kind = node.named ? kindOf(node) : undefined;
    const isNumberedLast = kind !== undefined && (tables.logs(node) || (tables.isCapacity?.(node) ?? false));
    if (kind) found.push({ start: node.start, end: node.end, kind, isNumberedLast });
    return !isNumberedLast;
  });
  return found;
}
