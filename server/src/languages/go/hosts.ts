/**
 * A Go switch cannot stand inside an expression without knowing its type. So each mutant gets a copy of its
 * host, the function or package-level value around it, and the host begins by handing over to the active copy.
 */
import type { Span } from '../../syntax/source.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { Site } from '../language.ts';
import { calleeOf, isDeclaredFunction, isFunction, type Parameter, parametersOf } from './grammar.ts';

const RESULT_TYPES: Record<string, string> = {
  'errors.New': 'error',
  'fmt.Errorf': 'error',
  'regexp.MustCompile': '*regexp.Regexp',
  'big.NewInt': '*big.Int',
};
/** A copy has another name and one more caller, which these would notice. */
const SEES_ITS_FRAME = /^(runtime\.Callers?|recover)$/;

export interface Host extends Span {
  /** The type of a package-level value; undefined for a function, whose span is its body. */
  valueType?: string;
  declare(name: string, text: string): string;
  /** The statement that hands over to the copy. */
  handOver(name: string): string;
}

export interface HostedSite extends Site {
  host?: Host | undefined;
}

function functionHost(node: SyntaxNode): Host | undefined {
  const body = node.field('body');
  const [receiver] = parametersOf(node.field('receiver'));
  if (!body || body.findAll((each) => SEES_ITS_FRAME.test(calleeOf(each)), isFunction).length > 0) return undefined;
  if (receiver && !receiver.name && receiver.type.includes('[')) return undefined;
  const parameters = parametersOf(node.field('parameters')).filter(({ name }) => name);
  const declared = ({ name, type, variadic }: Parameter): string => `${name} ${variadic ? '...' : ''}${type}`;
  const generics = node.field('type_parameters');
  const typeNames = generics
    ?.findAll(
      ({ role }) => role === 'name',
      ({ role }) => role === 'type',
    )
    .map(({ text }) => text);
  const result = node.field('result')?.text ?? '';
  const args = parameters.map(({ name, variadic }) => name + (variadic ? '...' : '')).join(', ');
  return {
    start: body.start,
    end: body.end,
    declare: (name, text) =>
      `func ${receiver?.name ? `(${declared(receiver)}) ` : ''}${name}${generics?.text ?? ''}(${parameters.map(declared).join(', ')}) ${result} ${text}`,
    handOver(name) {
      const call = `${receiver?.name ? `${receiver.name}.` : ''}${name}${typeNames ? `[${typeNames.join(', ')}]` : ''}(${args})`;
      return result ? `return ${call}` : `${call}; return`;
    },
  };
}

function typeOfLiteral(literal: SyntaxNode): string | undefined {
  const [type, elements = []] = [literal.field('type'), literal.field('body')?.parts];
  if (type?.type !== 'implicit_length_array_type') return type?.text;
  return elements.some((each) => each.type === 'keyed_element') ? undefined : type.text.replace('...', String(elements.length));
}

function valueHost(value: SyntaxNode): Host | undefined {
  const pointer = value.field('operator')?.text === '&' ? value.field('operand') : undefined;
  const literal = [value, pointer].find((each) => each?.type === 'composite_literal');
  const written = literal && typeOfLiteral(literal);
  const inferred = written && (pointer ? '*' : '') + written;
  const valueType =
    value.parent?.parent?.field('type')?.text ??
    inferred ??
    RESULT_TYPES[calleeOf(value)] ??
    (value.type.endsWith('string_literal') ? 'string' : undefined);
  if (!valueType) return undefined;
  return {
    start: value.start,
    end: value.end,
    valueType,
    declare: (name, text) => `func ${name}() ${valueType} { return ${text} }`,
    handOver: (name) => `return ${name}()`,
  };
}

/** Whether a node is one that hosts the mutants inside it. */
export function isHostNode(node: SyntaxNode): boolean {
  if (isDeclaredFunction(node)) return true;
  const isValue = node.parent?.role === 'value' && node.parent.parent?.type === 'var_spec';
  return (isValue || node.type === 'func_literal') && !node.above(isFunction);
}

/** Undefined where no copy can be made. Such mutants, like those in constants, are compiled one by one. */
export function hostOf(node: SyntaxNode): Host | undefined {
  return isFunction(node) ? functionHost(node) : valueHost(node);
}
