/** The noise of this language, beyond what all languages share. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { NoiseTables } from '../noise.ts';
import { calleeOf } from './grammar.ts';

const LOGGING =
  /^(?:(?:[\w$.#?]*\.)?[_#]?(?:console|consola|log|logger|Logger|LOGGER|\w+Logger)\??\.(?:log|info|warn|error|debug|trace|verbose|fatal|table|dir|time|timeEnd|group|groupEnd)|debug|debuglog|log)$/;

function isLoggingCall(node: SyntaxNode): boolean {
  const callee = calleeOf(node);
  // A bare `log(x)` whose value is used is a logarithm.
  return LOGGING.test(callee) && (callee !== 'log' || node.parent?.type === 'expression_statement');
}

/** Whether a statement does nothing but log. */
export function onlyLogs(node: SyntaxNode | undefined): boolean {
  switch (node?.type) {
    case 'expression_statement':
      return node.parts.every(isLoggingCall);
    case 'statement_block':
    case 'else_clause':
      return node.parts.length > 0 && node.parts.every(onlyLogs);
    case 'if_statement':
      return onlyLogs(node.field('consequence')) && (!node.field('alternative') || onlyLogs(node.field('alternative')));
    default:
      return false;
  }
}

export const noiseTables: NoiseTables = {
  logs: (node) => isLoggingCall(node) || (node.type !== 'statement_block' && onlyLogs(node)),
  calls: { assertion: /^console\.assert$/, logging: /^process\.emitWarning$/ },
  statements: {
    logging: /^(var|let|const) \w+ = require\(['"](debug|depd)['"]\)\([^()]*\);?$/,
    waiting: /^await new Promise\(\(?(\w+)\)? => setTimeout\(\1,[^\n]*$/,
  },
  conditions: {
    test: /\bimport\.meta\.vitest\b/,
    'entry-point': /\brequire\.main ===? module\b|\bmodule ===? require\.main\b|^\(import\.meta\.main\)$/,
    version: /\bprocess\.versions?\b/,
  },
  functions: { display: /^(toString|\[.*inspect.*\])$/ },
  speakers: /\.(description|summary|usage|describe|epilog|helpOption)$|^(invariant|deprecate|process\.emitWarning)$/,
};
