/** Edits JSON that a person has written, keeping its comments and its layout. */
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';

/** Sets the value at this path, or with undefined removes it. With no text it starts a new file. */
export function withSetting(text: string | undefined, path: JSONPath, value: unknown): string {
  const before = text?.trim() ? text : '{}\n';
  const indent = /^[ \t]+(?=")/m.exec(before)?.[0] ?? '  ';
  return applyEdits(
    before,
    modify(before, path, value, { formattingOptions: { insertSpaces: indent !== '\t', tabSize: indent.length } }),
  );
}
