/** What a script exports, and what its parameters may be: from TypeScript's types, JSDoc, or a default value. */
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { entryOf } from '../../../support/collections.ts';
import type { Member, Parameter, Parsed, Shape, Target } from '../../proving.ts';
import { isClass, isFunction, unwrap } from '../grammar.ts';
import { isName, literal } from './values.ts';

const ANY: Shape = { kind: 'any' };
const PRIMITIVES: Record<string, Shape> = {
  string: { kind: 'string' },
  number: { kind: 'number' },
  boolean: { kind: 'boolean' },
  object: { kind: 'record', fields: [] },
  array: { kind: 'list', of: ANY },
  any: ANY,
  unknown: ANY,
};
/** A type that no literal can have, such as a function or a class. */
const NOTHING: Shape = { kind: 'constant', value: { t: 'opaque' } };
const DEEPEST = 5;

type Types = Map<string, SyntaxNode>;

function shapeOf(node: SyntaxNode | undefined, types: Types, depth = 0): Shape {
  if (!node || depth > DEEPEST) return node ? NOTHING : ANY;
  const inner = (each: SyntaxNode | undefined): Shape => shapeOf(each, types, depth + 1);
  const same = (each: SyntaxNode | undefined): Shape => shapeOf(each, types, depth);
  switch (node.type) {
    case 'type_annotation':
    case 'parenthesized_type':
    case 'readonly_type':
      return same(node.parts[0]);
    case 'predefined_type':
      return PRIMITIVES[node.text] ?? NOTHING;
    case 'literal_type':
      return { kind: 'constant', value: (node.parts[0] && literal(node.parts[0])) ?? { t: 'undefined' } };
    case 'template_literal_type':
      return { kind: 'string', loose: true };
    case 'union_type': {
      const of = node.parts.map(same).filter((each) => each !== NOTHING);
      return of.length === 0 ? NOTHING : { kind: 'union', of, loose: of.some((each) => each.loose) };
    }
    case 'array_type':
      return { kind: 'list', of: inner(node.parts[0]) };
    case 'object_type':
    case 'interface_body': {
      const fields = node.parts
        .filter(ofType('property_signature'))
        .map((each) => ({ name: each.field('name')?.text ?? '', shape: inner(each.field('type')), optional: !!each.child('?') }));
      return {
        kind: 'record',
        fields: fields.filter(({ shape, optional }) => shape !== NOTHING || !optional),
        of: inner(node.child('index_signature')?.field('type')),
      };
    }
    case 'generic_type': {
      const [name = '', [first, second] = []] = [node.field('name')?.text, node.field('type_arguments')?.parts];
      if (/^(Readonly)?Array$/.test(name)) return { kind: 'list', of: inner(first) };
      if (name === 'Record') return { kind: 'record', fields: [], of: inner(second) };
      const shape = /^(Partial|Readonly)$/.test(name) ? inner(first) : inner(node.field('name'));
      return name === 'Partial' && shape.kind === 'record'
        ? { ...shape, fields: shape.fields.map((field) => ({ ...field, optional: true })) }
        : shape;
    }
    case 'type_identifier':
      return types.has(node.text) ? inner(types.get(node.text)) : NOTHING;
    default:
      return node.type === 'function_type' ? NOTHING : { kind: 'any', loose: true };
  }
}

function documentedShape(node: SyntaxNode, name: string): { shape: Shape | undefined; optional: boolean } {
  const statement = node.above((each) => /^(program|class_body)$/.test(each.parent?.type ?? '')) ?? node;
  const holder = /^(program|class_body)$/.test(node.parent?.type ?? '') ? node : statement;
  const comment = holder.parent?.children[holder.parent.children.indexOf(holder) - 1];
  const [, type = '', bracket] =
    [...(comment?.type === 'comment' ? comment.text : '').matchAll(/@param\s+\{([^}]*)\}\s+(\[?)([\w$]+)/g)].find(
      (match) => match[3] === name,
    ) ?? [];
  const of = type
    .toLowerCase()
    .replace(/[=?]/g, '')
    .split('|')
    .flatMap((each) => entryOf(PRIMITIVES, each.endsWith('[]') ? 'array' : each.trim()) ?? []);
  return { shape: of.length > 0 ? { kind: 'union', of } : undefined, optional: bracket === '[' || type.endsWith('=') };
}

function parametersOf(node: SyntaxNode, types: Types): Parameter[] {
  const list = node.field('parameters')?.parts ?? [node.field('parameter')].filter((each) => each !== undefined);
  return list.flatMap((each, index): Parameter[] => {
    const pattern = each.field('pattern') ?? each.field('left') ?? each;
    const fallback = each.field('value') ?? each.field('right');
    const [name, documented] = [isName(pattern.text) ? pattern.text : 'input', documentedShape(node, pattern.text)];
    const byDefault =
      fallback &&
      literal(fallback)
        ?.t.replace(/int|float/, 'number')
        .replace('list', 'array')
        .replace('record', 'object');
    const shape = each.field('type')
      ? shapeOf(each.field('type'), types)
      : (documented.shape ?? PRIMITIVES[byDefault ?? ''] ?? ANY);
    if (pattern.type === 'this') return [];
    if (pattern.type === 'rest_pattern')
      return [0, 1, 2].map(() => ({ name: 'rest', shape: shape.kind === 'list' ? shape.of : ANY, optional: true }));
    const isOptions = index > 0 && !each.field('type') && /^(opts?|options|config)$/.test(name);
    return [{ name, shape, optional: each.type === 'optional_parameter' || !!fallback || documented.optional || isOptions }];
  });
}

