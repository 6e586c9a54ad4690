/** How a test file names a function of the source, and the import that it needs if it cannot yet. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { groupBy } from '../../../support/collections.ts';
import { endOfLineAt } from '../../../syntax/line-ends.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { indentAt, type Insertion, mentions } from '../../editing.ts';
import type { ImportLine, Parsed, Target, TestSetting } from '../../proving.ts';
import { isFunction } from '../grammar.ts';

const USUAL_WIDTH = 80;
const ENDINGS = ['', '.ts', '.tsx', '.js', '.jsx', '.mjs', '.cjs', '/index.ts', '/index.js'];

export interface Import {
  statement: SyntaxNode;
  from: string;
  /** The braces of a named import or a destructured `require`. */
  names: SyntaxNode | undefined;
  /** The name of the default export, the namespace, or all that `require` gave. */
  whole: string | undefined;
  /** From `require('x').member`. */
  member: string | undefined;
}

export function importsOf(root: SyntaxNode | undefined): Import[] {
  return (root?.findAll(ofType('import_statement', 'variable_declarator'), isFunction) ?? []).flatMap((node): Import[] => {
    if (node.type === 'import_statement') {
      const clause = node.child('type') ? undefined : node.child('import_clause');
      const whole = (clause?.child('identifier') ?? clause?.child('namespace_import')?.child('identifier'))?.text;
      return [
        {
          statement: node,
          from: node.field('source')?.text.slice(1, -1) ?? '',
          names: clause?.child('named_imports'),
          whole,
          member: undefined,
        },
      ];
    }
    const [, from, member] = /^require\(['"](.*)['"]\)(?:\.([\w$]+))?$/.exec(node.field('value')?.text ?? '') ?? [];
    const name = node.field('name');
    const isPattern = name?.type === 'object_pattern';
    return from === undefined
      ? []
      : [
          {
            statement: node.parent ?? node,
            from,
            names: isPattern ? name : undefined,
            whole: isPattern ? undefined : name?.text,
            member,
          },
        ];
  });
}

export function binds(imports: Import[], name: string): boolean {
  return imports.some(
    ({ names, whole }) => whole === name || names?.parts.some((part) => part.text.split(/\s+as\s+|\s*:\s*/).at(-1) === name),
  );
}

function resolve(root: string, importer: string, specifier: string): string | undefined {
  if (!specifier.startsWith('.')) return undefined;
  const base = posix.join(posix.dirname(importer), specifier);
  const manifest = join(root, base, 'package.json');
  const main = existsSync(manifest) ? /"main":\s*"(.*?)"/.exec(readFileSync(manifest, 'utf8'))?.[1] : undefined;
  const bases = [...(main ? [posix.join(base, main)] : []), base, base.replace(/\.([cm]?)js$/, '.$1ts')];
  return bases
    .flatMap((each) => ENDINGS.map((ending) => posix.normalize(each + ending)))
    .find((path) => statSync(join(root, path), { throwIfNoEntry: false })?.isFile());
}

/** Whether a module is the source, or passes its exports on with `export *`. */
function leadsTo(root: string, module: string | undefined, file: string): boolean {
  if (module === undefined || module === file) return module === file;
  return [...readFileSync(join(root, module), 'utf8').matchAll(/^export \* from ['"](.*)['"]/gm)].some(
    ([, from = '']) => resolve(root, module, from) === file,
  );
}

export function importLine(what: string, from: string, isModule: boolean, { mark, end }: { mark: string; end: string }): string {
  return isModule ? `import ${what} from ${mark}${from}${mark}${end}` : `const ${what} = require(${mark}${from}${mark})${end}`;
}

export function usesModules({ model, subject, path }: TestSetting): boolean {
  if (/\.[cm]js$/.test(path)) return path.endsWith('.mjs');
  const imports = importsOf(model?.root);
  return imports.length > 0
    ? imports.some(({ statement }) => statement.type === 'import_statement')
    : !!subject.root.child('export_statement');
}

export function referTo(
  target: Target,
  setting: TestSetting,
  style: { mark: string; end: string },
): { reference: string; imports: string[] } {
  const { root, path, model, isNew } = setting;
  const { name, file, exported } = target;
  const all = importsOf(model?.root);
  const own = isNew ? [] : all;
  const reaching = own.filter(({ from }) => leadsTo(root, resolve(root, path, from), file));
  const whole = reaching.find((each) => each.whole && !each.member);
  const isDefault = exported === 'default';
  if (binds(own, name) && !(whole?.whole === name && !isDefault && mentions(model?.source.text ?? '', `${name}\\.${name}`)))
    return { reference: name, imports: [] };
  const qualifier = own.find(
    (each) => each.whole && model?.source.text.includes(`${each.whole}.${name}(`) && !each.from.startsWith('node:'),
  )?.whole;
  if (!isDefault && (qualifier ?? whole?.whole)) return { reference: `${qualifier ?? whole?.whole}.${name}`, imports: [] };
  if (isDefault && whole?.whole) return { reference: whole.whole, imports: [] };

  const relative = posix.relative(posix.dirname(path), file).replace(/^(?!\.\.\/)/, './');
  const written = all.find(({ from }) => from.startsWith('.'))?.from;
  const ending =
    written === undefined
      ? usesModules(setting) && /js$/.test(file)
        ? posix.extname(file)
        : ''
      : (/\.[cm]?[jt]sx?$/.exec(written)?.[0] ?? '');
  const from = reaching.find(({ names }) => names)?.from ?? relative.replace(/\.\w+$/, /\.[cm]js$/.test(file) ? '$&' : ending);
  return { reference: name, imports: [importLine(isDefault ? name : `{ ${name} }`, from, usesModules(setting), style)] };
}

/** Adds a name to the file's import from that module if it has one, and else a line after its imports. */
export function importInsertions(lines: string[], { source, root }: Parsed): Insertion[] {
  const imports = importsOf(root);
  const [joined, apart]: [Insertion[], string[]] = [[], []];
  const bound = new Set<string>();
  for (const line of lines) {
    const [, brace, from] = /^\w+ (\{ (?=[\w$]+ \}))?.*?['"](.*)['"]/.exec(line) ?? [];
    const name = importsIn(line)[0]?.name ?? line;
    if (binds(imports, name) || bound.has(name) || source.text.includes(line)) continue;
    bound.add(name);
    const last = brace ? imports.find((each) => each.from === from && each.names)?.names?.parts.at(-1) : undefined;
    if (last) joined.push([last.end, `,${last.parent?.text.includes('\n') ? `\n${indentAt(source, last)}` : ' '}${name}`]);
    else apart.push(line);
  }
  if (apart.length === 0) return joined;
  const text = mergeImports(apart).join('\n');
  const after =
    imports.at(-1)?.statement ??
    root.parts.find((part) => part.text.includes('use strict') && part.type === 'expression_statement');
  return [...joined, after ? [endOfLineAt(source.text, after.end), `\n${text}`] : [root.parts[0]?.start ?? 0, `${text}\n\n`]];
}

/** One statement for each module. One that is too wide has a line for each name, as formatters would have it. */
export function mergeImports(lines: string[]): string[] {
  return [...groupBy(lines, (line) => line.replace(/\{ .* \}/, '{}'))].map(([pattern, same]) => {
    const names = same.map((line) => /\{ (.*) \}/.exec(line)?.[1]);
    const joined = pattern.replace('{}', () => `{ ${names.join(', ')} }`);
    return joined.length > USUAL_WIDTH && names.length > 1
      ? pattern.replace('{}', () => `{\n  ${names.join(',\n  ')},\n}`)
      : joined;
  });
}

export function importsIn(statement: string): ImportLine[] {
  const line = statement.trim().replace(/\s+/g, ' ');
  const [, head = '', list, tail = ''] = /^(import|import type|const|var|let) \{(.*)\} ((?:from|=) .*)$/.exec(line) ?? [];
  if (list === undefined) return [{ line, name: /^(?:import(?: \* as)?|const|var|let) ([\w$]+) (?:from|=) /.exec(line)?.[1] }];
  const items = list.split(',').flatMap((item) => item.trim() || []);
  return items.map((item) => ({ line: `${head} { ${item} } ${tail}`, name: /[\w$]+$/.exec(item)?.[0] }));
}
