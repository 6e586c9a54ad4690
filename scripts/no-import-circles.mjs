// An ESLint rule against import circles. The plugins' own rules pass over imports of types.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import typescript from 'typescript';

/** Each file's imports with the text that they were read from, since an editor keeps the rule loaded. */
const known = new Map();

function importsIn(file, text = readFileSync(file, 'utf8')) {
  if (known.get(file)?.text !== text) {
    const imports = typescript
      .preProcessFile(text)
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      .map(({ fileName, pos }) => ({ target: resolve(dirname(file), fileName), pos }));
    known.set(file, { text, imports });
  }
  return known.get(file).imports;
}

/** The files by which `from` imports `to`, with both ends. */
function routeBetween(from, to, seen) {
  if (from === to) return [to];
  if (seen.has(from) || !existsSync(from)) return undefined;
  seen.add(from);
  for (const { target } of importsIn(from)) {
    const rest = routeBetween(target, to, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

export default {
  meta: { type: 'problem', schema: [], messages: { circle: 'This import leads back here: {{route}}.' } },
  create: (context) => ({
    Program() {
      const { filename, sourceCode } = context;
      const seen = new Set();
      for (const { target, pos } of importsIn(filename, sourceCode.text)) {
        const route = routeBetween(target, filename, seen)?.map((file) => relative(dirname(filename), file));
        if (route)
          context.report({ loc: sourceCode.getLocFromIndex(pos), messageId: 'circle', data: { route: route.join(' → ') } });
      }
    },
  }),
};
