/** Finds the code in a Vue or Svelte file: its scripts, and the expressions of its template. */
import { extname } from 'node:path';
import type { Span } from '../../syntax/source.ts';

export const COMPONENTS = ['.vue', '.svelte'];

const ATTRIBUTES = String.raw`(?:"[^"]*"|'[^']*'|[^'">])*`;
const BLOCK = new RegExp(
  String.raw`<!--[^]*?-->|<svelte:head>[^]*?</svelte:head>|<(script|style)\b(${ATTRIBUTES})>([^]*?)</\1\s*>`,
  'dg',
);
const MUSTACHE_OR_TAG = new RegExp(String.raw`\{\{([^]*?)\}\}|<[A-Za-z]${ATTRIBUTES}>`, 'dg');
const ATTRIBUTE = /([^\s=]+)=(?:"([^"]*)"|'([^']*)')/dg;
/** The rest hold patterns or targets, or steer the compiler. */
const VUE_VALUE = /^(v-(if|else-if|show|text|html|bind|on)\b|[:@](?!key$|ref$))/;
const TEXT_OR_BRACE = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|[{}]/g;

export interface Script extends Span {
  /** It runs once, as the file loads, and not for each instance. */
  isOfModule: boolean;
}

export interface Expression extends Span {
  isCondition: boolean;
}

export interface Component {
  scripts: Script[];
  expressions: Expression[];
  /** What its scripts say that they are written in. */
  lang: string | undefined;
}

export const isComponent = (path: string): boolean => COMPONENTS.includes(extname(path));

function vueExpressions(markup: string): Expression[] {
  const opening = /<template\b[^>]*>/.exec(markup);
  if (!opening || /\blang=(?!.html)/.test(opening[0])) return [];
  const all = [...markup.matchAll(MUSTACHE_OR_TAG)].flatMap(({ 0: token, index, indices }): Expression[] => {
    const [start, end] = indices?.[1] ?? [];
    if (start !== undefined && end !== undefined) return [{ start, end, isCondition: false }];
    return [...token.matchAll(ATTRIBUTE)].flatMap(({ 1: name = '', indices: places }) => {
      const [from = 0, to = 0] = places?.[2] ?? places?.[3] ?? [];
      return VUE_VALUE.test(name)
        ? { start: index + from, end: index + to, isCondition: /^v-(if|else-if|show)$/.test(name) }
        : [];
    });
  });
  // Neither an entity nor a list of statements reads as an expression.
  return all.filter(
    ({ start, end }) =>
      start > opening.index && end < markup.lastIndexOf('</template>') && /^[^;]*\S[^;]*$/.test(markup.slice(start, end)),
  );
}

function svelteExpressions(markup: string): Expression[] {
  const found: Expression[] = [];
  for (let open = markup.indexOf('{'); open !== -1;) {
    let [depth, end] = [0, markup.length];
    for (const { 0: token, index } of markup.slice(open).matchAll(TEXT_OR_BRACE)) {
      depth += Number(token === '{') - Number(token === '}');
      end = open + index;
      if (depth === 0) break;
    }
    if (depth > 0) break;
    const [inside, before] = [markup.slice(open + 1, end), markup.slice(Math.max(0, open - 60), open)];
    const [keyword = ''] = /^\s*(#if|:else if)\s/.exec(inside) ?? [];
    if ((keyword !== '' || /^\s*[^\s#:/@.]/.test(inside)) && !/\b(bind|let):\w+="?$/.test(before))
      found.push({ start: open + 1 + keyword.length, end, isCondition: keyword !== '' });
    open = markup.indexOf('{', end);
  }
  return found;
}

export function componentIn(path: string, text: string): Component {
  const isVue = extname(path) === '.vue';
  const blocks = [...text.matchAll(BLOCK)].filter(({ 1: tag }) => tag === 'script');
  const lang = blocks.map(({ 2: attributes = '' }) => /\blang=["']?(\w+)/.exec(attributes)?.[1]).find(Boolean);
  const scripts = blocks.map(({ 2: attributes = '', indices }): Script => {
    const [start = 0, end = 0] = indices?.[3] ?? [];
    return { start, end, isOfModule: isVue ? !/\bsetup\b/.test(attributes) : /\bmodule\b/.test(attributes) };
  });
  const markup = text.replace(BLOCK, (block) => ' '.repeat(block.length));
  const isReadable =
    /^([jt]sx?|typescript)$/.test(lang ?? 'js') && !blocks.some(({ 2: attributes = '' }) => /\bsrc=/.test(attributes));
  return isReadable
    ? { scripts, expressions: (isVue ? vueExpressions : svelteExpressions)(markup), lang }
    : { scripts: [], expressions: [], lang };
}

/** A script as long as the file, with its code in the same places. Each expression is a statement, and each condition an `if`. */
export function asScript(text: string, { scripts, expressions }: Component): string {
  const units = Array.from(text.split(''), (unit): string => (unit === '\n' ? unit : ' '));
  const write = (at: number, code: string): void => code.split('').forEach((unit, index) => (units[at + index] = unit));
  for (const { start, end } of scripts) write(start - 1, `;${text.slice(start, end)}\n;`);
  for (const { start, end, isCondition } of expressions) {
    const opening = isCondition ? 'if(' : '(';
    if (start > opening.length && /\s/.test(units[start - opening.length - 1] ?? '')) write(start - opening.length - 1, ';');
    write(start - opening.length, `${opening}${text.slice(start, end)})${end + 1 < text.length ? ';' : ''}`);
  }
  return units.join('');
}

/** The file with code at the end of the script that runs as it loads, which it is given if it has none. */
export function withModuleCode(path: string, text: string, code: string): string {
  const { scripts, lang } = componentIn(path, text);
  const own = scripts.find(({ isOfModule }) => isOfModule);
  if (own) return `${text.slice(0, own.end)}\n;${code}\n${text.slice(own.end)}`;
  const isVue = extname(path) === '.vue';
  const attributes = (isVue ? '' : ' context="module"') + (lang ? ` lang="${lang}"` : '');
  return `${text}<script${attributes}>${code}\n${isVue && scripts.length === 0 ? 'export default {}' : ''}</script>`;
}
