/** Gives a package its first "test" script. */
import { parse } from 'jsonc-parser';
import { withSetting } from '../../support/json-edit.ts';
import type { Source } from '../../syntax/source.ts';

const COMMANDS: Record<string, string> = { vitest: 'vitest run', tape: "tape '**/*.test.js'", 'node:test': 'node --test' };
/** `npm init` writes this. */
const PLACEHOLDER = /no test specified/;

export function withTestCommand(
  read: (name: string) => Source | undefined,
  framework: string,
): { name: string; text: string } | undefined {
  const name = 'package.json';
  const text = read(name)?.text ?? '{}\n';
  const script = (parse(text) as { scripts?: { test?: string } } | undefined)?.scripts?.test;
  if (script && !PLACEHOLDER.test(script)) return undefined;
  return { name, text: withSetting(text, ['scripts', 'test'], COMMANDS[framework] ?? framework) };
}
