/** A package's functions whose parameters can be written as literals, and the methods of what they return. */
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { runnersFolder } from '../../../installation.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { groupBy } from '../../../support/collections.ts';
import type { Member, Parsed, Shape, Target } from '../../proving.ts';
import { parametersOf } from '../grammar.ts';

function shapeOf(type: string, named: Map<string, string>): Shape | undefined {
  const text = type;
  const [, unsigned, bits = '64'] =
    /^(u?)int(\d+)?$/.exec({ byte: 'uint8', rune: 'int32', 'time.Duration': 'int64', '*big.Int': 'int64' }[type] ?? type) ?? [];
  if (unsigned !== undefined) {
    const most = 2 ** (Math.min(Number(bits), 62) - (unsigned ? 0 : 1)) - 1;
    return { kind: 'number', whole: true, least: unsigned ? 0 : -most, most, text };
  }
  if (/^(float64|\*big\.Float)$/.test(type)) return { kind: 'number', text };
  if (type === 'string' || type === '[]byte' || type === 'bool')
    return { kind: type === 'bool' ? 'boolean' : type === 'string' ? 'string' : 'bytes', text };
  if (type === 'any' || type === 'interface{}')
    return { kind: 'union', of: [{ kind: 'string' }, { kind: 'bytes' }, { kind: 'null' }, { kind: 'boolean' }], text };
  const element = /^\[\](string|int|int64|float64|bool)$/.exec(type)?.[1];
  const of = element && shapeOf(element, named);
  if (of) return { kind: 'list', of, text };
  const underlying = named.get(type);
  return underlying && !underlying.startsWith('[') ? shapeOf(underlying, new Map()) : undefined;
}

function memberOf(node: SyntaxNode, named: Map<string, string>): Required<Member> | undefined {
  const name = node.field('name')?.text ?? '';
  const declared = parametersOf(node.field('parameters'));
  const parameters = declared.flatMap(({ name: own = '', type, variadic }) => {
    const shape = shapeOf(type, named);
    return shape ? (variadic ? [1, 2] : [1]).map(() => ({ name: own, shape, optional: variadic })) : [];
  });
  const isCallable =
    (/^[A-Z]/.test(name) || (node.type === 'function_declaration' && !/^(main|init|_)$/.test(name))) &&
    !node.field('type_parameters') &&
    declared.every(({ type }) => shapeOf(type, named));
  return isCallable ? { name, parameters, results: parametersOf(node.field('result')).map(({ type }) => type) } : undefined;
}

/** A file with a build constraint may not be compiled, so nothing may refer to it. */
const isAlwaysBuilt = ({ source }: Parsed): boolean => !/^\/\/(go:build| \+build) /m.test(source.text);

export function targets(files: Parsed[]): Target[] {
  return [...groupBy(files.filter(isAlwaysBuilt), ({ source }) => posix.dirname(source.path)).values()].flatMap((own) => {
    const specs = own.flatMap(({ root }) => root.parts.filter(ofType('type_declaration')).flatMap(({ parts }) => parts));
    const named = new Map(specs.map((spec) => [spec.field('name')?.text ?? '', spec.field('type')?.text ?? '']));
    const methods = groupBy(
      own.flatMap(({ root }) => root.parts.filter(ofType('method_declaration'))),
      (node) => parametersOf(node.field('receiver'))[0]?.type.replace('*', ''),
    );
    return own.flatMap(({ source, root }) =>
      root.parts.filter(ofType('function_declaration')).flatMap((node) => {
        const member = memberOf(node, named);
        const members = (methods.get(member?.results[0]?.replace('*', '')) ?? []).flatMap(
          (method) => memberOf(method, named) ?? [],
        );
        return member?.results.length ? [{ ...member, file: source.path, members, isInternal: !/^[A-Z]/.test(member.name) }] : [];
      }),
    );
  });
}

/** For each package, a test that makes calls by reflection, and the table of what it may call. */
export function evaluator(all: Target[], files: Parsed[]): Map<string, string> {
  const template = readFileSync(join(runnersFolder, 'go', 'calls', 'calls_test.go'), 'utf8');
  return new Map(
    [...groupBy(all, ({ file }) => posix.dirname(file))].map(([folder, own]) => {
      const clause = files.find(({ source }) => source.path === own[0]?.file)?.root.child('package_clause')?.text ?? '';
      const table = own.map(({ name }) => `"${name}": ${name}`).join(', ');
      return [
        posix.join(folder, 'corral_calls_test.go'),
        template.replace(/^package calls$/m, clause).replace('{ /* functions */ }', `{${table}}`),
      ];
    }),
  );
}
