/** The noise of this language, beyond what all languages share. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { NoiseTables } from '../noise.ts';
import { calleeOf, statementsOf } from './grammar.ts';

const LOGGING =
  /^(?:[\w.()]*\.)?(?:(?:\w*_|[a-z]|app|sys|std|grpc|zero)?log|\w*[lL]ogger|Log|logrus|zap\.\w+\(\))\.(?:Print|Debug|Info|Warn|Error|Trace)(?:f|ln|w|Context|ing|ingf)?$/;

function onlyLogs(node: SyntaxNode): boolean {
  if (node.type === 'expression_statement') return LOGGING.test(calleeOf(node.parts[0]));
  const body =
    node.type === 'if_statement' && !node.field('alternative') && !node.field('initializer')
      ? statementsOf(node.field('consequence'))
      : [];
  return body.length > 0 && body.every(onlyLogs);
}

export const noiseTables: NoiseTables = {
  logs: onlyLogs,
  isCapacity: (node) => calleeOf(node.parent?.parent) === 'make' && node.parent?.parts[2] === node,
  calls: { capacity: /\.Grow$/ },
  conditions: { version: /\bruntime\.Version\(/ },
  functions: { display: /^(Go)?String$/ },
  speakers: /^(errors\.(New|Wrapf?)|fmt\.Errorf|panic|flag\.\w+)$/,
};
