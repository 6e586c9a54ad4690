/** The noise of this language, beyond what all languages share. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { NoiseTables } from '../noise.ts';
import { calleeOf, isList } from './grammar.ts';

const LOGGING = /^(?:[\w:.]*\.)?[@$]?(?:\w*_)?(?:logger|log|LOG|LOGGER)&?\.(?:debug|info|warn|error|fatal|unknown)$/;

export function onlyLogs(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  if (node.type.endsWith('_modifier')) return onlyLogs(node.field('body'));
  if (node.type === 'if' || node.type === 'unless') return !node.field('alternative') && onlyLogs(node.field('consequence'));
  return isList(node) ? node.parts.length > 0 && node.parts.every(onlyLogs) : LOGGING.test(calleeOf(node));
}

export const noiseTables: NoiseTables = {
  logs: (node) => !isList(node) && onlyLogs(node),
  calls: { logging: /^(Kernel\.warn|ActiveSupport::Deprecation\.warn)$/ },
  conditions: {
    'entry-point': /__FILE__.*\$(0|PROGRAM_NAME)|\$(0|PROGRAM_NAME).*__FILE__/,
    version: /\bRUBY_(VERSION|ENGINE)\b/,
  },
  functions: { display: /^(inspect|pretty_print|to_s)$/ },
  speakers: /^(raise|fail|abort|desc|long_desc)$|\.(banner|separator)$|^(Kernel\.|ActiveSupport::Deprecation\.)?warn$/,
};
