/** The noise of this language, beyond what all languages share. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { NoiseTables } from '../noise.ts';
import { calleeOf, statementsOf } from './grammar.ts';

const LOGGING =
  /^(?:[\w.()]*\.)?(?:(?:\w*_|[a-z]|app|sys|std|grpc|zero)?log|\w*[lL]ogger|Log|logrus|zap\.\w+\(\))\.(?:Print|Debug|Info|Warn|Error|Trace)(?:f|ln|w|Context|ing|ingf)?$/;

const FAILURE = /^(errors\.New|fmt\.Errorf|(\w+\.)?([nN]ew\w*Error|Err[A-Z]\w*))$/;

function onlyLogs(node: SyntaxNode): boolean {
  if (node.type === 'expression_statement') return LOGGING.test(calleeOf(node.parts[0]));
  const body =
    node.type === 'if_statement' && !node.field('alternative') && !node.field('initializer')
      ? statementsOf(node.field('consequence'))
      : [];
  return body.length > 0 && body.every(onlyLogs);
}

/** By convention no caller reads the other results of a call that failed. */
function isBesideError(node: SyntaxNode): boolean {
  const [statement, last] = [node.parent?.parent, node.parent?.parts.at(-1)];
  if (statement?.type !== 'return_statement' || !last || last === node) return false;
  const guard = statement.above(({ role }) => role === 'consequence' || role === 'alternative' || role === 'body');
  const isKnownToFail = guard?.role === 'consequence' && guard.parent?.field('condition')?.text === `${last.text} != nil`;
  return (isKnownToFail && last.text.startsWith('err')) || FAILURE.test(calleeOf(last) || last.text);
}

export const noiseTables: NoiseTables = {
  logs: onlyLogs,
  isCapacity: (node) => calleeOf(node.parent?.parent) === 'make' && node.parent?.parts[2] === node,
  isBesideError,
  calls: { capacity: /\.Grow$/ },
  conditions: { version: /\bruntime\.Version\(/ },
  functions: { display: /^(Go)?String$/ },
  speakers: /^(errors\.(New|Wrapf?)|fmt\.Errorf|panic|flag\.\w+)$/,
};
