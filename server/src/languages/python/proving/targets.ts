/** A module's public functions and classes, and what their parameters may be: from annotations, or a default value. */
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { entryOf } from '../../../support/collections.ts';
import type { Member, Parameter, Parsed, Shape, Target } from '../../proving.ts';
import { isScope } from '../grammar.ts';
import { literal } from './values.ts';

const ANY: Shape = { kind: 'any' };
/** A type that no literal can have. */
const NOTHING: Shape = { kind: 'constant', value: { t: 'opaque' } };
const SIMPLE: Record<string, Shape> = {
  str: { kind: 'string' },
  string: { kind: 'string' },
  bytes: { kind: 'bytes' },
  int: { kind: 'number', whole: true },
  float: { kind: 'number' },
  bool: { kind: 'boolean' },
  boolean: { kind: 'boolean' },
  none: { kind: 'null' },
  any: ANY,
  object: ANY,
};

function splitOutside(text: string, separator: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of text) {
    depth += Number(character === '[') - Number(character === ']');
    if (character === separator && depth === 0) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim());
}

function union(shapes: Shape[]): Shape {
  const of = shapes.filter((each) => each !== NOTHING);
  return of.length === 0 ? NOTHING : { kind: 'union', of };
}

/** Annotations are read as text, since many are written inside strings. */
function shapeOf(annotation: string): Shape {
  const alternatives = splitOutside(annotation.replace(/^["']|["']$/g, ''), '|');
  if (alternatives.length > 1) return union(alternatives.map(shapeOf));
  const [, written = '', inside = 'any'] = /^(?:\w+\.)*(\w+)(?:\[([^]*)\])?$/.exec(alternatives[0] ?? '') ?? [];
  const [name, parts] = [written.toLowerCase(), splitOutside(inside, ',')];
  if (name === 'union' || name === 'optional')
    return union([...parts.map(shapeOf), ...(name === 'optional' ? [shapeOf('None')] : [])]);
  if (name === 'literal')
    return union(
      parts.map((part) => (/^["']/.test(part) ? { kind: 'constant', value: { t: 'string', v: part.slice(1, -1) } } : NOTHING)),
    );
  if (/^(list|sequence|iterable|collection)$/.test(name)) return { kind: 'list', of: shapeOf(inside) };
  if (/^(dict|mapping|mutablemapping)$/.test(name)) return { kind: 'record', fields: [], of: shapeOf(parts[1] ?? 'any') };
  return entryOf(SIMPLE, name) ?? (/^_?T/.test(written) ? ANY : NOTHING);
}

function parameterOf(name: string, type: SyntaxNode | undefined, fallback: SyntaxNode | undefined, keyword: boolean): Parameter {
  const shape = type ? shapeOf(type.text) : (SIMPLE[(fallback && literal(fallback)?.t) ?? ''] ?? ANY);
  // An option reads better with its name.
  return { name, shape, optional: fallback !== undefined, keyword: keyword || (fallback !== undefined && name !== '') };
}

function parametersOf(node: SyntaxNode, isMethod: boolean): Parameter[] {
  const all = node.field('parameters')?.parts ?? [];
  const [slash, star] = [all.findIndex(({ text }) => text === '/'), all.findIndex(({ text }) => text.startsWith('*'))];
  return all.flatMap((each, index) => {
    if ((isMethod && index === 0) || /^[*/]/.test(each.text)) return [];
    const parameter = parameterOf(
      (each.field('name') ?? each.parts[0] ?? each).text,
      each.field('type'),
      each.field('value'),
      star !== -1 && index > star,
    );
    return index < slash ? { ...parameter, keyword: false } : parameter;
  });
}

function definitionsIn(block: SyntaxNode | undefined): SyntaxNode[] {
  return (
    block
      ?.findAll(ofType('function_definition', 'class_definition'), isScope)
      .filter((each) => !/@(\w+\.)?overload|\.setter/.test(decoratorsOf(each))) ?? []
  );
}

const nameOf = (node: SyntaxNode): string => node.field('name')?.text ?? '';
const decoratorsOf = (node: SyntaxNode): string =>
  node.parent?.children
    .filter(ofType('decorator'))
    .map(({ text }) => text)
    .join(' ') ?? '';

export function targets(files: Parsed[]): Target[] {
  const classes = new Map(
    files.flatMap(({ root }) =>
      definitionsIn(root)
        .filter(ofType('class_definition'))
        .map((each) => [nameOf(each), each] as const),
    ),
  );
  /** Its own methods, then those that it inherits from classes in these files. */
  const methodsOf = (node: SyntaxNode, depth = 0): SyntaxNode[] => {
    const bases = (node.field('superclasses')?.parts ?? []).flatMap(
      ({ text }) => classes.get(/^\w+/.exec(text)?.[0] ?? '') ?? [],
    );
    return [
      ...definitionsIn(node.field('body')).filter(ofType('function_definition')),
      ...bases.flatMap((base) => (depth < 8 ? methodsOf(base, depth + 1) : [])),
    ];
  };

  function classTarget(node: SyntaxNode): Pick<Target, 'parameters' | 'members'> {
    const methods = methodsOf(node).filter(
      (each, index, all) => all.findIndex((other) => nameOf(other) === nameOf(each)) === index,
    );
    const initializer = methods.find((each) => nameOf(each) === '__init__');
    const fields = (node.field('body')?.parts ?? []).flatMap(({ parts: [field] }) =>
      field?.field('type') ? parameterOf(field.field('left')?.text ?? '', field.field('type'), field.field('right'), false) : [],
    );
    const members = methods
      .filter((each) => !nameOf(each).startsWith('_'))
      .map((each): Member => ({
        name: nameOf(each),
        parameters: /property/.test(decoratorsOf(each))
          ? undefined
          : parametersOf(each, !/staticmethod/.test(decoratorsOf(each))),
      }));
    return {
      members,
      parameters: initializer ? parametersOf(initializer, true) : /dataclass/.test(decoratorsOf(node)) ? fields : [],
    };
  }

  return files.flatMap(({ source, root }) =>
    definitionsIn(root)
      .filter((node) => !/^_|^main$|Mixin$/.test(nameOf(node)))
      .map((node) => ({
        file: source.path,
        name: nameOf(node),
        ...(node.type === 'class_definition'
          ? { ...classTarget(node), constructs: true }
          : { parameters: parametersOf(node, false), members: [] }),
      })),
  );
}
