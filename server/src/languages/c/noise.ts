/** The noise of this language, beyond what all languages share. */
import type { NoiseTables } from '../noise.ts';
import { calleeOf } from './grammar.ts';

const LOGGING = /^(perror|v?syslog|(\w+_)?(log|debug|trace)_\w+|\w+_(log|debug|trace))$/i;

export const noiseTables: NoiseTables = {
  logs: (node) =>
    node.type === 'expression_statement' && (LOGGING.test(calleeOf(node.parts[0])) || /^f\w+\(stderr\b/.test(node.text)),
  calls: { capacity: /(^|_)reserve$/, assertion: /assert/i },
  speakers: /^(errx?|warnx?|die|fatal|usage|\w*error)$/,
};
