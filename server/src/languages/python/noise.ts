/** The noise of this language, beyond what all languages share. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { NoiseTables } from '../noise.ts';
import { calleeOf } from './grammar.ts';

const LOGGING =
  /^(?:[\w.]*\.)?(?:_*(?:(?:\w*_|[a-z]|app|sys|struct)?log|\w*logger|logging|LOG|LOGGER)|getLogger\(.*\))\.(?:debug|info|warning|warn|error|exception|critical|log)$/;

export function onlyLogs(node: SyntaxNode | undefined): boolean {
  if (node?.type === 'expression_statement') return node.parts.every((part) => LOGGING.test(calleeOf(part)));
  if (node?.type === 'if_statement') return !node.field('alternative') && onlyLogs(node.field('consequence'));
  return node?.type === 'block' && node.parts.every(onlyLogs);
}

export const noiseTables: NoiseTables = {
  logs: (node) => (node.type !== 'block' && onlyLogs(node)) || LOGGING.test(calleeOf(node)),
  statements: { assertion: /^assert\b/ },
  conditions: {
    'entry-point': /^__name__\s*==/,
    version: /\bsys\.(version_info|hexversion)\b|^PY\d+$/,
    assertion: /^__debug__$/,
  },
  functions: { display: /^__(repr|str)__$/ },
  speakers: /^(abort|flash|(\w+\.)?(error|fail|exit|warn))$/,
};
