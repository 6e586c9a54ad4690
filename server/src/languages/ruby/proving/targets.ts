/** The public methods that a test could call, and what their parameters may be: from YARD tags, or a default value. */
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { groupBy } from '../../../support/collections.ts';
import type { Member, Parameter, Parsed, Shape, Target } from '../../proving.ts';
import { isMethod, isNamespace, isSingleton, methodOf, namespaceOf } from '../grammar.ts';
import { literal } from './values.ts';

const SHAPES: Record<string, Shape> = {
  string: { kind: 'string' },
  int: { kind: 'number', whole: true },
  integer: { kind: 'number', whole: true },
  float: { kind: 'number' },
  numeric: { kind: 'number' },
  boolean: { kind: 'boolean' },
};

const nameOf = (node: SyntaxNode): string => node.field('name')?.text ?? '';

/** The last of `private`, `public` and their like that stands alone before a method, or else directly around it. */
function modifierOf(method: SyntaxNode): string {
  const siblings = method.parent?.parts ?? [];
  const named = siblings.find(
    (each) => each.type === 'call' && each.field('arguments')?.parts.some(({ text }) => text === `:${nameOf(method)}`),
  );
  const bare = siblings.slice(0, siblings.indexOf(method)).findLast(ofType('identifier'));
  if (method.parent?.type === 'argument_list') return methodOf(method.parent.parent);
  return methodOf(named ?? (method.type === 'method' ? bare : undefined));
}

function parametersOf(method: SyntaxNode | undefined, { source }: Parsed): Parameter[] {
  const comments = /(?:^[ \t]*#.*\n)*[ \t]*$(?![^])/m.exec(
    source.text.slice(Math.max(0, (method?.start ?? 0) - 2000), method?.start),
  )?.[0];
  return (method?.field('parameters')?.parts ?? [])
    .filter(ofType('identifier', 'optional_parameter', 'keyword_parameter'))
    .map((each) => {
      const [name, fallback] = [(each.field('name') ?? each).text, each.field('value')];
      const tag = new RegExp(`@param\\s+(?:${name}\\s+\\[(\\w+)|\\[(\\w+)[^\\]]*\\]\\s+${name}\\b)`).exec(comments ?? '');
      const type = (tag?.[1] ?? tag?.[2])?.toLowerCase() ?? (fallback && literal(fallback)?.t) ?? '';
      const shape = SHAPES[type] ?? { kind: 'any' };
      return { name, shape, optional: fallback !== undefined, keyword: each.type === 'keyword_parameter' };
    });
}

function targetsOf(owner: string, methods: SyntaxNode[], file: Parsed): Target[] {
  const scope = methods[0]?.above(isNamespace);
  const memberOf = (method: SyntaxNode): Required<Omit<Member, 'results'>> => ({
    name: nameOf(method),
    parameters: parametersOf(method, file),
  });
  const open = methods.filter(
    (each) => !/^pr(ivate|otected)/.test(modifierOf(each)) && /^(?!initialize)[a-z]\w*[?!]?$/.test(nameOf(each)),
  );
  const isDirect = (method: SyntaxNode): boolean =>
    !scope || isSingleton(method) || modifierOf(method) === 'module_function' || /^\s*extend self\b/m.test(scope.text);
  const { path } = file.source;
  const functions = open
    .filter(isDirect)
    .map((each) => ({ ...memberOf(each), file: path, exported: [owner, nameOf(each)].filter(Boolean).join('.'), members: [] }));
  const members = open.filter((each) => !isDirect(each)).map(memberOf);
  const name = owner.replace(/.*::/, '');
  const mixin = { file: path, name, exported: `Object.new.extend(${owner})`, constructs: true, parameters: [], members };
  if (scope?.type !== 'class') return members.length > 0 ? [...functions, mixin] : functions;
  const parameters = parametersOf(
    methods.find((each) => nameOf(each) === 'initialize'),
    file,
  );
  return [...functions, { file: path, name, exported: `${owner}.new`, constructs: true, parameters, members }];
}

export function targets(files: Parsed[]): Target[] {
  return files.flatMap((file) =>
    [...groupBy(file.root.findAll(isMethod, isMethod), namespaceOf)].flatMap(([owner, methods]) =>
      targetsOf(owner, methods, file),
    ),
  );
}
