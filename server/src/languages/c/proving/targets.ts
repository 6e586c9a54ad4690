/** The functions whose parameters and result are scalars, strings or plain structs, and the code through which the search calls them. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { attempt } from '../../../support/attempt.ts';
import { compareText, groupBy } from '../../../support/collections.ts';
import { shortId } from '../../../support/hash.ts';
import type { Parsed, Shape, Target } from '../../proving.ts';
import { declaratorsOf, isFunction, nameOf, typeOf } from '../grammar.ts';
import { callsFileOf, runnerFile } from '../switches.ts';
import { structLiteral } from './values.ts';

const MOST_FIELDS = 8;
const BITS: [RegExp, number][] = [
  [/^(un)?signed char$|^u?int8_t$/, 8],
  [/short|^u?int16_t$/, 16],
  [/^((un)?signed|((un)?signed )?(int|long( long)?( int)?))$|^(u?int(32|64)|s?size|ptrdiff)_t$/, 32],
];

/** A string that is not `const` may be written to, which a literal forbids. */
function shapeOf(text: string): Shape | undefined {
  const type = text.replace(/^const | const$/g, '');
  if (/^const (unsigned )?char \*$|^(unsigned )?char const \*$/.test(text)) return { kind: 'string', text };
  if (type === 'double' || type === 'float') return { kind: 'number', text };
  if (type === 'bool' || type === '_Bool') return { kind: 'boolean', text };
  if (type === 'char') return { kind: 'number', whole: true, least: 0, most: 127, text };
  const bits = type.includes('*') ? undefined : BITS.find(([pattern]) => pattern.test(type))?.[1];
  const isUnsigned = /^(u|size_t)/.test(type);
  const most = 2 ** ((bits ?? 0) - (isUnsigned && bits !== 32 ? 0 : 1)) - 1;
  return bits ? { kind: 'number', whole: true, least: isUnsigned ? 0 : -most, most, text } : undefined;
}

/** A pointer to a struct of scalars and strings that the source's own header defines, so that a test can write one. */
function structShapeOf(text: string, header: string): Shape | undefined {
  const [, keyword, name] = /^(?:const )?(struct )?(\w+) \*$/.exec(text) ?? [];
  const pattern = keyword ? `struct\\s+${name}\\s*\\{([^{}]*)\\}` : `typedef\\s+struct\\s*\\w*\\s*\\{([^{}]*)\\}\\s*${name}\\s*;`;
  const [, body] = (name && new RegExp(pattern).exec(header.replace(/\/\*[^]*?\*\/|\/\/.*/g, ''))) || [];
  const declared = (body?.split(';') ?? []).flatMap((line) => {
    const [, type = '', names = ''] = /^\s*([\w ]+?)\s*((?:[ *]\s*\w+\s*)(?:,\s*\w+\s*)*)$/.exec(line) ?? [];
    return line.trim() === ''
      ? []
      : names
          .split(',')
          .map((each) => ({ name: each.replace(/\W/g, ''), shape: shapeOf(each.includes('*') ? `${type} *` : type) }));
  });
  const fields = declared.flatMap(({ name: field, shape }) => (shape ? { name: field, shape, optional: false } : []));
  return fields.length > 0 && fields.length <= MOST_FIELDS && fields.length === declared.length
    ? { kind: 'record', fields, text }
    : undefined;
}

function targetOf(node: SyntaxNode, { source }: Parsed, header: string): Target[] {
  const [name, result] = [nameOf(node).text, typeOf(node)];
  const declared =
    declaratorsOf(node)
      .find(ofType('function_declarator'))
      ?.field('parameters')
      ?.parts.filter(({ text }) => text !== 'void') ?? [];
  const parameters = declared.flatMap((each) => {
    const shape = declaratorsOf(each).some(ofType('function_declarator'))
      ? undefined
      : (shapeOf(typeOf(each)) ?? structShapeOf(typeOf(each), header));
    return shape ? [{ name: nameOf(each).text, shape, optional: false }] : [];
  });
  const isStatic = node.child('storage_class_specifier')?.text === 'static';
  const isCallable = !isStatic && name !== 'main' && parameters.length === declared.length && shapeOf(result);
  return isCallable ? [{ file: source.path, name, parameters, results: [result], members: [] }] : [];
}

/** A function under `#if` may not be compiled, so nothing may refer to it. */
export function targets(files: Parsed[], root: string): Target[] {
  return files.flatMap((file) => {
    const header = attempt(() => readFileSync(join(root, file.source.path.replace(/c$/, 'h')), 'latin1')) ?? '';
    return file.root.parts.filter(isFunction).flatMap((node) => targetOf(node, file, header));
  });
}

export function kindOfType(type: string): 'text' | 'real' | 'unsigned' | 'signed' {
  if (type.includes('*')) return 'text';
  return /double|float/.test(type) ? 'real' : /\b(unsigned|uint|size_t)/.test(type) ? 'unsigned' : 'signed';
}

/** For each source, a header that it includes at its end, and a marker that has the build trap undefined behaviour. */
export function evaluator(all: Target[]): Map<string, string> {
  const harness = readFileSync(runnerFile('calls.h'), 'utf8');
  const headers = [...groupBy(all, ({ file }) => file)].map(([file, own]): [string, string] => {
    const cases = own.map(({ name, parameters, results: [result = ''] = [] }) => {
      let next = 0;
      const argumentFor = (shape: Shape): string =>
        shape.kind === 'record'
          ? structLiteral(
              shape,
              shape.fields.toSorted((a, b) => compareText(a.name, b.name)).map((field) => [field.name, argumentFor(field.shape)]),
            )
          : `(${shape.text})corral_${kindOfType(shape.text ?? '').replace('un', '')}_of(args[${next++}])`;
      const args = parameters.map(({ shape }) => argumentFor(shape));
      return `  if (!strcmp(name, "${name}")) corral_say_${kindOfType(result)}(${name}(${args.join(', ')}));\n`;
    });
    const id = shortId(file);
    const call = `static void corral_call_${id}(const char *name, char **args) {\n${cases.join('')}}`;
    const start = `__attribute__((constructor)) static void corral_start_${id}(void) { corral_serve(${JSON.stringify(file)}, corral_call_${id}); }`;
    return [callsFileOf(file), `${harness}\n${call}\n${start}\n`];
  });
  return new Map([...headers, ['corral-traps', '']]);
}
