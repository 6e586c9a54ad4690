/** Reads a JSON settings file as people save it, and says exactly what is wrong with one that is broken. */
import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import type * as z from 'zod';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import { readBounded } from './bounded.ts';

const MAX_SETTINGS_BYTES = 16 * 2 ** 20;

/** A file that does not exist reads as `{}`. Comments, a trailing comma and a byte-order mark are fine. */
export function readSettings<Schema extends z.ZodObject>(file: string, schema: Schema): z.infer<Schema> {
  let text = '{}';
  try {
    text = new TextDecoder().decode(readBounded(file, MAX_SETTINGS_BYTES));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw new UsageError(`${file} cannot be read: ${messageOf(error)}`);
  }
  return parseSettings(text, file, schema);
}

export function parseSettings<Schema extends z.ZodObject>(text: string, file: string, schema: Schema): z.infer<Schema> {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    throw error instanceof RangeError ? new UsageError(`${file} is nested too deeply. Mend or remove the file.`) : error;
  }
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    const what = printParseErrorCode(error.error)
      .replace(/(?<=.)[A-Z]/g, ' $&')
      .toLowerCase();
    throw new UsageError(`${file}:${line} is not valid JSON (${what}). Mend or remove the file.`);
  }
  const result = schema.safeParse(value === undefined ? {} : value);
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => {
    if (issue.code !== 'unrecognized_keys' || issue.path.length > 0)
      return `${issue.path.join('.') || 'the whole file'}: ${issue.message}`;
    const known = Object.keys(schema.shape).filter((key) => key !== '$schema');
    return `"${issue.keys.join('", "')}" is not a setting of this file. Its settings are ${known.join(', ')}`;
  });
  throw new UsageError(`${file}: ${problems.join('; ')}.`);
}
