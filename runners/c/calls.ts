/** Hands the calls of a witness search to `calls.h`, and reads its answers. */
import type { Call, Value } from '../../server/src/verdict/values.ts';

export interface Answer {
  result: Value;
  reached: number[];
}

/** A struct is its fields, in the order of their names. */
function write(value: Value | null): string {
  if (value?.t === 'record')
    return value.v
      .toSorted(([a], [b]) => (a < b ? -1 : 1))
      .map(([, field]) => write(field))
      .join('\t');
  if (value?.t === 'string') return Buffer.from(value.v).toString('hex');
  return value?.t === 'int' || value?.t === 'float' ? value.v : value?.t === 'boolean' && value.v ? '1' : '0';
}

export function linesFor(calls: Call[], file: string): string {
  const lines = calls.map(({ steps: [step] }, index) => [index, file, step?.name, ...(step?.args ?? []).map(write)].join('\t'));
  return lines.filter((_, index) => calls[index]?.file === file).join('\n') + '\n';
}

function read(kind: string, text: string): Value {
  if (kind === 'string') return { t: 'string', v: Buffer.from(text, 'hex').toString() };
  if (kind === 'float') return { t: 'float', v: text === '-0' ? text : String(Number(text.replace('inf', 'Infinity'))) };
  return kind === 'int' ? { t: 'int', v: text } : { t: 'null' };
}

/** A call that was trapped, or whose two answers differ, has none. */
export function answersIn(text: string): Map<number, Answer> {
  const answers = new Map<number, Answer>();
  const lines = text.split('\n');
  for (const [at, line] of lines.entries()) {
    const [index, kind = '', value = '', reached = ''] = line.split('\t');
    if (kind && line === lines[at - 1])
      answers.set(Number(index), { result: read(kind, value), reached: reached.match(/\d+/g)?.map(Number) ?? [] });
  }
  return answers;
}