function membersOf(node: SyntaxNode, name: string, root: SyntaxNode, types: Types): Member[] {
  const returned = isFunction(node)
    ? node
        .findAll(ofType('return_statement'), isFunction)
        .flatMap(({ parts }) => (parts[0]?.type === 'object' ? parts[0].parts : []))
    : [];
  const declared = (isClass(node) ? (node.field('body')?.parts ?? []) : returned).flatMap((each): Member[] => {
    const [key, value] = [
      (each.field('name') ?? each.field('key') ?? each.field('property'))?.text ?? '',
      each.field('value') ?? each,
    ];
    const isHidden =
      !/^[a-zA-Z$]\w*$/.test(key) ||
      key === 'constructor' ||
      each.children.some(({ text }) => /^(private|protected|static|set)$/.test(text));
    if (isHidden || (!isClass(node) && !isFunction(value))) return [];
    return [{ name: key, parameters: isFunction(value) && !each.child('get') ? parametersOf(value, types) : undefined }];
  });
  const onPrototype = root.findAll(ofType('assignment_expression'), isFunction).flatMap((each): Member[] => {
    const [key, value] = [
      new RegExp(`^${name.replaceAll('$', '\\$')}\\.prototype\\.([a-zA-Z]\\w*)$`).exec(each.field('left')?.text ?? '')?.[1],
      each.field('right'),
    ];
    return key && value && isFunction(value) ? [{ name: key, parameters: parametersOf(value, types) }] : [];
  });
  return [...declared, ...onPrototype];
}

/** Each exported name, with the expression or local name that it stands for. `default` also means `module.exports`. */
function exportsOf(root: SyntaxNode): [string, SyntaxNode | undefined][] {
  return root.parts.flatMap((statement): [string, SyntaxNode | undefined][] => {
    if (statement.type === 'export_statement' && !statement.field('source')) {
      const declaration = statement.field('declaration') ?? statement.field('value');
      if (statement.child('default')) return [['default', declaration]];
      const named = declaration?.field('name') ? [declaration] : (declaration ?? statement.child('export_clause'))?.parts;
      return (named ?? []).map((each) => [(each.field('alias') ?? each.field('name'))?.text ?? '', each.field('name')]);
    }
    const assignment = statement.type === 'expression_statement' ? statement.parts[0] : undefined;
    const [, key] = /^(?:module\.)?exports(?:\.([\w$]+))?$/.exec(assignment?.field('left')?.text ?? '') ?? [undefined, null];
    let value = assignment?.field('right');
    while (value?.type === 'assignment_expression') value = value.field('right');
    if (key === null) return [];
    if (key !== undefined || value?.type !== 'object') return [[key ?? 'default', value]];
    return value.parts.map((each) => [(each.field('key') ?? each.field('name') ?? each).text, each.field('value') ?? each]);
  });
}

export function targets(files: Parsed[]): Target[] {
  const declarations = (root: SyntaxNode): SyntaxNode[] =>
    root.findAll(ofType('interface_declaration', 'type_alias_declaration', 'type_parameter'));
  const typesIn = (root: SyntaxNode): [string, SyntaxNode][] =>
    declarations(root).flatMap((each) => {
      const body = each.field('body') ?? each.field('constraint')?.parts[0] ?? each.field('value');
      return body ? [[each.field('name')?.text ?? '', body]] : [];
    });
  const everywhere = files.flatMap(({ root }) => typesIn(root));

  return files.flatMap(({ source, root }) => {
    const types = new Map([...everywhere, ...typesIn(root)]);
    const locals = root.findAll(
      (node) => (isFunction(node) || isClass(node) || node.type === 'variable_declarator') && node.field('name') !== undefined,
      (node) => isFunction(node) || isClass(node),
    );
    const seen = new Set<SyntaxNode>();
    // A named export reads better in a test than the default one.
    return exportsOf(root)
      .sort(([a], [b]) => Number(a === 'default') - Number(b === 'default'))
      .flatMap(([exported, given]): Target[] => {
        const local = given && isName(given.text) ? locals.find((each) => each.field('name')?.text === given.text) : given;
        const node = local && unwrap(local.field('value') ?? local);
        if (!node || !(isFunction(node) || isClass(node)) || seen.has(node) || !isName(exported)) return [];
        seen.add(node);
        const ownName = local.field('name')?.text ?? 'subject';
        const members = membersOf(node, ownName, root, types);
        const constructor = isClass(node)
          ? node.field('body')?.parts.find((each) => each.field('name')?.text === 'constructor')
          : node;
        const constructs = isClass(node) || (/^[A-Z]/.test(ownName) && /\bthis\./.test(node.text));
        return [
          {
            file: source.path,
            name: exported === 'default' ? ownName : exported,
            exported,
            parameters: constructor ? parametersOf(constructor, types) : [],
            constructs,
            members,
          },
        ];
      });
  });
}
